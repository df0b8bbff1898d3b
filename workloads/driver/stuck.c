#include "workloads/driver/stuck.h"

#include "workloads/clock.h"

/* Time enough for a pool that adds threads of its own accord to do so. */
enum { STAYS_STUCK_NS = 1000000000 };

bool pools_call_in_a_circle(const workload_spec *spec) {
    unsigned reaches[WORKLOAD_MAX_POOLS] = {0}; /* as bits */
    for (unsigned i = 0; i < spec->class_count; i++) {
        const task_spec *task = workload_task(spec, i);
        for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
            if (step->kind == STEP_CALL)
                reaches[workload_pool_of(spec, i)] |= 1U << workload_pool_of(spec, step->callee);
    }
    bool circle = false;
    for (unsigned via = 0; via < WORKLOAD_MAX_POOLS; via++) {
        for (unsigned from = 0; from < WORKLOAD_MAX_POOLS; from++) {
            reaches[from] |= reaches[from] >> via & 1 ? reaches[via] : 0;
            circle |= reaches[from] >> from & 1;
        }
    }
    return circle;
}

typedef struct {
    int64_t waiting_for[WORKLOAD_MAX_POOLS], waiting, unfinished;
    uint64_t changes; /* only grows, so two readings that agree show one moment between them */
} pool_reading;

static int64_t open_count(const _Atomic uint64_t *events, pool_reading *pool) {
    uint64_t begun = atomic_load(&events[WAITS_BEGUN]), ended = atomic_load(&events[WAITS_ENDED]);
    pool->changes += begun + ended;
    return (int64_t)(begun - ended);
}

static void read_pools(pool_reading *pools) {
    for (ledger *each = books_first_ledger(); each; each = each->next) {
        const wait_books *books = atomic_load(&each->waits);
        for (unsigned i = 0; books && i < current_run.pool_count; i++) {
            pools[i].unfinished += open_count(books->unfinished[i], &pools[i]);
            for (unsigned other = 0; other < current_run.pool_count; other++) {
                int64_t callers = open_count(books->callers[i][other], &pools[i]);
                pools[i].waiting_for[other] += callers;
                pools[i].waiting += callers;
            }
        }
    }
}

static pool_waits waits_of(const workload_pool *pool, const pool_reading *reading,
                           workload_pool_state state) {
    pool_waits waits = {
        .threads = state.pool_size,
        .may_come_free = pool->may_come_free && pool->may_come_free(pool->spec, state.pool_size),
    };
    /* Idle or new threads are no help when every task that the pool has is waiting. */
    if (reading->waiting == reading->unfinished)
        waits = (pool_waits){.threads = reading->waiting};
    for (unsigned other = 0; other < current_run.pool_count; other++)
        waits.waiting_for[other] = MAX(reading->waiting_for[other], 0);
    return waits;
}

void deadlock_look(deadlock_watch *watch, attempts_outlook outlook) {
    unsigned count = current_run.pool_count;
    pool_reading before[WORKLOAD_MAX_POOLS] = {0}, after[WORKLOAD_MAX_POOLS] = {0};
    workload_pool_state states[WORKLOAD_MAX_POOLS] = {0};
    read_pools(before);
    for (unsigned i = 0; i < count; i++)
        if (current_run.pools[i].probe)
            states[i] = current_run.pools[i].probe(current_run.pools[i].handle);
    read_pools(after);

    pool_waits waits[WORKLOAD_MAX_POOLS] = {0};
    bool some_run = false;
    for (unsigned i = 0; i < count; i++) {
        bool steady = before[i].changes == after[i].changes;
        if (steady)
            waits[i] = waits_of(&current_run.pools[i], &after[i], states[i]);
        some_run |= !steady || (int64_t)states[i].active > after[i].waiting;
    }
    watch->found = deadlock_find(waits, count);
    watch->suspected = false;
    if (watch->found.length || outlook == ATTEMPTS_TO_COME ||
        (outlook == ATTEMPTS_AWAITED && some_run))
        return;

    /* Nothing is left that could fill a queue, or push a task out of one. */
    for (unsigned i = 0; i < count; i++)
        waits[i].may_come_free = false;
    deadlock_cycle cycle = deadlock_find(waits, count);
    uint64_t changes = 0;
    for (unsigned i = 0; i < cycle.length; i++)
        changes += after[cycle.pools[i]].changes;
    if (changes != watch->changes) {
        watch->changes = changes;
        watch->changed_ns = clock_now_ns();
    }
    watch->suspected = cycle.length > 0;
    if (clock_now_ns() - watch->changed_ns >= STAYS_STUCK_NS)
        watch->found = cycle;
}
