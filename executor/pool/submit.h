#ifndef TPE_SUBMIT_H
#define TPE_SUBMIT_H

#include "executor/pool/pool.h"

/* Admits the pool's copy of any task. TPE_EREJECTED, without calling the handler; TPE_ENOMEM,
 * TPE_ETHREAD. */
int tpe_admit(tpe_pool *pool, const tpe_task *task);

/* Call after a task has entered a scheduler's queue. */
void tpe_announce_delayed(tpe_pool *pool, const tpe_task *task);

#endif
