/* A worker that forks a future and then runs it itself would spend a third of that time in two
 * compare-and-swaps, against threads that hardly ever come. So it uses plain stores until another
 * thread *shares* the future. The two meet as at a deque (queues/deque.h): each raises its flag and
 * reads the other's, and the sharer runs a barrier for both.
 *
 * A barrier for each future would be too slow. So one serves them all, by putting every forker back
 * on compare-and-swap until it has had a long run of futures. */
#ifndef TPE_FORKED_H
#define TPE_FORKED_H

#include "executor/threads/thread.h"

typedef struct tpe_forked {
    atomic_uint forker; /* the number of the one thread that may use plain stores, or 0 */
    atomic_bool storing, shared;
} tpe_forked;

typedef struct tpe_forker_state {
    unsigned number; /* 0 in a thread that is none */
    unsigned fenced_swaps;
} tpe_forker_state;

extern __attribute__((visibility("hidden"))) TPE_THREAD_LOCAL tpe_forker_state tpe_forker;

/* Only rises, through these phases again and again. FENCED means that the barrier has run. */
enum { TPE_FORKERS_FENCED, TPE_FORKERS_UNFENCED, TPE_FORKERS_FENCING, TPE_FORKERS_PHASES = 4 };
extern __attribute__((visibility("hidden"))) atomic_uint tpe_forkers_epoch;

void tpe_become_forker(bool forks);

/* Relaxed: it is set before the future is published, and a stale number only costs a share. */
TPE_HOT void tpe_set_forker(tpe_forked *forked, unsigned number) {
    atomic_store_explicit(&forked->forker, number, memory_order_relaxed);
}

TPE_HOT bool tpe_was_forked_elsewhere(const tpe_forked *forked) {
    unsigned forker = atomic_load_explicit(&forked->forker, memory_order_relaxed);
    return forker != 0 && forker != tpe_forker.number;
}

/* Afterwards every swap is a real one. */
void tpe_share_forked(tpe_forked *forked);

__attribute__((cold)) bool tpe_swap_with_fence(atomic_uint *word, unsigned expected,
                                               unsigned desired);

/* Compare-and-swap, for a thread that has become a forker. */
TPE_HOT bool tpe_forked_swap(tpe_forked *forked, atomic_uint *word, unsigned expected,
                             unsigned desired) {
    atomic_store_explicit(&forked->storing, true, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (TPE_LIKELY(atomic_load(&tpe_forkers_epoch) & TPE_FORKERS_UNFENCED) &&
        TPE_LIKELY(!atomic_load(&forked->shared)) &&
        TPE_LIKELY(atomic_load_explicit(&forked->forker, memory_order_relaxed) ==
                   tpe_forker.number) &&
        TPE_LIKELY(atomic_load_explicit(word, memory_order_relaxed) == expected)) {
        atomic_store_explicit(word, desired, memory_order_release);
        atomic_store_explicit(&forked->storing, false, memory_order_release);
        return true;
    }
    atomic_store_explicit(&forked->storing, false, memory_order_release);
    return tpe_swap_with_fence(word, expected, desired);
}

#endif
