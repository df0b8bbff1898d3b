#ifndef TPE_SUBMIT_H
#define TPE_SUBMIT_H

#include "executor/pool/pool.h"

/* Admits the pool's copy of any task. TPE_EREJECTED, without calling the handler; TPE_ENOMEM,
 * TPE_ETHREAD. */
int tpe_admit(tpe_pool *pool, const tpe_task *task);

/* tpe_execute_timed. A caller that is cancelled in the wait keeps its task; if that is an entry
 * which the user has never seen, nobody could release it, so pass its future as `abandoned`. */
int tpe_execute_when_room(tpe_pool *pool, const tpe_task *task, int64_t timeout_ns,
                          tpe_future *abandoned);

/* Call after a task has entered a scheduler's queue. */
void tpe_announce_delayed(tpe_pool *pool, const tpe_task *task);

#endif
