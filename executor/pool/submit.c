/* Admission: how a submitted task reaches a worker, the queue or the rejection handler. */
#include "executor/pool/submit.h"

#include "executor/admission.h"
#include "executor/pool/idle.h"
#include "executor/pool/removal.h"
#include "executor/pool/state.h"
#include "executor/pool/termination.h"
#include "executor/pool/worker.h"
#include "executor/queues/deque.h"
#include "executor/tasks/future.h"
#include "executor/threads/clock.h"

enum { MAKING_ROOM_NS = 1000 };

/* The last worker may have left while the task went in. A task that can no longer be withdrawn has
 * been taken by someone else, and so was accepted. */
TPE_RARE int find_worker_or_withdraw(tpe_pool *pool, tpe_run_fn run, void *arg, int64_t due_ns) {
    int error = tpe_ensure_worker(pool);
    const tpe_task task = {.run = run, .arg = arg, .due_ns = due_ns};
    return error && tpe_withdraw(pool, &task) ? error : 0;
}

TPE_HOT bool is_served(tpe_pool *pool) {
    return TPE_LIKELY(atomic_load(&pool->serving) > 0);
}

static bool will_make_room(tpe_pool *pool) {
    return atomic_load(&pool->free_workers) > 0 && tpe_run_state(pool) == TPE_RUNNING &&
           (pool->impl.kind == TPE_HANDOFF || tpe_queue_size(pool) > 0);
}

/* Where the limit moves, a user cannot allow for the time that idle workers take to wake. So a
 * burst waits for them, unless one seems to have been stopped. */
static int offer_as_workers_wake(tpe_pool *pool, const tpe_task *task) {
    if (!will_make_room(pool))
        return pool->impl.ops.offer(pool->queue, task); /* the last may just have made it */
    int64_t deadline = tpe_deadline(TPE_SECONDS(1));
    for (unsigned turns = 0;;) {
        /* Each look takes the head's cache line from a taker, which may also need this CPU. */
        for (int64_t next_look = tpe_deadline(MAKING_ROOM_NS); !tpe_has_passed(next_look);)
            tpe_relax(&turns);
        bool is_last_try = !will_make_room(pool) || tpe_has_passed(deadline);
        int error = pool->impl.ops.offer(pool->queue, task);
        if (error != TPE_EREJECTED || is_last_try)
            return error;
    }
}

/* A sharded queue counts a task before it knows that it can store it, and someone may have seen. */
TPE_RARE int offer_failed(tpe_pool *pool, const tpe_task *task, int error) {
    if (error == TPE_EREJECTED && pool->impl.offer_ready != pool->impl.ops.offer)
        error = pool->impl.ops.offer(pool->queue, task);
    if (error == TPE_EREJECTED && tpe_sizes_itself(pool))
        error = offer_as_workers_wake(pool, task);
    if (error && error != TPE_EREJECTED)
        tpe_wake_and_try_terminate(pool);
    return error;
}

TPE_HOT bool below_core(void *self) {
    tpe_pool *pool = self;
    return TPE_UNLIKELY(tpe_worker_count(pool) < atomic_load(&pool->core));
}

/* Tells the sizer that this task may go on to wait for the one that it submits. */
TPE_HOT void note_parent(const tpe_pool *pool) {
    tpe_worker *worker = tpe_current_worker();
    if (worker && worker->pool == pool)
        atomic_store_explicit(&worker->submitted_at,
                              atomic_load_explicit(&worker->task_edges, memory_order_relaxed),
                              memory_order_relaxed);
}

TPE_HOT bool grows_before_queueing(void *self) {
    tpe_pool *pool = self;
    if (TPE_UNLIKELY(pool->variant.growth))
        note_parent(pool);
    return tpe_wants_worker(pool, 1);
}

TPE_HOT int start_worker(void *self, const void *task, bool within_core) {
    tpe_pool *pool = self;
    return tpe_add_worker(pool, task, atomic_load(within_core ? &pool->core : &pool->ceiling));
}

TPE_HOT int enqueue(tpe_pool *pool, const tpe_task *task, int64_t due_ns) {
    if (tpe_run_state(pool) != TPE_RUNNING)
        return TPE_EREJECTED;
    if (!is_served(pool) && pool->impl.kind != TPE_HANDOFF) {
        int result = tpe_start_if_unserved(pool, task);
        if (result != TPE_NOT_YET)
            return result;
    }
    /* The task may lie in its own argument, which it can free as soon as it is queued. */
    tpe_run_fn run = task->run;
    void *arg = task->arg;
    int error = pool->impl.offer_ready(pool->queue, task);
    if (TPE_UNLIKELY(error))
        error = offer_failed(pool, task, error);
    if (TPE_UNLIKELY(error))
        return error;
    tpe_announce_task(pool);
    tpe_grow_if_wanted(pool);
    return is_served(pool) ? 0 : find_worker_or_withdraw(pool, run, arg, due_ns);
}

TPE_HOT int enqueue_any(void *pool, const void *task) {
    return enqueue(pool, task, ((const tpe_task *)task)->due_ns);
}

TPE_HOT int enqueue_unstamped(void *pool, const void *task) {
    return enqueue(pool, task, 0);
}

void tpe_announce_delayed(tpe_pool *pool, const tpe_task *task) {
    /* A leader that is up sooner will find the task: it drops its alarm, and then looks. */
    if (task->due_ns < atomic_load(&pool->idlers.alarm))
        tpe_announce_task(pool);
    /* One more worker is welcome; whether there is any at all is for the caller to see to. */
    if (below_core(pool))
        tpe_add_worker(pool, NULL, atomic_load(&pool->core));
}

/* Every task of a scheduler goes through the queue, which is what keeps it until it is due. */
static int admit_delayed(tpe_pool *pool, const tpe_task *task) {
    if (tpe_run_state(pool) != TPE_RUNNING)
        return TPE_EREJECTED;
    int error = pool->impl.ops.offer(pool->queue, task);
    if (error)
        return error;
    tpe_announce_delayed(pool, task);
    return is_served(pool) ? 0 : find_worker_or_withdraw(pool, task->run, task->arg, task->due_ns);
}

TPE_HOT int admit_now(tpe_pool *pool, const tpe_task *task, bool may_be_stamped) {
    static const tpe_admission_steps steps[] = {
        {below_core, grows_before_queueing, start_worker, enqueue_unstamped},
        {below_core, grows_before_queueing, start_worker, enqueue_any}};
    return tpe_admission(&steps[may_be_stamped], pool, task);
}

int tpe_admit(tpe_pool *pool, const tpe_task *task) {
    tpe_future *future = tpe_future_of(task);
    if (future)
        tpe_future_mark_queued(future, pool);
    int error = tpe_is_scheduler(pool) ? admit_delayed(pool, task) : admit_now(pool, task, true);
    if (error && future)
        tpe_future_mark_loose(future);
    return error;
}

TPE_RARE int reject(tpe_pool *pool, const tpe_task *task) {
    atomic_fetch_add_explicit(&pool->rejected, 1, memory_order_relaxed);
    return atomic_load(&pool->reject)(pool, task, pool->config.context);
}

TPE_HOT int check_submission(const tpe_pool *pool, const tpe_task *task) {
    return task && task->run ? TPE_CHECK(pool) : TPE_EINVAL;
}

TPE_HOT bool comes_with_time(const tpe_pool *pool, const tpe_task *task) {
    const tpe_future *future = tpe_future_of(task);
    return pool->times_tasks && future && tpe_future_is_scheduled(future);
}

/* Where no time is wanted, the copy's address serves as an identity: no other call under way has
 * it. */
void tpe_stamp(tpe_pool *pool, tpe_task *copy, const tpe_task *task) {
    *copy = *task;
    if (!pool->times_tasks)
        copy->due_ns = atomic_load(&pool->stamps_tasks) ? (intptr_t)copy : 0;
    else if (!comes_with_time(pool, task))
        copy->due_ns = tpe_now();
}

TPE_RARE int execute_any(tpe_pool *pool, const tpe_task *task) {
    int error = check_submission(pool, task);
    if (error)
        return error;
    tpe_task copy;
    /* Copying what was just written stalls the CPU. */
    if (atomic_load(&pool->stamps_tasks) && !comes_with_time(pool, task)) {
        tpe_stamp(pool, &copy, task);
        task = &copy;
    }
    error = tpe_admit(pool, task);
    return error == TPE_EREJECTED ? reject(pool, task) : error;
}

/* The usual case of execute_any, kept apart so that it stays short. */
TPE_RARE int execute_unstamped(tpe_pool *pool, const tpe_task *task) {
    if (TPE_UNLIKELY(check_submission(pool, task) || atomic_load(&pool->stamps_tasks) ||
                     tpe_future_of(task)))
        return execute_any(pool, task);
    int error = admit_now(pool, task, false);
    return TPE_UNLIKELY(error == TPE_EREJECTED) ? reject(pool, task) : error;
}

TPE_HOT bool may_use_inlet(tpe_pool *pool, const tpe_task *task) {
    return TPE_LIKELY(pool) && TPE_LIKELY(pool->inlet.offer) && TPE_LIKELY(task) &&
           TPE_LIKELY(task->run) && TPE_LIKELY(task->dispose != tpe_future_dispose_entry) &&
           TPE_LIKELY(!TPE_CHECK(pool)) && TPE_LIKELY(!atomic_load(&pool->stamps_tasks)) &&
           TPE_LIKELY(pool != tpe_pool_without_inlet) &&
           tpe_is_running_staffed(pool, atomic_load(&pool->state.bits)) && is_served(pool);
}

TPE_RARE int announce_queued(tpe_pool *pool, tpe_run_fn run, void *arg) {
    tpe_announce_task(pool);
    tpe_grow_if_wanted(pool);
    return is_served(pool) ? 0 : find_worker_or_withdraw(pool, run, arg, 0);
}

/* The case of a flood: admission would only queue the task, and nobody needs waking. */
TPE_RARE int execute(tpe_pool *pool, const tpe_task *task) {
    if (!may_use_inlet(pool, task))
        return execute_unstamped(pool, task);
    tpe_run_fn run = task->run; /* as in enqueue */
    void *arg = task->arg;
    if (TPE_UNLIKELY(pool->inlet.offer(pool->inlet.queue, task)))
        return execute_unstamped(pool, task);
    return tpe_surely_needs_no_waking(&pool->idlers) && is_served(pool) &&
                   tpe_is_staffed(pool, atomic_load(&pool->state.bits))
               ? 0
               : announce_queued(pool, run, arg);
}

__attribute__((noinline)) int tpe_announce_to_idlers(tpe_pool *pool) {
    tpe_announce_task(pool);
    return 0;
}

int tpe_execute_task(tpe_pool *pool, const tpe_task *task) {
    if (!tpe_may_keep(pool) || TPE_UNLIKELY(!task || !task->run) ||
        TPE_UNLIKELY(task->dispose == tpe_future_dispose_entry) ||
        TPE_UNLIKELY(!tpe_try_keep(tpe_this_worker.deque, task, 0)))
        return execute(pool, task);
    return tpe_announce_kept(pool);
}

int tpe_execute(tpe_pool *pool, tpe_run_fn run, void *arg) {
    return tpe_execute_task(pool, &(tpe_task){.run = run, .arg = arg});
}

typedef struct submission {
    tpe_pool *pool;
    tpe_task task;
    int64_t timeout;
    tpe_future *abandoned;
    int error;
} submission;

static int attempt_admission(void *context) {
    submission *waiting = context;
    int error = tpe_admit(waiting->pool, &waiting->task);
    bool saturated = error == TPE_EREJECTED && tpe_run_state(waiting->pool) == TPE_RUNNING;
    return saturated ? TPE_NOT_YET : error;
}

static void await_admission(void *context) {
    submission *waiting = context;
    waiting->error =
        tpe_waitlist_await(&waiting->pool->not_full, attempt_admission, waiting, waiting->timeout);
}

static void abandon_future(void *context) {
    tpe_future *future = ((submission *)context)->abandoned;
    if (future)
        tpe_future_abandon(future);
}

int tpe_execute_when_room(tpe_pool *pool, const tpe_task *task, int64_t timeout_ns,
                          tpe_future *abandoned) {
    int error = check_submission(pool, task);
    if (error)
        return error;
    submission waiting = {.pool = pool, .timeout = timeout_ns, .abandoned = abandoned};
    tpe_stamp(pool, &waiting.task, task);
    waiting.error = attempt_admission(&waiting);
    if (waiting.error == TPE_NOT_YET)
        tpe_guard(await_admission, abandon_future, &waiting);
    return waiting.error == TPE_EREJECTED ? reject(pool, &waiting.task) : waiting.error;
}

int tpe_execute_timed(tpe_pool *pool, const tpe_task *task, int64_t timeout_ns) {
    return tpe_execute_when_room(pool, task, timeout_ns, NULL);
}

int tpe_execute_blocking(tpe_pool *pool, const tpe_task *task) {
    return tpe_execute_timed(pool, task, TPE_FOREVER);
}
