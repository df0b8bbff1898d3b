#ifndef TPE_SUBMIT_H
#define TPE_SUBMIT_H

#include "executor/pool/pool.h"

/* Puts a task whose due_ns is set in a scheduler's queue, whatever the state. TPE_ENOMEM. */
int tpe_queue_delayed(tpe_pool *pool, const tpe_task *task);

#endif
