#ifndef TPE_RUN_H
#define TPE_RUN_H

#include "executor/pool/pool.h"

void tpe_begin_load_log(tpe_pool *pool);

/* Runs a task between the pool's hooks, and logs it. Returns its failure, already reported. */
int tpe_run_watched(tpe_pool *pool, const tpe_task *task);

#endif
