#ifndef TPE_REMOVAL_H
#define TPE_REMOVAL_H

#include "executor/pool/pool.h"

/* Takes back a task that the caller has just queued. False if someone else has it by now, or a
 * worker has come to serve it. The task is known by its run and arg, and in a scheduler by its
 * time.
 *
 * Outside a scheduler, an equal task can pass for it. That takes two submissions that both began
 * while a worker served, and ended after the last had left and no thread could be started. One of
 * the two tasks still runs, and one submitter gets the error. Telling them apart would cost every
 * task a serial number, for which a lock-free slot has no room. */
bool tpe_withdraw(tpe_pool *pool, const tpe_task *task);

/* True if the caller now holds the future's entry. Needs a hold on the pool. */
bool tpe_unqueue_future(tpe_pool *pool, tpe_future *future);

/* Disposes of the queued futures that were cancelled or, after shutdown, that a scheduler's policy
 * does not keep. Needs a hold on the pool. */
void tpe_sweep(tpe_pool *pool);

#endif
