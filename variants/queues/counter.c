#include "variants/queues/counter.h"

#include "executor/queues/lock.h"
#include "executor/threads/barrier.h"

enum { ANSWER_NS = 1500, PATIENCE_NS = 4000, NS_BETWEEN_LOOKS = 250, NAP_NS = 1000 };

static uint64_t probation_of(const tpe_counter *counter) {
    return atomic_load_explicit(&counter->probation, memory_order_relaxed);
}

static void set_probation(tpe_counter *counter, uint64_t steps) {
    atomic_store_explicit(&counter->probation, steps, memory_order_relaxed);
}

void tpe_counter_init(tpe_counter *counter, bool may_be_owned) {
    pthread_mutex_init(&counter->lock, NULL);
    set_probation(counter, may_be_owned ? TPE_SHORTEST_PROBATION : 0);
}

/* Lock. NULL if other threads have them all. */
static tpe_owner *record_for(tpe_counter *counter, const void *thread) {
    for (tpe_owner *each = counter->owners; each < counter->owners + TPE_MOST_OWNERS; each++) {
        if (!each->thread)
            each->thread = thread;
        if (each->thread == thread)
            return each;
    }
    return NULL;
}

static void take_ownership(tpe_counter *counter, uint64_t position) {
    if (pthread_mutex_trylock(&counter->lock) != 0)
        return;
    tpe_owner *self = probation_of(counter) ? record_for(counter, tpe_thread_identity()) : NULL;
    if (self && atomic_compare_exchange_strong(&counter->value, &position, position | TPE_OWNED)) {
        counter->owned_since = position;
        atomic_store_explicit(&self->limit, 0, memory_order_relaxed);
        atomic_store(&counter->owner, self);
    }
    pthread_mutex_unlock(&counter->lock);
}

void tpe_counter_bid(tpe_counter *counter, uint64_t seen) {
    uint64_t probation = probation_of(counter);
    if (probation == 0 || seen != tpe_position_of(seen))
        return;
    if (atomic_load_explicit(&counter->bidder, memory_order_relaxed) == tpe_thread_identity()) {
        if (seen < atomic_load_explicit(&counter->bidding_since, memory_order_relaxed) + probation)
            return;
        take_ownership(counter, seen);
    }
    atomic_store_explicit(&counter->bidder, tpe_thread_identity(), memory_order_relaxed);
    atomic_store_explicit(&counter->bidding_since, seen, memory_order_relaxed);
}

/* Lock. An ownership too short to pay for its barrier makes the next one harder to get. */
static uint64_t next_probation(const tpe_counter *counter, uint64_t position) {
    if (position - counter->owned_since >= TPE_STEPS_PER_BARRIER)
        return TPE_SHORTEST_PROBATION;
    uint64_t last = probation_of(counter);
    return last < TPE_LONGEST_PROBATION ? 2 * last : last;
}

/* An owner that is slow to finish has lost its CPU, perhaps to us. Never yield to it: the scheduler
 * then counts our turn as used, and waking the owner from the lock costs us a time slice. */
static void await_advance(const tpe_owner *owner) {
    for (int64_t spun = 0; atomic_load(&owner->advancing);) {
        if (spun < PATIENCE_NS)
            spun += tpe_spin_for(NS_BETWEEN_LOOKS);
        else
            tpe_nap(NAP_NS);
    }
}

/* Lock. An owner in a flood soon finds itself revoked, and comes for the lock. Once it says so its
 * stores show and it makes no more, which is all that the far slower barrier would ensure. */
static bool owner_answers(const tpe_counter *counter) {
    for (int64_t spun = 0; spun < ANSWER_NS && atomic_load(&counter->awaited);)
        spun += tpe_spin_for(NS_BETWEEN_LOOKS);
    return !atomic_load(&counter->awaited);
}

static void answer_and_lock(tpe_counter *counter) {
    const void *self = tpe_thread_identity();
    atomic_compare_exchange_strong(&counter->awaited, &self, NULL);
    tpe_lock_queue(&counter->lock);
}

/* Lock. */
static void end_ownership(tpe_counter *counter) {
    tpe_owner *owner = atomic_load(&counter->owner);
    if (!owner)
        return;
    atomic_store(&counter->awaited, owner->thread);
    atomic_store(&counter->owner, NULL);
    bool has_barrier =
        owner->thread == tpe_thread_identity() || owner_answers(counter) || tpe_process_barrier();
    await_advance(owner);
    set_probation(counter,
                  has_barrier ? next_probation(counter, tpe_counter_position(counter)) : 0);
    atomic_store_explicit(&counter->bidder, NULL, memory_order_relaxed);
    atomic_fetch_and(&counter->value, ~TPE_OWNED);
}

void tpe_counter_revoke(tpe_counter *counter) {
    answer_and_lock(counter);
    end_ownership(counter);
    pthread_mutex_unlock(&counter->lock);
}

uint64_t tpe_counter_flag(tpe_counter *counter, uint64_t flag) {
    tpe_lock_queue(&counter->lock);
    end_ownership(counter);
    uint64_t before = atomic_fetch_or(&counter->value, flag);
    pthread_mutex_unlock(&counter->lock);
    return tpe_position_of(before);
}
