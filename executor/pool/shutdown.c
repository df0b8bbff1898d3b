#include "executor/pool/idle.h"
#include "executor/pool/removal.h"
#include "executor/pool/state.h"
#include "executor/pool/termination.h"

/* Under a hold. A submitter that saw the pool running may queue its task until the queue closes,
 * and that task is accepted like any other: the hold keeps the pool from ending before then. Taking
 * it back instead would be unsound, since by then an equal task may be somebody else's.
 *
 * A worker that is entered later reads the new state for itself. Blocked submitters are woken, one
 * after another, when the hold is released. */
static void advance_and_signal(tpe_pool *pool, tpe_state state, unsigned signal) {
    pthread_mutex_lock(&pool->lock);
    tpe_advance_state(pool, state);
    pool->impl.ops.close(pool->queue);
    tpe_signal_workers(pool, signal);
    pthread_mutex_unlock(&pool->lock);
}

int tpe_shutdown(tpe_pool *pool) {
    int error = TPE_CHECK(pool);
    if (error)
        return error;
    tpe_scope hold;
    tpe_hold(pool, &hold);
    advance_and_signal(pool, TPE_SHUTDOWN, TPE_SIGNAL_POKE);
    return tpe_release_hold(&hold, tpe_is_scheduler(pool) ? tpe_sweep : NULL, pool) ? 0
                                                                                    : TPE_EFORKED;
}

int tpe_shutdown_now(tpe_pool *pool, tpe_task_list *unrun) {
    if (unrun)
        *unrun = (tpe_task_list){0};
    int error = TPE_CHECK(pool);
    if (error)
        return error;
    tpe_scope hold;
    tpe_hold(pool, &hold);
    advance_and_signal(pool, TPE_STOP, TPE_SIGNAL_POKE | TPE_SIGNAL_INTERRUPT);
    return tpe_drain(&hold, unrun);
}
