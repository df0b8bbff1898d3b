/* Making futures for a pool, and handing their entries to it. */
#ifndef TPE_ENTRY_H
#define TPE_ENTRY_H

#include "executor/tasks/future.h"

/* Checks the arguments, and makes a future with one reference, its entry's. */
int tpe_future_make(tpe_pool *pool, const tpe_callable *callable, tpe_future **future);

tpe_task tpe_future_entry(tpe_future *future);

/* Gives a new future to the pool and, if `holder` is not NULL, a reference to the holder. After an
 * error the future is gone, and none of its callbacks has run. `timeout` is how long to wait for
 * room, or NULL to go to the rejection handler. */
int tpe_future_submit(tpe_pool *pool, tpe_future *future, const int64_t *timeout,
                      tpe_future **holder);

#endif
