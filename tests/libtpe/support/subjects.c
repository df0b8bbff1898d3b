#include "tests/libtpe/support/subjects.h"

#include "examples/queues/own_queues.h"

#include <sched.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define OWN_ROW(name, summary) {#name, TPE_QUEUE_CUSTOM, PROMPT | STORES | OWN, &name##_queue},
static const struct queue_row {
    const char *name;
    tpe_queue_kind kind;
    unsigned traits;
    const tpe_queue_type *type;
} queues[] = {
    {"array", TPE_QUEUE_ARRAY, PROMPT | STORES | ARRAY | HAS_LOCK_FREE | HAS_SHARDS, NULL},
    {"linked", TPE_QUEUE_LINKED, PROMPT | STORES | LINKED | HAS_LOCK_FREE | HAS_SHARDS, NULL},
    {"priority", TPE_QUEUE_PRIORITY, PROMPT | STORES | PRIORITY, NULL},
    {"synchronous", TPE_QUEUE_SYNCHRONOUS, PROMPT | HANDS_OFF | HAS_LOCK_FREE, NULL},
    {"fair", TPE_QUEUE_SYNCHRONOUS, PROMPT | HANDS_OFF | FAIR | HAS_LOCK_FREE, NULL},
    {"delay", TPE_QUEUE_DELAY, DELAYS | HAS_LOCK_FREE, NULL},
    OWN_QUEUES(OWN_ROW)};

#define LOCK_FREE .sync = (&tpe_sync_lock_free)
#define LOCKED .counts = (&tpe_counts_locked)
#define SPIN .wait = (&tpe_wait_spin)
#define ADAPT .wait = (&tpe_wait_adaptive)
#define GROW .growth = (&tpe_growth_threads_first)
#define AUTO .growth = (&tpe_growth_auto)
#define SHARD .shard = (&tpe_shard_node)
#define STEAL .shard = (&tpe_shard_worker)

static const struct variant_row {
    const char *name;
    unsigned queue_needs;
    tpe_variant variant;
} variants[] = {
    {"faithful", ANY, {0}},
    {"spin", ANY, {SPIN}},
    {"adaptive", ANY, {ADAPT}},
    {"locked", ANY, {LOCKED}},
    {"locked+spin", ANY, {LOCKED, SPIN}},
    {"locked+adaptive", ANY, {LOCKED, ADAPT}},
    {"lock-free", HAS_LOCK_FREE, {LOCK_FREE}},
    {"lock-free+spin", HAS_LOCK_FREE, {LOCK_FREE, SPIN}},
    {"fast", ANY, {LOCK_FREE, ADAPT}},
    {"lock-free+locked", HAS_LOCK_FREE, {LOCK_FREE, LOCKED}},
    {"lock-free+locked+spin", HAS_LOCK_FREE, {LOCK_FREE, LOCKED, SPIN}},
    {"fast+locked", HAS_LOCK_FREE, {LOCK_FREE, LOCKED, ADAPT}},
    {"fast+unpaced", HAS_LOCK_FREE | STORES, {LOCK_FREE, ADAPT, .pacing = &tpe_pacing_off}},
    {"threads-first", STORES, {GROW}},
    {"fast+threads-first", PROMPT | HAS_LOCK_FREE, {LOCK_FREE, ADAPT, GROW}},
    {"growth-auto", PROMPT, {AUTO}},
    {"auto", PROMPT | HAS_LOCK_FREE, {LOCK_FREE, ADAPT, AUTO}},
    {"stealing+auto", PROMPT | HAS_SHARDS, {LOCK_FREE, ADAPT, STEAL, AUTO}},
    {"sharded", HAS_SHARDS, {SHARD}},
    {"fast+sharded", HAS_SHARDS, {LOCK_FREE, ADAPT, SHARD}},
    {"stealing", ANY, {LOCK_FREE, ADAPT, STEAL}},
    {"stealing+mutex+park", HAS_SHARDS, {STEAL}},
    {"stealing+threads-first", HAS_SHARDS, {LOCK_FREE, ADAPT, STEAL, GROW}},
};

static unsigned traits_of(const tpe_variant *variant) {
    unsigned traits = variant->growth ? THREADS_FIRST : QUEUE_FIRST;
    traits |= variant->shard == &tpe_shard_node ? SHARDED : 0;
    traits |= variant->shard == &tpe_shard_worker ? STEALS : 0;
    traits |= variant->growth == &tpe_growth_auto ? SIZES_ITSELF : 0;
    traits |= variant->wait != &tpe_wait_spin ? SLEEPS : 0;
    traits |= variant->wait == &tpe_wait_adaptive ? ADAPTIVE : 0;
    return traits;
}

static void map_cpus(subject *self, int *nodes, bool spread) {
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        nodes[cpu] = spread ? cpu % 2 : cpu < CPU_SETSIZE - 1;
    self->variant.node_of_cpu = nodes;
    self->variant.cpu_count = CPU_SETSIZE;
}

static subject combine(const struct queue_row *queue, const struct variant_row *row) {
    static int nodes[CPU_SETSIZE];
    subject made = {
        .traits = queue->traits | traits_of(&row->variant) | (row == variants ? PLAIN : 0),
        .variant = row->variant,
        .queue = queue->kind,
        .queue_type = queue->type,
    };
    if (subject_has(&made, STORES) && (!queue->type || queue->type->set_capacity))
        made.traits |= RESIZES;
    snprintf(made.name, sizeof made.name, "%s/%s", queue->name, row->name);
    if (made.variant.shard)
        map_cpus(&made, nodes, false);
    return made;
}

bool subject_at(size_t index, subject *found) {
    for (const struct queue_row *queue = queues; queue < queues + COUNT(queues); queue++) {
        for (const struct variant_row *row = variants; row < variants + COUNT(variants); row++) {
            if ((queue->traits & row->queue_needs) == row->queue_needs && index-- == 0) {
                *found = combine(queue, row);
                return true;
            }
        }
    }
    return false;
}

bool subject_has(const subject *self, unsigned traits) {
    return (self->traits & traits) == traits;
}

tpe_config subject_config(const subject *self, int core, int max, int64_t capacity) {
    return (tpe_config){
        .core = core,
        .max = max,
        .keep_alive_ns = TPE_HOURS(1),
        .queue = self->queue,
        .queue_type = self->queue_type,
        .capacity = subject_has(self, DELAYS) ? TPE_UNBOUNDED : capacity,
        .fair = subject_has(self, FAIR),
        .variant = &self->variant,
    };
}

void subject_spread_shards(subject *self) {
    static int nodes[CPU_SETSIZE];
    if (subject_has(self, SHARDED))
        map_cpus(self, nodes, true);
}
