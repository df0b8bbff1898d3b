/* Watching a pool: its figures, its queue, and waiting for it to go idle or end. */
#include "executor/pool/idle.h"
#include "executor/pool/state.h"
#include "executor/tasks/task.h"

typedef struct roll_call {
    int present, active, resting;
    uint64_t completed, edges;
} roll_call;

/* Main lock. */
static roll_call call_roll(tpe_pool *pool) {
    const unsigned wake_ups = TPE_SIGNAL_WAKE | TPE_SIGNAL_POKE | TPE_SIGNAL_HANDED;
    roll_call roll = {.completed = pool->completed_by_leavers};
    for (tpe_link *link = pool->workers.next; link != &pool->workers; link = link->next) {
        tpe_worker *worker = TPE_ITEM(link, tpe_worker);
        bool wake_up_pending = tpe_signal_is_set(&worker->thread, wake_ups);
        uint64_t rest_edges = atomic_load(&worker->rest_edges);
        uint64_t task_edges = atomic_load(&worker->task_edges);
        roll.present++;
        roll.active += task_edges % 2;
        roll.resting += rest_edges % 2 && !wake_up_pending && task_edges % 2 == 0;
        roll.completed += task_edges / 2;
        roll.edges += rest_edges + task_edges;
    }
    return roll;
}

/* Its timer is a wake-up pending. */
static bool someone_stands_by(tpe_pool *pool) {
    return atomic_load(&pool->idlers.census) & TPE_STANDBY;
}

static tpe_stats take_stats(tpe_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool standby_before = someone_stands_by(pool);
    roll_call first = call_roll(pool);
    uint32_t word = tpe_word_load(pool);
    tpe_stats stats = {.state = tpe_state_of(word),
                       .pool_size = tpe_pool_size(pool),
                       .largest_pool_size = pool->largest,
                       .active = first.active,
                       .completed = first.completed,
                       .failed = atomic_load(&pool->failed),
                       .rejected = atomic_load(&pool->rejected),
                       .threads_started = pool->threads_started};
    stats.queued = tpe_queue_size(pool);
    stats.task_count = stats.completed + stats.active + stats.queued;

    /* One pass could miss a task that moves from a worker not yet seen to one already seen. */
    roll_call second = call_roll(pool);
    stats.at_rest = first.edges == second.edges && first.resting == second.resting &&
                    first.active + first.resting == first.present &&
                    first.present == tpe_workers_of(word) && stats.state != TPE_TIDYING &&
                    !standby_before && !someone_stands_by(pool);
    pthread_mutex_unlock(&pool->lock);
    return stats;
}

int tpe_get_stats(tpe_pool *pool, tpe_stats *stats) {
    int error = stats ? tpe_check_pool(pool) : TPE_EINVAL;
    if (!error)
        *stats = take_stats(pool);
    return error;
}

static bool state_is_within(tpe_pool *pool, tpe_state first, tpe_state last) {
    if (tpe_check_pool(pool))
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
    int error = tpe_check_pool(pool);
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
    int error = tpe_check_pool(pool);
    return !error && timeout > 0 && tpe_is_inside(pool) ? TPE_EDEADLOCK : error;
}

int tpe_await_termination(tpe_pool *pool, int64_t timeout_ns) {
    int error = check_await(pool, timeout_ns);
    return error ? error
                 : tpe_waitlist_await(&pool->termination, attempt_terminated, pool, timeout_ns);
}

int tpe_await_idle(tpe_pool *pool, int64_t timeout_ns) {
    int error = check_await(pool, timeout_ns);
    return error ? error : tpe_waitlist_await(&pool->lull, attempt_idle, pool, timeout_ns);
}
