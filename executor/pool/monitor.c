/* Watching a pool: its figures, its queue, and waiting for it to go idle or end. */
#include "executor/pool/limit.h"
#include "executor/pool/state.h"
#include "executor/tasks/task.h"

typedef struct worker_totals {
    int present, active, parked;
    uint64_t completed, edges;
} worker_totals;

/* Main lock. */
static worker_totals scan_workers(tpe_pool *pool) {
    const unsigned wake_ups = TPE_SIGNAL_WAKE | TPE_SIGNAL_POKE | TPE_SIGNAL_HANDED;
    worker_totals totals = {.completed = pool->completed_by_leavers};
    for (tpe_link *link = pool->workers.next; link != &pool->workers; link = link->next) {
        tpe_worker *worker = TPE_ITEM(link, tpe_worker);
        bool wake_up_pending = tpe_signal_is_set(&worker->thread, wake_ups);
        uint64_t park_edges = atomic_load(&worker->park_edges);
        uint64_t task_edges = atomic_load(&worker->task_edges);
        totals.present++;
        totals.active += task_edges % 2;
        totals.parked += park_edges % 2 && !wake_up_pending && task_edges % 2 == 0;
        totals.completed += task_edges / 2;
        totals.edges += park_edges + task_edges;
    }
    return totals;
}

/* Its timer is a wake-up pending. */
static bool someone_stands_by(tpe_pool *pool) {
    return atomic_load(&pool->idlers.counts) & TPE_STANDBY;
}

static tpe_stats take_stats(tpe_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool standby_before = someone_stands_by(pool);
    worker_totals first = scan_workers(pool);
    uint32_t word = tpe_word_load(pool);
    tpe_stats stats = {.state = tpe_state_of(word),
                       .pool_size = tpe_pool_size(pool),
                       .largest_pool_size = pool->largest,
                       .active = first.active,
                       .completed = first.completed,
                       .failed = atomic_load(&pool->failed),
                       .expired = atomic_load(&pool->expired),
                       .limit = tpe_limit(pool),
                       .queue_wait_ns = atomic_load(&pool->sizer.queue_wait_ns),
                       .rejected = atomic_load(&pool->rejected),
                       .threads_started = pool->threads_started};
    stats.queued = tpe_queue_size(pool);
    stats.task_count = stats.completed + stats.active + stats.queued;

    /* One pass could miss a task that moves from a worker not yet seen to one already seen. */
    worker_totals second = scan_workers(pool);
    stats.at_rest = first.edges == second.edges && first.parked == second.parked &&
                    first.active + first.parked == first.present &&
                    first.present == tpe_workers_of(word) && stats.state != TPE_TIDYING &&
                    !standby_before && !someone_stands_by(pool);
    pthread_mutex_unlock(&pool->lock);
    return stats;
}

int tpe_get_stats(tpe_pool *pool, tpe_stats *stats) {
    int error = stats ? TPE_CHECK(pool) : TPE_EINVAL;
    if (!error)
        *stats = take_stats(pool);
    return error;
}

static bool state_is_within(tpe_pool *pool, tpe_state first, tpe_state last) {
    if (TPE_CHECK(pool))
        return false;
    tpe_state state = tpe_run_state(pool);
    return state >= first && state <= last;
}

bool tpe_is_shutdown(tpe_pool *pool) {
    return state_is_within(pool, TPE_SHUTDOWN, TPE_TERMINATED);
}

bool tpe_is_terminating(tpe_pool *pool) {
    return state_is_within(pool, TPE_SHUTDOWN, TPE_TIDYING);
}

bool tpe_is_terminated(tpe_pool *pool) {
    return state_is_within(pool, TPE_TERMINATED, TPE_TERMINATED);
}

static int copy_task(const tpe_task *task, void *context) {
    tpe_task_list **copies = context;
    if (tpe_task_list_append(*copies, task))
        return TPE_SIFT_KEEP;
    *copies = NULL;
    return TPE_SIFT_STOP;
}

int tpe_get_queue(tpe_pool *pool, tpe_task_list *queued) {
    if (!queued)
        return TPE_EINVAL;
    *queued = (tpe_task_list){0};
    int error = TPE_CHECK(pool);
    if (error)
        return error;
    tpe_task_list *unless_failed = queued;
    pool->impl.ops.sift(pool->queue, true, copy_task, &unless_failed);
    if (unless_failed)
        return 0;
    free(queued->tasks);
    *queued = (tpe_task_list){0};
    return TPE_ENOMEM;
}

static int attempt_terminated(void *pool) {
    return tpe_run_state(pool) == TPE_TERMINATED ? 0 : TPE_NOT_YET;
}

static int attempt_idle(void *pool) {
    tpe_stats stats = take_stats(pool);
    return stats.at_rest && stats.active == 0 && stats.queued == 0 ? 0 : TPE_NOT_YET;
}

static int check_await(tpe_pool *pool, int64_t timeout) {
    int error = TPE_CHECK(pool);
    return !error && timeout > 0 && tpe_is_inside(pool) ? TPE_EDEADLOCK : error;
}

int tpe_await_termination(tpe_pool *pool, int64_t timeout_ns) {
    int error = check_await(pool, timeout_ns);
    return error ? error
                 : tpe_waitlist_await(&pool->termination, attempt_terminated, pool, timeout_ns);
}

int tpe_await_idle(tpe_pool *pool, int64_t timeout_ns) {
    int error = check_await(pool, timeout_ns);
    return error ? error : tpe_waitlist_await(&pool->quiescence, attempt_idle, pool, timeout_ns);
}
