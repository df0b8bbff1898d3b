/* A worker that would wait for a queued future runs it instead, inside the task that waits. It runs
 * no other task meanwhile: that one might wait for the task beneath it. */
#ifndef TPE_HELP_H
#define TPE_HELP_H

#include "executor/pool/pool.h"
#include "executor/queues/deque.h"

/* The rarer steps of tpe_help. */
bool tpe_take_to_help(tpe_pool *pool, tpe_future *future, tpe_task *entry);
void tpe_run_to_help(tpe_pool *pool, tpe_future *future, const tpe_task *entry);
void tpe_sort_out_interrupts(tpe_worker *worker, const tpe_future *inner, unsigned before);

/* If the caller is a stealing pool's worker, and the future is queued there, runs it as any task of
 * that pool is run. False if that has forked, and this is the child. */
TPE_HOT bool tpe_help(tpe_future *future) {
    tpe_worker *worker = tpe_current_worker();
    if (TPE_UNLIKELY(!worker))
        return true;
    tpe_pool *pool = worker->pool;
    unsigned signals = atomic_load(&worker->thread.signals);
    bool in_task = atomic_load_explicit(&worker->task_edges, memory_order_relaxed) % 2;
    if (TPE_UNLIKELY(signals & TPE_SIGNAL_INTERRUPT) || TPE_UNLIKELY(!in_task))
        return true;
    bool is_plain = TPE_LIKELY(!pool->watches_tasks);
    tpe_task entry;
    if (!(is_plain && tpe_try_take_if_newest(future, NULL)) &&
        !tpe_take_to_help(pool, future, &entry))
        return true;

    tpe_waitlist_wake_one(&pool->not_full);
    tpe_count_extra_task(worker);
    if (!is_plain || TPE_UNLIKELY(!tpe_future_run_for_holder(future, &worker->thread)))
        tpe_run_to_help(pool, future, &entry);
    if (TPE_UNLIKELY(future->generation != tpe_fork_generation))
        return false;
    /* tpe_shutdown_now's interrupt is not counted, but comes with a poke. */
    if (TPE_UNLIKELY(tpe_interrupted_since(&worker->thread, signals)) ||
        TPE_UNLIKELY(tpe_signal_is_set(&worker->thread, TPE_SIGNAL_POKE)))
        tpe_sort_out_interrupts(worker, future, signals);
    return true;
}

#endif
