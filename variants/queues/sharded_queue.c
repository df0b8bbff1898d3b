/* One queue for each NUMA node. A thread offers to its own node's shard, and polls that first and
 * then the others. One shared count keeps the total bound exact: a task is counted before it enters
 * a shard and after it has left one. */
#include "executor/memory.h"
#include "executor/seams.h"
#include "executor/threads/clock.h"

#include <sched.h>

#define CLOSED (INT64_C(1) << 62) /* in count */

typedef struct sharded_queue {
    alignas(TPE_APART) _Atomic int64_t count;

    alignas(TPE_APART) _Atomic int64_t capacity;
    tpe_queue_impl part;
    int shard_count, cpu_count;
    int *shard_of_cpu;
    void **shards;
} sharded_queue;

static size_t shard_here(void *self) {
    sharded_queue *queue = self;
    int cpu = sched_getcpu();
    return cpu >= 0 && cpu < queue->cpu_count ? queue->shard_of_cpu[cpu] : 0;
}

/* Counts as many of the offered tasks as fit, and returns how many. */
static size_t count_in(sharded_queue *queue, size_t offered) {
    int64_t count = atomic_load(&queue->count);
    for (;;) {
        int64_t room = count & CLOSED ? 0 : atomic_load(&queue->capacity) - count;
        if (room <= 0)
            return 0;
        size_t fitting = (uint64_t)room < offered ? (size_t)room : offered;
        if (atomic_compare_exchange_weak(&queue->count, &count, count + (int64_t)fitting))
            return fitting;
    }
}

static int sharded_offer(void *self, const tpe_task *task) {
    sharded_queue *queue = self;
    if (count_in(queue, 1) == 0)
        return TPE_EREJECTED;
    int error = queue->part.ops.offer(queue->shards[shard_here(queue)], task);
    if (error)
        atomic_fetch_sub(&queue->count, 1);
    return error;
}

/* Having counted them, it stops short only if out of memory. */
static size_t sharded_offer_many(void *self, const tpe_task *tasks, size_t count) {
    sharded_queue *queue = self;
    void *shard = queue->shards[shard_here(queue)];
    size_t counted = count_in(queue, count), stored = 0;
    for (size_t more = 1; stored < counted && more > 0; stored += more) {
        more = queue->part.offer_many
                   ? queue->part.offer_many(shard, tasks + stored, counted - stored)
                   : 0;
        if (more == 0)
            more = queue->part.ops.offer(shard, &tasks[stored]) == 0;
    }
    if (stored < counted)
        atomic_fetch_sub(&queue->count, (int64_t)(counted - stored));
    return stored;
}

static bool sharded_poll_ready(void *self, tpe_task *task) {
    sharded_queue *queue = self;
    size_t here = shard_here(queue);
    for (int i = 0; i < queue->shard_count; i++) {
        if (queue->part.poll_ready(queue->shards[(here + i) % queue->shard_count], task)) {
            atomic_fetch_sub(&queue->count, 1);
            return true;
        }
    }
    return false;
}

static size_t sharded_size(void *self) {
    sharded_queue *queue = self;
    return atomic_load(&queue->count) & ~CLOSED;
}

static bool sharded_poll(void *self, tpe_task *task) {
    for (unsigned turns = 0; sharded_size(self) > 0; tpe_relax(&turns))
        if (sharded_poll_ready(self, task))
            return true;
    return false;
}

typedef struct tally {
    tpe_sieve_fn sieve;
    void *context;
    int64_t taken;
    bool stopped;
} tally;

static int sieve_and_tally(const tpe_task *task, void *context) {
    tally *sum = context;
    int verdict = sum->sieve(task, sum->context);
    sum->taken += (verdict & TPE_SIFT_TAKE) != 0;
    sum->stopped = verdict & TPE_SIFT_STOP;
    return verdict;
}

static void sharded_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    sharded_queue *queue = self;
    tally sum = {.sieve = sieve, .context = context};
    for (int i = 0; i < queue->shard_count && !sum.stopped; i++)
        queue->part.ops.sift(queue->shards[i], in_order, sieve_and_tally, &sum);
    atomic_fetch_sub(&queue->count, sum.taken);
}

static void sharded_close(void *self) {
    sharded_queue *queue = self;
    atomic_fetch_or(&queue->count, CLOSED);
}

static int sharded_set_capacity(void *self, int64_t capacity) {
    sharded_queue *queue = self;
    atomic_store(&queue->capacity, capacity);
    return 0;
}

static int64_t sharded_trim(void *self, bool all) {
    sharded_queue *queue = self;
    int64_t soonest = TPE_FOREVER;
    for (int i = 0; i < queue->shard_count; i++)
        soonest = tpe_sooner(soonest, queue->part.trim(queue->shards[i], all));
    return soonest;
}

static void sharded_destroy(void *self) {
    sharded_queue *queue = self;
    for (int i = 0; i < queue->shard_count; i++)
        queue->part.ops.destroy(queue->shards[i]);
    free(queue->shards);
    free(queue->shard_of_cpu);
    free(queue);
}

/* Numbers the nodes that have CPUs in order of appearance, and returns how many there are. */
static int number_shards(const int *node_of_cpu, int cpu_count, int *shard_of_cpu) {
    int shards = 0;
    for (int cpu = 0; cpu < cpu_count; cpu++) {
        int first = 0;
        while (node_of_cpu[first] != node_of_cpu[cpu])
            first++;
        if (node_of_cpu[cpu] >= 0)
            shard_of_cpu[cpu] = first == cpu ? shards++ : shard_of_cpu[first];
    }
    return shards > 0 ? shards : 1;
}

static int create_shards(sharded_queue *queue, const tpe_config *config) {
    queue->shard_of_cpu = calloc(queue->cpu_count, sizeof *queue->shard_of_cpu);
    if (!queue->shard_of_cpu)
        return TPE_ENOMEM;
    int wanted = number_shards(config->variant->node_of_cpu, queue->cpu_count, queue->shard_of_cpu);
    queue->shards = calloc(wanted, sizeof *queue->shards);
    if (!queue->shards)
        return TPE_ENOMEM;

    /* Any one shard may have to hold everything. */
    tpe_config roomy = *config;
    roomy.capacity = config->queue == TPE_QUEUE_ARRAY ? tpe_array_ceiling(config) : TPE_UNBOUNDED;
    int error = 0;
    while (!error && queue->shard_count < wanted) {
        error = queue->part.ops.create(&queue->shards[queue->shard_count], &roomy);
        queue->shard_count += !error;
    }
    return error;
}

static const char *sharded_problem(const tpe_config *config) {
    if (config->queue != TPE_QUEUE_ARRAY && config->queue != TPE_QUEUE_LINKED)
        return "queue must be an array or linked one with tpe_shard_node";
    if (!config->variant->node_of_cpu || config->variant->cpu_count < 1)
        return "variant needs node_of_cpu and cpu_count with tpe_shard_node";
    return NULL;
}

static int sharded_create(void **self, const tpe_config *config, const tpe_queue_impl *part) {
    sharded_queue *queue = tpe_alloc_apart(sizeof *queue);
    if (!queue)
        return TPE_ENOMEM;
    queue->part = *part;
    queue->cpu_count = config->variant->cpu_count;
    atomic_init(&queue->capacity, config->capacity);
    int error = create_shards(queue, config);
    if (error)
        sharded_destroy(queue);
    else
        *self = queue;
    return error;
}

static const tpe_queue_impl sharded_impl = {
    .ops = {.destroy = sharded_destroy,
            .offer = sharded_offer,
            .poll = sharded_poll,
            .size = sharded_size,
            .sift = sharded_sift,
            .close = sharded_close,
            .set_capacity = sharded_set_capacity},
    .offer_many = sharded_offer_many,
    .poll_ready = sharded_poll_ready,
    .trim = sharded_trim,
    .local_part = shard_here,
};

const struct tpe_shard tpe_shard_node = {
    .create = sharded_create, .impl = &sharded_impl, .problem = sharded_problem};
