#ifndef TPE_SUBMIT_H
#define TPE_SUBMIT_H

#include "executor/pool/state.h"
#include "executor/queues/deque.h"

/* Copies a task, and gives the copy its due_ns. */
void tpe_stamp(tpe_pool *pool, tpe_task *copy, const tpe_task *task);

/* Admits the pool's copy of any task. TPE_EREJECTED, without calling the handler; TPE_ENOMEM,
 * TPE_ETHREAD. */
int tpe_admit(tpe_pool *pool, const tpe_task *task);

/* The usual case of admission for a worker with a deque; announce the task if it is kept. The
 * caller is serving, and shutdown leaves a deque no room, so neither needs a look. */
TPE_HOT bool tpe_try_keep_task(tpe_pool *pool, const tpe_task *task) {
    return TPE_LIKELY(pool && tpe_this_worker.queue == pool->queue && !TPE_CHECK(pool) &&
                      !atomic_load(&pool->stamps_tasks) && pool->admits_plainly &&
                      tpe_workers_of(atomic_load(&pool->state.bits)) >= atomic_load(&pool->core)) &&
           tpe_try_keep(tpe_this_worker.deque, task, 0);
}

/* tpe_execute_timed. A caller that is cancelled in the wait keeps its task; if that is an entry
 * which the user has never seen, nobody could release it, so pass its future as `abandoned`. */
int tpe_execute_when_room(tpe_pool *pool, const tpe_task *task, int64_t timeout_ns,
                          tpe_future *abandoned);

/* Call after a task has entered a scheduler's queue. */
void tpe_announce_delayed(tpe_pool *pool, const tpe_task *task);

#endif
