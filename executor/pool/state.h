/* The run state (top 3 bits) and the worker count (low 29) share one word, so that a worker is
 * counted only in a state that allows it, and the pool ends only with no workers.
 *
 *   RUNNING  -> SHUTDOWN    tpe_shutdown
 *   either   -> STOP        tpe_shutdown_now
 *   SHUTDOWN -> TIDYING     no workers, and an empty queue
 *   STOP     -> TIDYING     no workers
 *   TIDYING  -> TERMINATED  the terminated hook has returned
 */
#ifndef TPE_STATE_H
#define TPE_STATE_H

#include "executor/pool/pool.h"

enum { TPE_COUNT_BITS = 29 };

static inline tpe_state tpe_state_of(uint32_t word) {
    return word >> TPE_COUNT_BITS;
}

static inline int tpe_workers_of(uint32_t word) {
    return word & TPE_MAX_WORKERS;
}

static inline uint32_t tpe_word_load(tpe_pool *pool) {
    const struct tpe_counts *counts = pool->variant.counts;
    return TPE_UNLIKELY(counts) ? counts->load(&pool->state) : atomic_load(&pool->state.bits);
}

static inline bool tpe_word_swap(tpe_pool *pool, uint32_t expected, uint32_t desired) {
    const struct tpe_counts *counts = pool->variant.counts;
    return TPE_UNLIKELY(counts)
               ? counts->compare_and_set(&pool->state, expected, desired)
               : atomic_compare_exchange_strong(&pool->state.bits, &expected, desired);
}

static inline tpe_state tpe_run_state(tpe_pool *pool) {
    return tpe_state_of(tpe_word_load(pool));
}

static inline int tpe_worker_count(tpe_pool *pool) {
    return tpe_workers_of(tpe_word_load(pool));
}

TPE_HOT bool tpe_is_staffed(tpe_pool *pool, uint32_t word) {
    return TPE_LIKELY((unsigned)tpe_workers_of(word) >= atomic_load(&pool->staffed_at));
}

/* So a new task starts no worker, unless the queue refuses it. */
TPE_HOT bool tpe_is_running_staffed(tpe_pool *pool, uint32_t word) {
    return TPE_LIKELY(tpe_state_of(word) == TPE_RUNNING) && tpe_is_staffed(pool, word);
}

static inline uint32_t tpe_word_with_state(uint32_t word, tpe_state state) {
    return (uint32_t)state << TPE_COUNT_BITS | tpe_workers_of(word);
}

/* Never steps back. */
static inline void tpe_advance_state(tpe_pool *pool, tpe_state state) {
    uint32_t word = tpe_word_load(pool);
    while (tpe_state_of(word) < state &&
           !tpe_word_swap(pool, word, tpe_word_with_state(word, state)))
        word = tpe_word_load(pool);
}

static inline void tpe_uncount_worker(tpe_pool *pool) {
    uint32_t word = tpe_word_load(pool);
    while (!tpe_word_swap(pool, word, word - 1))
        word = tpe_word_load(pool);
}

/* No queued task remains to be run, and none can be accepted. */
static inline bool tpe_work_is_over(tpe_pool *pool, uint32_t word) {
    tpe_state state = tpe_state_of(word);
    return state >= TPE_STOP || (state == TPE_SHUTDOWN && tpe_queue_is_empty(pool));
}

/* Main lock. A leaver drops out of the two counts one after the other, and a newcomer joins them in
 * the other order, so the smaller one is the pool's size. */
static inline int tpe_pool_size(tpe_pool *pool) {
    int counted = tpe_worker_count(pool), serving = atomic_load(&pool->serving);
    return counted < serving ? counted : serving;
}

#endif
