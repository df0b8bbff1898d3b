#ifndef TPE_WORKER_H
#define TPE_WORKER_H

#include "executor/pool/pool.h"

/* Starts a worker, on first_task if that is not NULL. TPE_EREJECTED if `limit` workers exist, the
 * state forbids it or the factory declines; TPE_ENOMEM, TPE_ETHREAD. */
int tpe_add_worker(tpe_pool *pool, const tpe_task *first_task, int limit);

/* Sees to it that a worker will look at what is queued. After an error, none will. */
int tpe_ensure_worker(tpe_pool *pool);

/* Starts the pool's only worker on the task, in place of queueing it for one that may never come.
 * TPE_NOT_YET if a worker serves; TPE_EREJECTED after shutdown; TPE_ENOMEM, TPE_ETHREAD. */
int tpe_start_if_unserved(tpe_pool *pool, const tpe_task *task);

/* Threads-first growth only: whether the queue, with `more` tasks, outnumbers the free workers. */
static inline bool tpe_wants_worker(tpe_pool *pool, size_t more) {
    const struct tpe_growth *growth = pool->variant.growth;
    return TPE_UNLIKELY(growth) &&
           growth->wants_worker(tpe_queue_size(pool) + more, atomic_load(&pool->free_workers));
}

/* A submitter queues its task and then counts the free workers; a worker stops being free and then
 * counts the tasks. Each calls this, so a task never waits for want of a thread that max allows. */
static inline bool tpe_grow_if_wanted(tpe_pool *pool) {
    return tpe_wants_worker(pool, 0) && tpe_add_worker(pool, NULL, atomic_load(&pool->max)) == 0;
}

#endif
