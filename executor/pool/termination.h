#ifndef TPE_TERMINATION_H
#define TPE_TERMINATION_H

#include "executor/pool/pool.h"

/* Call, with no lock held, after the worker count or the queue has shrunk by any way but a worker's
 * poll. Wakes those who wait for that, and terminates the pool if its time has come. */
void tpe_review(tpe_pool *pool);
/* The same, but leaves blocked submitters asleep. */
void tpe_review_ending(tpe_pool *pool);

/* A hold keeps the pool from terminating, and so from being destroyed, while a call empties the
 * queue and disposes of what it took. Releasing one reviews the pool, and is the last touch of it.
 */
void tpe_hold(tpe_pool *pool, tpe_scope *hold);
void tpe_release_hold(const tpe_scope *hold);
/* For a body that calls the user: see tpe_finally. */
bool tpe_release_hold_after(const tpe_scope *hold, tpe_step_fn body, void *context);

#endif
