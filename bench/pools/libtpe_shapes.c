#include "bench/pools/libtpe_shapes.h"

static tpe_pool *forking_pool;
static bool get_runs_queued;

typedef struct {
    workload_leaf_fn leaf;
    uint64_t first;
    unsigned count;
} range;

static void *as_pointer(uint64_t number) {
    return (void *)(uintptr_t)number; // NOLINT(performance-no-int-to-ptr): never dereferenced
}

static uint64_t count_leaves(workload_leaf_fn leaf, uint64_t first, unsigned count);

static int count_range(void *arg, void **value) {
    const range *part = arg;
    *value = as_pointer(count_leaves(part->leaf, part->first, part->count));
    return 0;
}

static uint64_t count_leaves(workload_leaf_fn leaf, uint64_t first, unsigned count) {
    if (count == 1) {
        leaf(first);
        return 1;
    }
    unsigned half = count / 2;
    range upper = {leaf, first + half, count - half};
    tpe_future *future;
    int error =
        tpe_submit(forking_pool, &(tpe_callable){.call = count_range, .arg = &upper}, &future);
    uint64_t lower = count_leaves(leaf, first, half);
    void *value;
    if (!error && !get_runs_queued) /* or every worker could be waiting for a queued task */
        tpe_future_run(future);
    if (error || tpe_future_get(future, &value) != 0) /* refused or dropped */
        count_range(&upper, &value);
    tpe_future_release(future);
    return lower + (uintptr_t)value;
}

void libtpe_prepare_to_fork(tpe_pool *pool, bool stealing) {
    forking_pool = pool;
    get_runs_queued = stealing;
}

uint64_t libtpe_fork_join(void *handle G_GNUC_UNUSED, workload_leaf_fn leaf, uint64_t first,
                          unsigned count) {
    return count_leaves(leaf, first, count);
}

int libtpe_submit_batch(tpe_pool *pool, workload_task_fn run, uint64_t first, unsigned count,
                        size_t *accepted) {
    tpe_task tasks[WORKLOAD_LARGEST_BATCH];
    for (unsigned i = 0; i < count; i++)
        tasks[i] =
            (tpe_task){.run = run, .arg = as_pointer(first + i), .dispose = workload_dispose};
    return tpe_execute_batch(pool, tasks, count, accepted);
}
