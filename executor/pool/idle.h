#ifndef TPE_IDLE_H
#define TPE_IDLE_H

#include "executor/pool/pool.h"

#define TPE_SLEEPER UINT64_C(1)
#define TPE_STANDBY (UINT64_C(1) << 31)
#define TPE_SEARCHER (UINT64_C(1) << 32)

typedef enum tpe_wait_end { TPE_WAIT_FOUND, TPE_WAIT_POKED, TPE_WAIT_EXPIRED } tpe_wait_end;

void tpe_idlers_init(tpe_idlers *idlers);

tpe_wait_end tpe_wait_for_task(tpe_worker *worker, int64_t deadline, tpe_task *task);

/* Until one of the signals or a poke. The worker counts as at rest meanwhile. */
void tpe_park_worker(tpe_worker *worker, unsigned signals, int64_t deadline);

/* Some worker sleeps, and none is searching or standing by; or the one searcher cannot be running,
 * since it was spinning on the caller's CPU. */
static inline bool tpe_needs_waking(tpe_idlers *idlers) {
    uint64_t counts = atomic_load(&idlers->counts);
    if (counts < TPE_STANDBY)
        return counts > 0;
    int cpu = atomic_load_explicit(&idlers->spinner_cpu, memory_order_relaxed);
    return TPE_UNLIKELY(cpu >= 0) && counts % TPE_STANDBY > 0 && counts / TPE_SEARCHER == 1 &&
           cpu == sched_getcpu();
}

/* The cases of that which take no call to rule out. */
TPE_HOT bool tpe_surely_needs_no_waking(tpe_idlers *idlers) {
    uint64_t counts = atomic_load(&idlers->counts);
    return TPE_LIKELY(counts % TPE_STANDBY == 0) ||
           (counts >= TPE_STANDBY &&
            atomic_load_explicit(&idlers->spinner_cpu, memory_order_relaxed) < 0);
}

void tpe_wake_sleeper(tpe_pool *pool, int submitter_cpu);

/* Call after a task has entered the queue. */
static inline void tpe_announce_task(tpe_pool *pool) {
    if (TPE_UNLIKELY(tpe_needs_waking(&pool->idlers)))
        tpe_wake_sleeper(pool, sched_getcpu());
}

/* For a worker that stops polling. It may have been the one to take the next task, or to set an
 * alarm for a timer or a trim. */
void tpe_leave_queue_to_others(tpe_pool *pool);

/* Main lock. A poke makes a worker reread the state and settings, and start its wait afresh. It
 * stays set until the worker next waits, so it needs no lock on the worker, and tasks never see it.
 */
void tpe_signal_workers(tpe_pool *pool, unsigned signal);

#endif
