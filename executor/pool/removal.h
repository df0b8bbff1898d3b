#ifndef TPE_REMOVAL_H
#define TPE_REMOVAL_H

#include "executor/pool/pool.h"

/* Enough to find a task again. The submitter's own tpe_task will not do: it may lie in the
 * argument, which the task can free as soon as it is queued. */
typedef struct tpe_identity {
    tpe_run_fn run;
    void *arg;
} tpe_identity;

static inline tpe_identity tpe_identity_of(const tpe_task *task) {
    return (tpe_identity){task->run, task->arg};
}

/* Takes back a task that the caller has just queued. False if someone else has it by now, or a
 * worker has come to serve it. */
bool tpe_withdraw(tpe_pool *pool, tpe_identity task);

/* True if the caller now holds the future's entry. Needs a hold on the pool. */
bool tpe_unqueue_future(tpe_pool *pool, tpe_future *future);

/* Disposes of the queued futures that were cancelled or, after shutdown, that a scheduler's policy
 * does not keep. Needs a hold on the pool. */
void tpe_sweep(tpe_pool *pool);

#endif
