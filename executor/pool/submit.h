#ifndef TPE_SUBMIT_H
#define TPE_SUBMIT_H

#include "executor/pool/state.h"
#include "executor/queues/deque.h"

/* Copies a task, and gives the copy its due_ns. */
void tpe_stamp(tpe_pool *pool, tpe_task *copy, const tpe_task *task);

/* Admits the pool's copy of any task. TPE_EREJECTED, without calling the handler; TPE_ENOMEM,
 * TPE_ETHREAD. */
int tpe_admit(tpe_pool *pool, const tpe_task *task);

/* The usual case of admission for a worker with a deque is this test, tpe_try_keep and then
 * tpe_announce_kept. The caller is serving, and shutdown leaves a deque no room, so neither needs a
 * look. */
TPE_HOT bool tpe_may_keep(tpe_pool *pool) {
    return tpe_this_worker.deque && TPE_LIKELY(pool) && TPE_LIKELY(pool == tpe_plain_pool) &&
           TPE_LIKELY(!atomic_load(&pool->stamps_tasks)) &&
           TPE_LIKELY(tpe_workers_of(atomic_load(&pool->state.bits)) >= atomic_load(&pool->core));
}

/* Both return 0, so that their caller makes no call that returns, and saves no registers. */
int tpe_announce_to_idlers(tpe_pool *pool);

TPE_HOT int tpe_announce_kept(tpe_pool *pool) {
    return TPE_LIKELY(atomic_load(&pool->idlers.counts) == 0) ? 0 : tpe_announce_to_idlers(pool);
}

/* tpe_execute_timed. A caller that is cancelled in the wait keeps its task; if that is an entry
 * which the user has never seen, nobody could release it, so pass its future as `abandoned`. */
int tpe_execute_when_room(tpe_pool *pool, const tpe_task *task, int64_t timeout_ns,
                          tpe_future *abandoned);

/* Call after a task has entered a scheduler's queue. */
void tpe_announce_delayed(tpe_pool *pool, const tpe_task *task);

#endif
