#include "workloads/driver/stuck.h"

#include "workloads/clock.h"

/* A longer time between two looks means that the process stood still, and its pools with it. */
enum { LONGEST_GAP_NS = 100000000 };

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
    uint64_t calls_ended;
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
                pools[i].calls_ended += atomic_load(&books->callers[i][other][WAITS_ENDED]);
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

void stuck_look(stuck_pools *self) {
    unsigned count = current_run.pool_count;
    pool_reading before[WORKLOAD_MAX_POOLS] = {0}, after[WORKLOAD_MAX_POOLS] = {0};
    workload_pool_state states[WORKLOAD_MAX_POOLS] = {0};
    read_pools(before);
    for (unsigned i = 0; i < count; i++)
        if (current_run.pools[i].probe)
            states[i] = current_run.pools[i].probe(current_run.pools[i].handle);
    read_pools(after);

    pool_waits waits[WORKLOAD_MAX_POOLS] = {0};
    for (unsigned i = 0; i < count; i++) {
        if (before[i].changes == after[i].changes)
            waits[i] = waits_of(&current_run.pools[i], &after[i], states[i]);
        waits[i].calls_ended = after[i].calls_ended;
    }
    int64_t now_ns = clock_now_ns() - current_run.origin_ns;
    self->watched_ns += MIN(now_ns - self->looked_ns, LONGEST_GAP_NS);
    self->looked_ns = now_ns;
    self->verdict = deadlock_judge(&self->watch, waits, count, MAX(self->watched_ns, 0));
}
