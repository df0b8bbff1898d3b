/* A worker that would wait for a queued future runs it instead, inside the task that waits. It runs
 * no other task meanwhile: that one might wait for the task beneath it. */
#include "executor/futures/help.h"

#include "executor/pool/removal.h"
#include "executor/pool/run.h"
#include "executor/pool/state.h"
#include "executor/queues/deque.h"

TPE_RARE bool take_from_anywhere(tpe_pool *pool, tpe_future *future, tpe_task *entry) {
    tpe_pool *home = tpe_future_is_scheduled(future) ? NULL : tpe_future_pin_home(future);
    if (!home)
        return false;
    tpe_future_unpin(future); /* our own pool cannot end while we work for it */
    return home == pool && tpe_search_for_entry(pool, future, entry);
}

/* The two tasks share one flag. An interrupt that came with the inner one's cancellation ends with
 * it. Any other was meant for the outer one too, even if the inner one has cleared it. */
TPE_RARE void sort_out_interrupts(tpe_worker *worker, const tpe_future *inner, unsigned before) {
    tpe_thread *self = &worker->thread;
    if (tpe_future_was_interrupted(inner)) {
        atomic_fetch_sub(&self->signals, TPE_ONE_INTERRUPT);
        tpe_signal_take(self, TPE_SIGNAL_INTERRUPT);
    }
    if (tpe_interrupted_since(self, before) || tpe_run_state(worker->pool) >= TPE_STOP)
        tpe_signal(self, TPE_SIGNAL_INTERRUPT);
}

bool tpe_help(tpe_future *future) {
    tpe_worker *worker = tpe_current_worker();
    if (!worker || !worker->pool->steals)
        return true;
    tpe_pool *pool = worker->pool;
    unsigned signals = atomic_load(&worker->thread.signals);
    bool in_task = atomic_load_explicit(&worker->task_edges, memory_order_relaxed) % 2;
    tpe_task entry;
    if (TPE_UNLIKELY(signals & TPE_SIGNAL_INTERRUPT || !in_task) ||
        !(tpe_try_take_if_newest(future, &entry) || take_from_anywhere(pool, future, &entry)))
        return true;

    tpe_waitlist_wake_one(&pool->not_full);
    tpe_count_extra_task(worker);
    if (TPE_UNLIKELY(pool->watches_tasks))
        tpe_run(pool, &entry, &entry, true);
    else if (TPE_UNLIKELY(!tpe_future_run_for_holder(future, &worker->thread)))
        entry.run(entry.arg);
    if (TPE_UNLIKELY(TPE_CHECK(pool)))
        return false;
    /* tpe_shutdown_now's interrupt is not counted, but comes with a poke. */
    if (TPE_UNLIKELY(tpe_interrupted_since(&worker->thread, signals) ||
                     tpe_signal_is_set(&worker->thread, TPE_SIGNAL_POKE)))
        sort_out_interrupts(worker, future, signals);
    return true;
}
