#ifndef TPE_SUBMIT_H
#define TPE_SUBMIT_H

#include "executor/pool/pool.h"

/* Call after a task has entered a scheduler's queue. */
void tpe_announce_delayed(tpe_pool *pool, const tpe_task *task);

#endif
