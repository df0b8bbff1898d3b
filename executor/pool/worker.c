/* A worker's life. It is *counted* in the state word first, which reserves its place; once its
 * thread exists it is *entered* in the pool, and is serving. It leaves in the same order.
 *
 * No accepted task is stranded, although any thread may fail to start. A submitter that finds
 * nobody serving gives its task to a new worker, so a failure leaves nothing to undo. Any other
 * queues its task and then reads `serving` again; a leaver lowers `serving` and then reads the
 * queue. Whichever finds tasks and no server starts one. If that fails, the submitter takes its
 * task back, and the leaver stays, or keeps trying if its thread has to end. */
#include "executor/pool/worker.h"

#include "executor/pool/factory.h"
#include "executor/pool/limit.h"
#include "executor/pool/removal.h"
#include "executor/pool/run.h"
#include "executor/pool/state.h"
#include "executor/pool/termination.h"
#include "executor/queues/deque.h"
#include "executor/threads/clock.h"

#include <sys/syscall.h>
#include <unistd.h>

/* How often an ending thread tries for a successor, and how long once the pool is shut down. */
enum { RETRY_INTERVAL_NS = 1000000, RETRIES_AFTER_SHUTDOWN = 1000 };

TPE_THREAD_LOCAL const tpe_pool *tpe_pool_without_inlet;

static void *worker_main(void *self);

static void count_free(tpe_pool *pool, int change) {
    if (TPE_UNLIKELY(pool->variant.growth))
        atomic_fetch_add(&pool->free_workers, change);
}

/* ---- Birth ---- */

static bool reserve(tpe_pool *pool, int limit, bool with_task) {
    for (;;) {
        uint32_t word = tpe_word_load(pool);
        /* After shutdown, a worker may still be needed for the queue, but not for a new task. */
        if (with_task ? tpe_state_of(word) != TPE_RUNNING : tpe_work_is_over(pool, word))
            return false;
        if (tpe_workers_of(word) >= limit || tpe_workers_of(word) == TPE_MAX_WORKERS)
            return false;
        if (tpe_word_swap(pool, word, word + 1))
            return true;
    }
}

/* A starter may be waiting for threads to end, and must not wait for one that waits for it. */
static void count_waiting_leaver(tpe_pool *pool, int change) {
    if (tpe_is_inside(pool))
        atomic_fetch_add(tpe_has_left(pool) ? &pool->waiting_destructors : &pool->waiting_leavers,
                         change);
}

static void await_starter(tpe_pool *pool, unsigned *turns) {
    count_waiting_leaver(pool, 1);
    tpe_relax(turns);
    count_waiting_leaver(pool, -1);
}

/* Reserves a place if tasks are queued and nobody serves. A worker that is only counted may yet
 * fail to start, so this waits to see. */
static bool reserve_if_stranded(tpe_pool *pool) {
    for (unsigned turns = 0;; await_starter(pool, &turns)) {
        if (atomic_load(&pool->serving) > 0 || tpe_run_state(pool) >= TPE_STOP ||
            tpe_queue_size(pool) == 0)
            return false;
        if (reserve(pool, 1, false))
            return true;
    }
}

/* Main lock. By the starter or the new thread, whichever is first: the starter must see its worker
 * in the pool when it returns, and the worker must be there for tpe_shutdown_now to interrupt. */
static void enter(tpe_worker *worker) {
    tpe_pool *pool = worker->pool;
    *worker->unentered = false;
    worker->unentered = NULL;
    tpe_list_append(&pool->workers, &worker->link);
    pool->threads_started++;
    atomic_fetch_add(&pool->serving, 1);
    int size = tpe_pool_size(pool);
    if (size > pool->largest)
        pool->largest = size;
    tpe_waitlist_wake_one(&pool->quiescence);
}

/* Fills a reserved place, which stays reserved if this fails. */
static int start(tpe_pool *pool, const tpe_task *first_task) {
    tpe_worker *worker = tpe_alloc_apart(sizeof *worker);
    if (!worker)
        return TPE_ENOMEM;
    bool unentered = true;
    worker->pool = pool;
    worker->history.cpus = pool->cpus;
    worker->submitter_cpu = sched_getcpu();
    worker->unentered = &unentered;
    if (first_task)
        worker->task = *first_task;

    int free_at_birth = first_task == NULL;
    count_free(pool, free_at_birth);
    int error = tpe_start_thread(worker, worker_main);
    if (error) {
        count_free(pool, -free_at_birth);
        free(worker);
        return error;
    }
    pthread_mutex_lock(&pool->lock);
    if (unentered) /* otherwise the worker may have come and gone */
        enter(worker);
    pthread_mutex_unlock(&pool->lock);
    return 0; // NOLINT(clang-analyzer-core.StackAddressEscape): entering drops the pointer
}

static int start_or_unreserve(tpe_pool *pool, const tpe_task *first_task, int if_declined) {
    int error = start(pool, first_task);
    if (error) {
        tpe_uncount_worker(pool);
        atomic_store(&pool->sizer.start_failed, true);
        /* A blocked submitter that is declined goes on waiting, and would wake itself for ever. */
        (error == TPE_EDECLINED ? tpe_try_terminate : tpe_wake_and_try_terminate)(pool);
    }
    return error == TPE_EDECLINED ? if_declined : error;
}

int tpe_add_worker(tpe_pool *pool, const tpe_task *first_task, int limit) {
    if (!reserve(pool, limit, first_task != NULL))
        return TPE_EREJECTED;
    return start_or_unreserve(pool, first_task, TPE_EREJECTED);
}

int tpe_ensure_worker(tpe_pool *pool) {
    return reserve_if_stranded(pool) ? start_or_unreserve(pool, NULL, TPE_ETHREAD) : 0;
}

int tpe_start_if_unserved(tpe_pool *pool, const tpe_task *task) {
    for (unsigned turns = 0; atomic_load(&pool->serving) == 0; await_starter(pool, &turns)) {
        if (tpe_run_state(pool) != TPE_RUNNING)
            return TPE_EREJECTED;
        if (tpe_queue_size(pool) == 0 && reserve(pool, 1, true))
            return start_or_unreserve(pool, task, TPE_ETHREAD);
        int error = tpe_ensure_worker(pool); /* for what is queued, which goes first */
        if (error)
            return error;
    }
    return TPE_NOT_YET;
}

static bool outnumbers_free_workers(tpe_pool *pool, size_t tasks) {
    return pool->variant.growth->wants_worker(tasks, atomic_load(&pool->free_workers));
}

/* Without a sizer nothing would raise the limit, so it is lifted until one can be had. Others may
 * have queued tasks meanwhile, trusting that it was awake. */
static void rouse_sizer(tpe_pool *pool) {
    if (!tpe_end_doze(pool))
        return;
    if (pool->sizer.exists) {
        tpe_signal(&pool->sizer.thread, TPE_SIGNAL_WAKE);
    } else if (!tpe_start_sizer(pool)) {
        pthread_mutex_lock(&pool->lock);
        tpe_move_limit(pool, TPE_MAX_WORKERS);
        pthread_mutex_unlock(&pool->lock);
        tpe_waitlist_wake_one(&pool->not_full);
        while (outnumbers_free_workers(pool, tpe_queue_size(pool)) &&
               tpe_add_worker(pool, NULL, atomic_load(&pool->ceiling)) == 0) {
        }
        tpe_begin_doze(pool);
    }
}

/* The limit matters once the pool has more than its core, or wants to. */
bool tpe_weigh_growth(tpe_pool *pool, size_t more) {
    size_t tasks = tpe_queue_size(pool) + more;
    bool wanted = outnumbers_free_workers(pool, tasks);
    if (tpe_sizer_dozes(pool) && tasks > 0 &&
        (wanted || tpe_worker_count(pool) > atomic_load(&pool->core)))
        rouse_sizer(pool);
    return wanted;
}

/* ---- Work ---- */

static bool may_time_out(tpe_pool *pool, uint32_t word) {
    return tpe_workers_of(word) > tpe_permanent_workers(pool);
}

static bool should_leave(tpe_pool *pool, uint32_t word, bool timed_out) {
    if (tpe_work_is_over(pool, word))
        return true;
    int workers = tpe_workers_of(word);
    /* After shutdown there is no point in resting. */
    int most = atomic_load(tpe_state_of(word) == TPE_RUNNING ? &pool->max : &pool->ceiling);
    bool surplus = workers > most || (timed_out && may_time_out(pool, word));
    return surplus && (workers > 1 || tpe_queue_size(pool) == 0);
}

static bool should_rest(tpe_pool *pool, uint32_t word) {
    return tpe_sizes_itself(pool) && tpe_workers_of(word) > atomic_load(&pool->ceiling);
}

static int64_t idle_deadline(tpe_pool *pool, uint32_t word, bool timed_out) {
    if (!may_time_out(pool, word))
        return TPE_FOREVER;
    int64_t deadline = tpe_deadline(atomic_load(&pool->keep_alive));
    if (!timed_out || !tpe_is_scheduler(pool))
        return deadline;
    /* The last worker is staying for a task that is not due. If the queue empties, it is poked. */
    int64_t due = pool->impl.next_due(pool->queue);
    return due > deadline && tpe_queue_size(pool) > 0 ? due : deadline;
}

/* False when the worker is to leave; it is then no longer counted. */
static bool wait_or_leave(tpe_worker *worker, tpe_task *task) {
    tpe_pool *pool = worker->pool;
    for (bool timed_out = false;;) {
        uint32_t word = tpe_word_load(pool);
        if (should_leave(pool, word, timed_out)) {
            /* The swap fails if another has left since, so time-outs never undershoot core. */
            if (tpe_word_swap(pool, word, word - 1))
                return false;
        } else if (should_rest(pool, word)) {
            timed_out = tpe_rest(worker, idle_deadline(pool, word, timed_out)) == TPE_WAIT_EXPIRED;
        } else if (pool->impl.poll_ready(pool->queue, task)) {
            return true;
        } else if (tpe_state_of(word) == TPE_SHUTDOWN && !tpe_is_scheduler(pool)) {
            /* Nobody would wake us when the last task goes, and there is no need to wait. */
            if (pool->impl.ops.poll(pool->queue, task))
                return true;
        } else {
            tpe_wait_end end =
                tpe_wait_for_task(worker, idle_deadline(pool, word, timed_out), task);
            if (end == TPE_WAIT_FOUND)
                return true;
            timed_out = end == TPE_WAIT_EXPIRED;
        }
    }
}

static void note_task_taken(tpe_pool *pool) {
    tpe_waitlist_wake_one(&pool->not_full);
    tpe_grow_if_wanted(pool);
}

/* The worker counts as free only in here, which spares a busy pool the shared counter. A
 * cancellation that came while it was idle was not meant for its next task. */
TPE_RARE bool wait_for_next_task(tpe_worker *worker, bool is_counted_free) {
    count_free(worker->pool, !is_counted_free);
    bool found = wait_or_leave(worker, &worker->task);
    count_free(worker->pool, -1);
    if (found) {
        pthread_testcancel();
        note_task_taken(worker->pool);
    }
    return found;
}

/* The usual case of wait_or_leave, kept apart so that it stays short. Nobody has counted on this
 * worker, so it grows the pool only to make up for a failed start, and an old count will do. */
TPE_HOT bool next_task(tpe_pool *pool, tpe_worker *worker) {
    uint32_t word = tpe_word_load(pool);
    if (TPE_UNLIKELY(tpe_state_of(word) != TPE_RUNNING) ||
        TPE_UNLIKELY(tpe_workers_of(word) > atomic_load(&pool->ceiling)) ||
        TPE_UNLIKELY(!pool->impl.poll_ready(pool->queue, &worker->task)))
        return wait_for_next_task(worker, false);
    tpe_waitlist_wake_one(&pool->not_full);
    if (!tpe_is_staffed(pool, word))
        tpe_grow_if_wanted(pool);
    return true;
}

/* Release, for monitor.c: who sees the edge sees what the worker did before it. */
TPE_HOT void cross_task_edge(tpe_worker *worker) {
    uint64_t edges = atomic_load_explicit(&worker->task_edges, memory_order_relaxed);
    atomic_store_explicit(&worker->task_edges, edges + 1, memory_order_release);
}

static void end_failed_task(tpe_worker *worker) {
    atomic_store(&worker->pool->stamps_tasks, true);
    atomic_fetch_add(&worker->pool->failed, 1);
    cross_task_edge(worker);
    tpe_uncount_worker(worker->pool);
}

typedef enum ending { CARRIES_ON, DISMISSED, FAILED, FORKED } ending;

/* Runs the worker's own newest tasks, as one long stay in a task, until one fails or the queue is
 * due a poll. Whatever would make next_task or run_task do more than this comes with a signal. */
static __attribute__((noinline)) int run_own_tasks(tpe_pool *pool, tpe_worker *worker,
                                                   tpe_deque *own) {
    unsigned left = tpe_this_worker.polls_until_fair_turn;
    int failure = 0;
    for (tpe_task task;
         TPE_LIKELY(left > 0 && !failure &&
                    !tpe_signal_is_set(&worker->thread, TPE_SIGNAL_INTERRUPT | TPE_SIGNAL_POKE) &&
                    tpe_try_take_newest(own, &task));
         left--) {
        tpe_waitlist_wake_one(&pool->not_full);
        tpe_count_extra_task(worker);
        failure = task.run(task.arg);
        if (TPE_UNLIKELY(pool->generation != tpe_fork_generation))
            return failure;
        pthread_testcancel();
    }
    tpe_this_worker.polls_until_fair_turn = left;
    return failure;
}

TPE_HOT ending run_task(tpe_pool *pool, tpe_worker *worker) {
    const tpe_task *task = &worker->task;
    /* In this order: if the interrupt that we clear was tpe_shutdown_now's, we see its state. */
    tpe_signal_take(&worker->thread, TPE_SIGNAL_INTERRUPT);
    if (TPE_UNLIKELY(tpe_run_state(pool) >= TPE_STOP))
        tpe_interrupt(&worker->thread);

    cross_task_edge(worker);
    int failure =
        TPE_UNLIKELY(pool->watches_tasks) ? tpe_run(pool, task, task, true) : task->run(task->arg);
    if (TPE_UNLIKELY(TPE_CHECK(pool)))
        return FORKED;
    pthread_testcancel(); /* one that is still pending was meant for this task */
    if (TPE_UNLIKELY(tpe_this_worker.deque) && !failure && pool->admits_plainly &&
        !pool->watches_tasks) {
        failure = run_own_tasks(pool, worker, tpe_this_worker.deque);
        if (TPE_UNLIKELY(TPE_CHECK(pool)))
            return FORKED;
    }
    if (TPE_UNLIKELY(failure)) {
        end_failed_task(worker);
        return FAILED;
    }
    cross_task_edge(worker);
    return CARRIES_ON;
}

/* Runs tasks until the worker is no longer counted, or finds itself in a child process. */
static ending work(tpe_worker *worker) {
    tpe_pool *pool = worker->pool;
    if (!worker->task.run && !wait_for_next_task(worker, true))
        return DISMISSED;
    ending end = run_task(pool, worker);
    while (TPE_LIKELY(end == CARRIES_ON)) {
        if (TPE_UNLIKELY(!next_task(pool, worker)))
            return DISMISSED;
        end = run_task(pool, worker);
    }
    return end;
}

/* ---- Exit ---- */

/* Stops serving, and starts a replacement if the pool needs one. False if none could be had: its
 * place is then still reserved. */
static bool leave(tpe_pool *pool, bool failed) {
    atomic_fetch_sub(&pool->serving, 1);
    int limit = failed || tpe_wants_worker(pool, 0) ? atomic_load(&pool->ceiling)
                                                    : tpe_permanent_workers(pool);
    bool reserved = reserve(pool, limit, false) || reserve_if_stranded(pool);
    return !reserved || start(pool, NULL) == 0;
}

static void serve(void *self) {
    tpe_worker *worker = self;
    for (;;) {
        ending end = work(worker);
        if (end == FORKED || leave(worker->pool, end == FAILED))
            return;
        worker->task.run = NULL; /* it takes its replacement's place */
        count_free(worker->pool, 1);
        atomic_fetch_add(&worker->pool->serving, 1);
    }
}

/* Each leaver joins the one before it, and tpe_destroy the last: no thread outlives the pool. */
static void depart(void *self) {
    tpe_worker *worker = self;
    tpe_pool *pool = worker->pool;
    tpe_thread_adopt(NULL);
    tpe_current_thread()->left = pool;
    worker->handle = pthread_self();
    pthread_mutex_lock(&pool->lock);
    tpe_list_remove(&worker->link);
    pool->completed_by_leavers += atomic_load(&worker->task_edges) / 2;
    tpe_worker *previous = pool->last_to_leave;
    pool->last_to_leave = worker;
    tpe_waitlist_wake_one(&pool->quiescence);
    pthread_cond_broadcast(&pool->destroyable);
    pthread_mutex_unlock(&pool->lock);
    tpe_join_thread(previous);
}

static void pass_duties_on(void *self) {
    tpe_worker *worker = self;
    tpe_pool *pool = worker->pool;
    tpe_leave_queue_to_others(pool);
    pool->impl.enrol(pool->queue, false);
    tpe_plain_pool = tpe_pool_without_inlet = NULL;
    tpe_future_expect_forks(false);
    tpe_signal_take(&worker->thread, TPE_SIGNAL_INTERRUPT); /* not for the terminated hook */
    tpe_wake_and_try_terminate(pool);
}

static void retire(tpe_worker *worker) {
    tpe_disable_cancellation();
    tpe_finally(pass_duties_on, depart, worker);
}

/* Waits before another try at starting a thread. False if the pool should end without one. */
static bool may_retry(tpe_pool *pool, int *retries) {
    count_waiting_leaver(pool, 1);
    tpe_nap(RETRY_INTERVAL_NS);
    count_waiting_leaver(pool, -1);
    tpe_state state = tpe_run_state(pool);
    return state == TPE_RUNNING || (state == TPE_SHUTDOWN && ++*retries < RETRIES_AFTER_SHUTDOWN);
}

/* The worker has taken a task and not begun it. A new thread gets both the task and the place;
 * failing that, the task goes back to the queue for another worker. */
static void pass_task_on(tpe_worker *worker) {
    tpe_pool *pool = worker->pool;
    note_task_taken(pool);
    for (int retries = 0; start(pool, &worker->task) != 0;) {
        bool queued = atomic_load(&pool->serving) > 1 &&
                      pool->impl.ops.offer(pool->queue, &worker->task) == 0;
        if (!queued && may_retry(pool, &retries))
            continue;
        if (!queued)
            tpe_task_dispose(&worker->task);
        tpe_uncount_worker(pool);
        return;
    }
}

static void insist_on_worker(tpe_pool *pool) {
    for (int retries = 0; tpe_ensure_worker(pool) != 0;) {
        if (!may_retry(pool, &retries)) {
            tpe_scope hold;
            tpe_hold(pool, &hold);
            tpe_drain(&hold, NULL);
            return;
        }
    }
}

/* The thread is ending, by pthread_exit or cancellation, and so cannot stay for want of another. */
static void leave_abruptly(void *self) {
    tpe_worker *worker = self;
    tpe_pool *pool = worker->pool;
    bool in_task = atomic_load(&worker->task_edges) % 2;
    if (in_task)
        end_failed_task(worker);
    else
        pass_task_on(worker);
    if (!leave(pool, in_task)) {
        tpe_uncount_worker(pool);
        insist_on_worker(pool);
    }
    retire(worker);
}

static void *worker_main(void *self) {
    tpe_worker *worker = self;
    tpe_pool *pool = worker->pool;
    tpe_name_thread(worker);
    pid_t kernel_id = tpe_sizes_itself(pool) ? (pid_t)syscall(SYS_gettid) : 0;
    pthread_mutex_lock(&pool->lock);
    worker->kernel_id = kernel_id;
    pthread_getcpuclockid(pthread_self(), &worker->cpu_clock);
    if (worker->unentered)
        enter(worker);
    pthread_mutex_unlock(&pool->lock);

    tpe_scope scope;
    tpe_thread_adopt(&worker->thread);
    tpe_scope_enter(&scope, pool);
    pool->impl.enrol(pool->queue, true);
    tpe_plain_pool = pool->admits_plainly ? pool : NULL;
    tpe_pool_without_inlet = pool->steals || pool->variant.growth ? pool : NULL;
    tpe_future_expect_forks(pool->steals);
    if (tpe_guard(serve, leave_abruptly, worker))
        retire(worker);
    return NULL;
}
