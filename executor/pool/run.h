#ifndef TPE_RUN_H
#define TPE_RUN_H

#include "executor/pool/pool.h"

void tpe_begin_load_log(tpe_pool *pool);

/* Runs and logs a task, between the pool's hooks on a worker and without them in any other thread.
 * Returns its failure, already reported as that of `blamed`: the task, or NULL for a hook. */
int tpe_run(tpe_pool *pool, const tpe_task *task, const tpe_task *blamed, bool on_worker);

#endif
