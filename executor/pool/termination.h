#ifndef TPE_TERMINATION_H
#define TPE_TERMINATION_H

#include "executor/pool/pool.h"

/* Call, with no lock held, after the worker count or the queue has shrunk by any way but a worker's
 * poll. Wakes those who wait for that, and terminates the pool if its time has come. */
void tpe_wake_and_try_terminate(tpe_pool *pool);
/* The same, but leaves blocked submitters asleep. */
void tpe_try_terminate(tpe_pool *pool);

/* A hold keeps the pool from terminating, and so from being destroyed, while a call empties the
 * queue and disposes of what it took. Releasing one tries to terminate the pool, and is the last
 * touch of it.
 */
void tpe_hold(tpe_pool *pool, tpe_scope *hold);
/* First calls `last`, unless that is NULL. It may call the user, and the result is tpe_finally's.
 */
bool tpe_release_hold(const tpe_scope *hold, tpe_step_fn last, void *context);

#endif
