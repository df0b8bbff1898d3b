/* The JDK's four rejection policies. */
#include "executor/pool/run.h"
#include "executor/pool/state.h"
#include "executor/pool/submit.h"
#include "executor/pool/termination.h"

int tpe_reject_abort(tpe_pool *pool, const tpe_task *task, void *context) {
    (void)pool, (void)task, (void)context;
    return TPE_EREJECTED;
}

int tpe_reject_discard(tpe_pool *pool, const tpe_task *task, void *context) {
    (void)pool, (void)context;
    tpe_task_dispose(task);
    return 0;
}

/* False if there was nothing to evict. */
static bool evict_oldest(tpe_pool *pool) {
    tpe_task oldest = {0};
    tpe_scope hold;
    tpe_hold(pool, &hold);
    bool found = pool->impl.ops.poll(pool->queue, &oldest);
    tpe_release_hold(&hold, found ? oldest.dispose : NULL, oldest.arg);
    return found;
}

int tpe_reject_discard_oldest(tpe_pool *pool, const tpe_task *task, void *context) {
    int error = TPE_EREJECTED;
    bool may_retry = true;
    while (error == TPE_EREJECTED && may_retry && tpe_run_state(pool) == TPE_RUNNING) {
        bool evicted = evict_oldest(pool);
        if (TPE_CHECK(pool))
            return TPE_EFORKED;
        error = tpe_admit(pool, task);
        may_retry = error && (evicted || tpe_queue_size(pool) > 0);
    }
    return error == TPE_EREJECTED ? tpe_reject_discard(pool, task, context) : error;
}

int tpe_reject_caller_runs(tpe_pool *pool, const tpe_task *task, void *context) {
    if (tpe_run_state(pool) != TPE_RUNNING)
        return tpe_reject_discard(pool, task, context);
    tpe_run(pool, task, task, false);
    return 0;
}
