/* The head or tail of a lock-free queue: a position that any thread may advance by CAS. A thread
 * that has long been alone in that comes to *own* the counter, and then uses plain stores, which
 * halves the cost of a task. OWNED in the value makes every CAS fail meanwhile.
 *
 * Anyone else who must change the counter *revokes* first. The owner raises a flag and then checks
 * that it is the owner; a revoker clears the owner and then waits for the flag to fall. As in
 * deque.h, the revoker runs the barrier for both, unless the owner answers first.
 *
 * An owner's store may show only after its next loads. So whoever would sleep because the counter
 * has not moved, trusting that its mover will see the sleeper, must revoke and look again too. */
#ifndef TPE_COUNTER_H
#define TPE_COUNTER_H

#include "executor/memory.h"
#include "executor/threads/thread.h"

#include <pthread.h>

#define TPE_OWNED (UINT64_C(1) << 61) /* the two bits above it are for tpe_counter_flag */

#ifndef TPE_STEPS_PER_BID /* tests make these tiny */
#define TPE_STEPS_PER_BID 128
#define TPE_STEPS_PER_BARRIER 8192 /* that many CASs cost more than a barrier, even in a guest */
#define TPE_SHORTEST_PROBATION 1024
#define TPE_LONGEST_PROBATION (1 << 20)
#endif

enum { TPE_MOST_OWNERS = 64 };

/* A thread keeps its record for good: it may raise the flag long after it has been revoked, and
 * must not then lower a later owner's. */
typedef struct tpe_owner {
    const void *thread;
    atomic_bool advancing;
    /* For the thread's own use, and 0 whenever it becomes the owner. Relaxed: a later thread may
     * have the same identity. */
    _Atomic uint64_t limit;
} tpe_owner;

typedef struct tpe_counter {
    alignas(TPE_APART) _Atomic uint64_t value;
    /* Hints, so relaxed: who made the latest bids, and at what position it made the first. */
    _Atomic(const void *) bidder;
    _Atomic uint64_t bidding_since;
    _Atomic uint64_t probation; /* for how many steps a thread must be alone; 0: none may own */

    /* Apart, since other threads watch the value. */
    alignas(TPE_APART) _Atomic(tpe_owner *) owner;
    _Atomic(const void *) awaited; /* the thread being revoked, until it comes for the lock */
    pthread_mutex_t lock;          /* for any change of owner, and all below */
    uint64_t owned_since;
    tpe_owner owners[TPE_MOST_OWNERS]; /* any later threads stay with CAS */
} tpe_counter;

/* On zeroed memory. `may_be_owned` needs tpe_enable_process_barrier. */
void tpe_counter_init(tpe_counter *counter, bool may_be_owned);

TPE_HOT uint64_t tpe_position_of(uint64_t value) {
    return value & (TPE_OWNED - 1);
}

TPE_HOT uint64_t tpe_counter_position(const tpe_counter *counter) {
    return tpe_position_of(atomic_load(&counter->value));
}

/* NULL unless the caller is the owner. */
TPE_HOT tpe_owner *tpe_counter_own_record(const tpe_counter *counter) {
    tpe_owner *owner = atomic_load_explicit(&counter->owner, memory_order_acquire);
    return TPE_LIKELY(owner) && TPE_LIKELY(owner->thread == tpe_thread_identity()) ? owner : NULL;
}

/* False if the caller has been revoked. If not, whatever it has seen since its bid is current. */
TPE_HOT bool tpe_counter_advance_as_owner(tpe_counter *counter, tpe_owner *self, uint64_t seen) {
    atomic_store_explicit(&self->advancing, true, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    bool owns = atomic_load_explicit(&counter->owner, memory_order_acquire) == self;
    if (TPE_LIKELY(owns))
        atomic_store_explicit(&counter->value, seen + 1, memory_order_release);
    atomic_store_explicit(&self->advancing, false, memory_order_release);
    return owns;
}

/* Adds one, unless the value is no longer `seen` or another thread owns it. */
TPE_HOT bool tpe_counter_advance(tpe_counter *counter, uint64_t seen) {
    if (TPE_UNLIKELY(!(seen & TPE_OWNED)))
        return atomic_compare_exchange_strong(&counter->value, &seen, seen + 1);
    tpe_owner *self = tpe_counter_own_record(counter);
    return TPE_LIKELY(self) && tpe_counter_advance_as_owner(counter, self, seen);
}

/* Whether a thread that is about to advance from `seen` should bid first. */
TPE_HOT bool tpe_bid_is_due(uint64_t seen) {
    return (seen & (TPE_OWNED | (TPE_STEPS_PER_BID - 1))) == 0;
}

/* Makes the caller the owner if it has made every bid for long enough. Read the value again. */
void tpe_counter_bid(tpe_counter *counter, uint64_t seen);

/* Ends any ownership, the caller's too. It may wait for an owner that is paused in an advance. */
void tpe_counter_revoke(tpe_counter *counter);

/* Revokes if `seen` was owned, and says so: it may then have been out of date. */
static inline bool tpe_counter_revoke_if_owned(tpe_counter *counter, uint64_t seen) {
    if (seen & TPE_OWNED)
        tpe_counter_revoke(counter);
    return seen & TPE_OWNED;
}

/* Revokes, sets the flag, and returns the position. Nobody owns a counter that has a flag. */
uint64_t tpe_counter_flag(tpe_counter *counter, uint64_t flag);

#endif
