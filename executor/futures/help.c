#include "executor/futures/help.h"

#include "executor/futures/entry.h"
#include "executor/pool/removal.h"
#include "executor/pool/run.h"
#include "executor/pool/state.h"

bool tpe_take_to_help(tpe_pool *pool, tpe_future *future, tpe_task *entry) {
    if (!pool->steals)
        return false;
    if (tpe_try_take_if_newest(future, entry))
        return true;
    tpe_pool *home = tpe_future_is_scheduled(future) ? NULL : tpe_future_pin_home(future);
    if (!home)
        return false;
    tpe_future_unpin(future); /* our own pool cannot end while we work for it */
    return home == pool && tpe_search_for_entry(pool, future, entry);
}

/* Only a pool that watches its tasks needs the entry as it was queued, and has it. */
void tpe_run_to_help(tpe_pool *pool, tpe_future *future, const tpe_task *entry) {
    if (pool->watches_tasks)
        tpe_run(pool, entry, entry, true);
    else
        tpe_future_entry(future).run(future);
}

/* The two tasks share one flag. An interrupt that came with the inner one's cancellation ends with
 * it. Any other was meant for the outer one too, even if the inner one has cleared it. */
void tpe_sort_out_interrupts(tpe_worker *worker, const tpe_future *inner, unsigned before) {
    tpe_thread *self = &worker->thread;
    if (tpe_future_was_interrupted(inner)) {
        atomic_fetch_sub(&self->signals, TPE_ONE_INTERRUPT);
        tpe_signal_take(self, TPE_SIGNAL_INTERRUPT);
    }
    if (tpe_interrupted_since(self, before) || tpe_run_state(worker->pool) >= TPE_STOP)
        tpe_signal(self, TPE_SIGNAL_INTERRUPT);
}
