#ifndef TPE_LIMIT_H
#define TPE_LIMIT_H

#include "executor/pool/idle.h"

/* Main lock. How many workers may take tasks. */
int tpe_limit(tpe_pool *pool);

/* Main lock. Call when the limit or the sizes may have changed, or a worker has been uncounted. */
void tpe_apply_limit(tpe_pool *pool);

/* Main lock. */
void tpe_move_limit(tpe_pool *pool, int limit);

/* For a free worker that finds the pool over its limit: waits until it is needed. */
tpe_wait_end tpe_rest(tpe_worker *worker, int64_t deadline);

#endif
