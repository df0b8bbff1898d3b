#ifndef TPE_IDLE_H
#define TPE_IDLE_H

#include "executor/pool/pool.h"

#define TPE_SLEEPER UINT64_C(1)
#define TPE_STANDBY (UINT64_C(1) << 31)
#define TPE_SEARCHER (UINT64_C(1) << 32)

typedef enum tpe_wait_end { TPE_WAIT_FOUND, TPE_WAIT_POKED, TPE_WAIT_EXPIRED } tpe_wait_end;

void tpe_idlers_init(tpe_idlers *idlers);

tpe_wait_end tpe_wait_for_task(tpe_worker *worker, int64_t deadline, tpe_task *task);

/* Some worker sleeps, and none is searching or standing by. */
static inline bool tpe_needs_waking(uint64_t counts) {
    return counts > 0 && counts < TPE_STANDBY;
}

void tpe_wake_sleeper(tpe_pool *pool);

/* Call after a task has entered the queue. */
static inline void tpe_announce_task(tpe_pool *pool) {
    if (TPE_UNLIKELY(tpe_needs_waking(atomic_load(&pool->idlers.counts))))
        tpe_wake_sleeper(pool);
}

/* Main lock. A poke makes a worker reread the state and settings, and start its wait afresh. It
 * stays set until the worker next waits, so it needs no lock on the worker, and tasks never see it.
 */
void tpe_signal_workers(tpe_pool *pool, unsigned signal);

#endif
