#ifndef TPE_RUN_H
#define TPE_RUN_H

#include "executor/pool/pool.h"

void tpe_begin_load_log(tpe_pool *pool);

/* Runs a task between the pool's hooks, and logs it. Returns its failure, already reported. */
int tpe_run_watched(tpe_pool *pool, const tpe_task *task);

/* Runs a task in a thread that need not be a worker. `blamed` is what to log and to report a
 * failure for: the task itself, or NULL for a hook. */
void tpe_run_here(tpe_pool *pool, const tpe_task *task, const tpe_task *blamed);

#endif
