#ifndef TPE_WORKER_H
#define TPE_WORKER_H

#include "executor/pool/state.h"

/* The pool that this thread works for, if its submissions there go to a deque, or are news to a
 * sizer. */
extern __attribute__((visibility("hidden")))
TPE_THREAD_LOCAL const tpe_pool *tpe_pool_without_inlet;

/* Starts a worker, on first_task if that is not NULL. TPE_EREJECTED if `limit` workers exist, the
 * state forbids it or the factory declines; TPE_ENOMEM, TPE_ETHREAD. */
int tpe_add_worker(tpe_pool *pool, const tpe_task *first_task, int limit);

/* Sees to it that a worker will look at what is queued. After an error, none will. */
int tpe_ensure_worker(tpe_pool *pool);

/* Starts the pool's only worker on the task, in place of queueing it for one that may never come.
 * TPE_NOT_YET if a worker serves; TPE_EREJECTED after shutdown; TPE_ENOMEM, TPE_ETHREAD. */
int tpe_start_if_unserved(tpe_pool *pool, const tpe_task *task);

/* For tpe_wants_worker. Also rouses the sizer, if there is one and it is needed. */
bool tpe_weigh_growth(tpe_pool *pool, size_t more);

/* A pool at its ceiling need not count its tasks; whoever makes room asks again. */
TPE_HOT bool tpe_may_grow(tpe_pool *pool) {
    return TPE_UNLIKELY(pool->variant.growth) && !tpe_is_staffed(pool, tpe_word_load(pool));
}

/* Only with a growth: whether the queue, with `more` tasks, outnumbers the free workers. */
static inline bool tpe_wants_worker(tpe_pool *pool, size_t more) {
    return tpe_may_grow(pool) && tpe_weigh_growth(pool, more);
}

/* A submitter queues its task and then counts the free workers; a worker stops being free and then
 * counts the tasks. Each calls this, so a task never waits for want of a thread that it may have.
 * Only a count of 0 need be exact: after any other, a free worker takes a task and counts again. */
static inline bool tpe_grow_if_wanted(tpe_pool *pool) {
    return tpe_wants_worker(pool, 0) &&
           tpe_add_worker(pool, NULL, atomic_load(&pool->ceiling)) == 0;
}

#endif
