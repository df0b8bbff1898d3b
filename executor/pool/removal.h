#ifndef TPE_REMOVAL_H
#define TPE_REMOVAL_H

#include "executor/pool/pool.h"

/* Takes back a task that the caller has just queued. False if someone else has it by now, or a
 * worker has come to serve it. due_ns tells it from an equal task of another submitter. Only
 * pools that can lose their last worker set it: those with a core of 0 or core time-out, and those
 * in which a task has failed. A submission that was under way when a pool became one of these has
 * no mark, and an equal task can pass for it. */
bool tpe_withdraw(tpe_pool *pool, const tpe_task *task);

/* True if the caller now holds the future's entry. Needs a hold on the pool. */
bool tpe_unqueue_future(tpe_pool *pool, tpe_future *future);

/* The same by a search, which also gives the entry as it was queued. A worker of the pool needs no
 * hold. */
bool tpe_search_for_entry(tpe_pool *pool, tpe_future *future, tpe_task *entry);

/* Disposes of the queued futures that were cancelled or, after shutdown, that a scheduler's policy
 * does not keep. Takes the pool, and needs a hold on it. */
void tpe_sweep(void *self);

/* Empties the queue into `unrun`, or disposes of the tasks if that is NULL or cannot grow
 * (TPE_ENOMEM). Then releases the hold. */
int tpe_drain(const tpe_scope *hold, tpe_task_list *unrun);

#endif
