/* The lock-free array and linked queues. Tasks have ever-growing positions, and the queue holds
 * those from head up to tail. A small array is one segment used as a ring; the rest are chains.
 *
 *   offer  claims the position at tail by CAS, writes the slot, then stamps it with the position.
 *   poll   reads the slot at head if its stamp matches, then claims the position by CAS. If the CAS
 *          succeeds, nobody has written the slot since the stamp. Takers never write to slots.
 *
 * Each takes effect at its CAS, and "full" and "empty" come from the two counters alone, so both
 * are exact. The price: a poll waits for an offer that is paused between its CAS and its stamp.
 *
 * A mutex covers the rare things: passing from one segment to the next, and sift, which stops
 * takers by setting FROZEN in head. Offers carry on meanwhile, to the end of their segment.
 *
 * The pool's protocols pair the counters with its idle counts, its blocked submitters and its
 * state, and need them sequentially consistent. A counter that one thread owns is not (counter.h),
 * so "empty" is never said from an owned tail, nor "full" from an owned head. */
#include "executor/hints.h"
#include "executor/memory.h"
#include "executor/tasks/future.h"
#include "executor/threads/barrier.h"
#include "executor/threads/clock.h"
#include "variants/queues/counter.h"
#include "variants/queues/lock_free.h"
#include "variants/queues/pacing.h"
#include "variants/queues/segments.h"

#include <pthread.h>

#define FROZEN (UINT64_C(1) << 63) /* in head */
#define CLOSED (UINT64_C(1) << 62) /* in tail, which it puts beyond every segment */

#ifndef LINKED_SEGMENT_SLOTS /* a power of two; tests make it tiny */
#define LINKED_SEGMENT_SLOTS 2048
#endif

enum {
    LARGEST_RING = 4 * LINKED_SEGMENT_SLOTS,

    /* In tasks. */
    SLOTS_AHEAD = 32,
    FUTURES_AHEAD = 8,
    CLOSE_BEHIND = 192,
    FAR_BEHIND = 768,
};

typedef struct slot_queue {
    tpe_counter tail, head;

    /* A past head, which spares offers the takers' cache line. */
    alignas(TPE_APART) _Atomic uint64_t head_seen;
    /* The last segment's, which spares offers a look at it. */
    _Atomic(tpe_slot *) tail_slots;
    _Atomic uint64_t tail_limit; /* where it ends */
    tpe_segment *tail_segment;   /* lock */

    alignas(TPE_APART) _Atomic(tpe_segment *) head_segment;
    _Atomic(tpe_slot *) head_slots;

    alignas(TPE_APART) _Atomic int64_t capacity;
    uint64_t mask;            /* position -> slot within its segment */
    uint64_t span;            /* positions that one segment covers: all of them, for a ring */
    atomic_bool keeps_due_ns; /* from the first task that has one: it costs a fifth of the speed */
    bool paced;

    alignas(TPE_APART) pthread_mutex_t lock; /* the chain, the store, and setting FROZEN */
    tpe_segment_store store;
} slot_queue;

/* Acquire pairs with the release in extend: a segment's base is set after its last takers left. */
TPE_HOT bool covers(const slot_queue *queue, const tpe_segment *segment, uint64_t position) {
    return position - atomic_load_explicit(&segment->base, memory_order_acquire) < queue->span;
}

TPE_HOT tpe_slot *slot_at(const slot_queue *queue, tpe_slot *slots, uint64_t position) {
    return &slots[position & queue->mask];
}

TPE_HOT _Atomic int64_t *due_at(const slot_queue *queue, tpe_slot *slots, uint64_t position) {
    return (_Atomic int64_t *)(slots + queue->mask + 1) + (position & queue->mask);
}

/* Acquire pairs with the release in fill_slot, and makes the task's fields visible. */
TPE_HOT bool holds(const tpe_slot *slot, uint64_t position) {
    return atomic_load_explicit(&slot->stamp, memory_order_acquire) == position + 1;
}

TPE_HOT bool holds_future(const tpe_slot *slot, uint64_t position) {
    return holds(slot, position) &&
           atomic_load_explicit(&slot->dispose, memory_order_relaxed) == tpe_future_dispose_entry;
}

/* Relaxed: the stamp and the counters order it with the slot. */
TPE_HOT bool keeps_due_ns(const slot_queue *queue) {
    return TPE_UNLIKELY(atomic_load_explicit(&queue->keeps_due_ns, memory_order_relaxed));
}

TPE_HOT void read_slot(const slot_queue *queue, tpe_slot *slots, uint64_t position,
                       tpe_task *task) {
    const tpe_slot *slot = slot_at(queue, slots, position);
    *task = (tpe_task){.run = atomic_load_explicit(&slot->run, memory_order_relaxed),
                       .arg = atomic_load_explicit(&slot->arg, memory_order_relaxed),
                       .dispose = atomic_load_explicit(&slot->dispose, memory_order_relaxed)};
    if (keeps_due_ns(queue))
        task->due_ns = atomic_load_explicit(due_at(queue, slots, position), memory_order_relaxed);
}

/* In halves. Compilers zero the end of a task with stores that straddle this member, and a load
 * that spans two of them stalls until both are done. */
TPE_HOT bool has_due_ns(const tpe_task *task) {
    typedef uint32_t __attribute__((may_alias)) half;
    const volatile half *halves = (const volatile half *)&task->due_ns;
    return (halves[0] | halves[1]) != 0;
}

TPE_HOT void fill_slot(tpe_slot *slot, uint64_t position, const tpe_task *task) {
    atomic_store_explicit(&slot->run, task->run, memory_order_relaxed);
    atomic_store_explicit(&slot->arg, task->arg, memory_order_relaxed);
    atomic_store_explicit(&slot->dispose, task->dispose, memory_order_relaxed);
    atomic_store_explicit(&slot->stamp, position + 1, memory_order_release);
}

TPE_HOT void publish(slot_queue *queue, tpe_slot *slots, uint64_t position, const tpe_task *task) {
    if (TPE_UNLIKELY(has_due_ns(task)) && !keeps_due_ns(queue))
        atomic_store(&queue->keeps_due_ns, true);
    if (keeps_due_ns(queue))
        atomic_store_explicit(due_at(queue, slots, position), task->due_ns, memory_order_relaxed);
    fill_slot(slot_at(queue, slots, position), position, task);
}

/* Lock. Recycles the segments that head has passed: every slot in them has been taken. */
static tpe_segment *segment_at_head(slot_queue *queue) {
    tpe_segment *first = atomic_load(&queue->head_segment);
    uint64_t head = tpe_counter_position(&queue->head);
    while (!covers(queue, first, head) && first->next) {
        tpe_segment *spent = first;
        first = first->next;
        /* The slots first: a poll that misses blames them only if the segment is behind too. */
        atomic_store(&queue->head_slots, first->slots);
        atomic_store(&queue->head_segment, first);
        tpe_segment_give_back(&queue->store, spent);
    }
    return first;
}

/* Lock. The slots first: an offer reads them once it has seen the limit. */
static void set_tail_segment(slot_queue *queue, tpe_segment *segment, uint64_t base) {
    queue->tail_segment = segment;
    atomic_store_explicit(&segment->base, base, memory_order_release);
    atomic_store(&queue->tail_slots, segment->slots);
    atomic_store(&queue->tail_limit, base + queue->span);
}

/* Adds a segment if tail has reached the end of the chain. False if out of memory. */
static bool extend(slot_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    tpe_segment *last = queue->tail_segment;
    uint64_t tail = tpe_counter_position(&queue->tail);
    segment_at_head(queue); /* a reserve has none to spare for a slow taker */
    tpe_segment *added = covers(queue, last, tail) ? last : tpe_segment_take(&queue->store);
    if (added && added != last) {
        added->prev = last;
        last->next = added;
        set_tail_segment(queue, added, tail);
    }
    pthread_mutex_unlock(&queue->lock);
    return added != NULL;
}

/* Taking the lock also waits out a sift. */
static void catch_up(slot_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    segment_at_head(queue);
    pthread_mutex_unlock(&queue->lock);
}

/* Signed, because a stale tail can be behind head; its CAS will fail. */
TPE_HOT bool has_room(slot_queue *queue, uint64_t head, uint64_t tail) {
    return (int64_t)(tail - head) < atomic_load(&queue->capacity);
}

/* Acquire and release pass on what is_full saw in head: the slots before it are free. */
TPE_HOT bool surely_has_room(slot_queue *queue, uint64_t tail) {
    return has_room(queue, atomic_load_explicit(&queue->head_seen, memory_order_acquire), tail);
}

static bool is_full(slot_queue *queue, uint64_t tail) {
    while (!surely_has_room(queue, tail)) {
        uint64_t seen = atomic_load(&queue->head.value), head = tpe_position_of(seen);
        atomic_store_explicit(&queue->head_seen, head, memory_order_release);
        if (has_room(queue, head, tail))
            break;
        if (!tpe_counter_revoke_if_owned(&queue->head, seen))
            return true;
    }
    return false;
}

/* If the claim succeeds the slots are still the last segment's, since tail has not moved. */
TPE_HOT bool try_offer(slot_queue *queue, uint64_t seen, const tpe_task *task) {
    uint64_t tail = seen & ~TPE_OWNED;
    if (tail >= atomic_load(&queue->tail_limit))
        return false;
    tpe_slot *slots = atomic_load(&queue->tail_slots);
    /* The next offer's CAS waits for our stores, and they for a line that a taker had last. Ask
     * for each line twice: in a burst the taker is right behind, and its CPU fetches lines back. */
    tpe_prepare_to_write(slot_at(queue, slots, tail + (tail % 2 ? SLOTS_AHEAD : SLOTS_AHEAD / 4)));
    if (!tpe_counter_advance(&queue->tail, seen))
        return false;
    publish(queue, slots, tail, task);
    return true;
}

/* After a try from `seen` has failed: revokes another thread's ownership, or backs off from a race
 * that was lost. False if neither was the cause. */
static bool resolve_contention(const slot_queue *queue, tpe_counter *counter, uint64_t seen) {
    if (!tpe_counter_own_record(counter) && tpe_counter_revoke_if_owned(counter, seen))
        return true;
    bool lost = seen != atomic_load(&counter->value);
    if (lost && queue->paced)
        tpe_back_off(&counter->value, seen);
    return lost;
}

/* How far one end should get ahead of the other; 0 in a queue too short for that to pay. */
static int64_t wanted_lead(slot_queue *queue) {
    int64_t half = atomic_load(&queue->capacity) / 2;
    return half < CLOSE_BEHIND ? 0 : half < FAR_BEHIND ? half : FAR_BEHIND;
}

/* In a queue that is nearly full every offer reads head, and slows the takers down so much that it
 * stays full. So while they race, let them pull ahead. */
static void let_takers_pull_ahead(slot_queue *queue, uint64_t tail) {
    int64_t lead = wanted_lead(queue);
    if (lead == 0 || surely_has_room(queue, tail))
        return;
    uint64_t seen = atomic_load(&queue->head.value), head = tpe_position_of(seen);
    if (has_room(queue, head, tail + CLOSE_BEHIND) ||
        (!has_room(queue, head, tail) && !(seen & TPE_OWNED)))
        return;
    tpe_let_pull_ahead(&queue->head.value, head, head + lead, TPE_PACE_OF_TASKS);
}

/* `seen` is where the last try failed. */
TPE_RARE int offer_slow(slot_queue *queue, uint64_t seen, const tpe_task *task) {
    do {
        resolve_contention(queue, &queue->tail, seen);
        seen = atomic_load(&queue->tail.value);
        uint64_t tail = tpe_position_of(seen);
        if (queue->paced)
            let_takers_pull_ahead(queue, tail);
        if ((seen & CLOSED) || is_full(queue, tail))
            return TPE_EREJECTED;
        if (tail >= atomic_load(&queue->tail_limit) && !extend(queue))
            return TPE_ENOMEM;
    } while (!try_offer(queue, seen, task));
    return 0;
}

TPE_RARE int bid_and_offer(slot_queue *queue, uint64_t seen, const tpe_task *task) {
    tpe_counter_bid(&queue->tail, seen);
    return offer_slow(queue, atomic_load(&queue->tail.value), task);
}

TPE_RARE int slot_offer(void *self, const tpe_task *task) {
    slot_queue *queue = self;
    uint64_t seen = atomic_load(&queue->tail.value);
    if (TPE_UNLIKELY(tpe_bid_is_due(seen)))
        return bid_and_offer(queue, seen, task);
    if (TPE_LIKELY(surely_has_room(queue, seen & ~TPE_OWNED) && try_offer(queue, seen, task)))
        return 0;
    return offer_slow(queue, seen, task);
}

/* An owner may fill the slots up to its limit with no other check. Whatever could lower the limit
 * revokes, but for the first due_ns; and no slot before the limit has had one written since. */
TPE_RARE int renew_limit_and_offer(slot_queue *queue, tpe_owner *owner, const tpe_task *task) {
    uint64_t limit = atomic_load(&queue->tail_limit);
    uint64_t bound = atomic_load(&queue->head_seen) + atomic_load(&queue->capacity);
    limit = bound < limit ? bound : limit;
    atomic_store_explicit(&owner->limit, keeps_due_ns(queue) ? 0 : limit, memory_order_relaxed);
    return slot_offer(queue, task);
}

static int offer_at_inlet(void *self, const tpe_task *task) {
    slot_queue *queue = self;
    tpe_owner *owner = tpe_counter_own_record(&queue->tail);
    if (TPE_UNLIKELY(!owner))
        return slot_offer(queue, task);
    uint64_t seen = atomic_load(&queue->tail.value), tail = seen - TPE_OWNED;
    if (TPE_UNLIKELY(tail >= atomic_load_explicit(&owner->limit, memory_order_relaxed)))
        return renew_limit_and_offer(queue, owner, task);
    tpe_slot *slot = slot_at(queue, atomic_load(&queue->tail_slots), tail);
    tpe_prepare_to_write_past(slot, SLOTS_AHEAD * sizeof *slot);
    tpe_prepare_to_write_past(slot, SLOTS_AHEAD / 4 * sizeof *slot);
    if (TPE_UNLIKELY(!tpe_counter_advance_as_owner(&queue->tail, owner, seen)))
        return slot_offer(queue, task);
    fill_slot(slot, tail, task);
    return 0;
}

static tpe_inlet slot_inlet(void *self) {
    return (tpe_inlet){offer_at_inlet, self};
}

/* Stops at the end of a segment, and leaves the next to a single offer. */
static size_t slot_offer_many(void *self, const tpe_task *tasks, size_t count) {
    slot_queue *queue = self;
    for (;;) {
        uint64_t tail = atomic_load(&queue->tail.value);
        if (tpe_counter_revoke_if_owned(&queue->tail, tail))
            continue;
        uint64_t limit = atomic_load(&queue->tail_limit);
        if (tail >= limit)
            return 0;
        tpe_slot *slots = atomic_load(&queue->tail_slots);
        uint64_t end = count < limit - tail ? tail + count : limit;
        if (is_full(queue, end - 1)) {
            uint64_t head = tpe_counter_position(&queue->head);
            uint64_t bound = head + atomic_load(&queue->capacity);
            end = bound < end ? bound : end;
        }
        if (end <= tail)
            return 0;
        if (!atomic_compare_exchange_strong(&queue->tail.value, &tail, end))
            continue;
        for (uint64_t position = tail; position < end; position++) {
            tpe_prepare_to_write(slot_at(queue, slots, position + SLOTS_AHEAD));
            publish(queue, slots, position, tasks++);
        }
        return end - tail;
    }
}

TPE_HOT void prefetch_future(const slot_queue *queue, tpe_slot *slots, uint64_t position) {
    const tpe_slot *slot = slot_at(queue, slots, position);
    if (holds_future(slot, position))
        tpe_future_prefetch(atomic_load_explicit(&slot->arg, memory_order_relaxed));
}

/* Never succeeds while head is FROZEN, which no stamp is. */
TPE_HOT bool try_poll(slot_queue *queue, uint64_t seen, tpe_task *task) {
    tpe_slot *slots = atomic_load(&queue->head_slots);
    uint64_t head = seen & ~TPE_OWNED;
    if (!holds(slot_at(queue, slots, head), head))
        return false;
    read_slot(queue, slots, head, task);
    if (TPE_UNLIKELY(tpe_future_of(task)))
        prefetch_future(queue, slots, head + FUTURES_AHEAD);
    return tpe_counter_advance(&queue->head, seen);
}

/* Leaves tail's cache line alone, except at the end of a segment. */
TPE_RARE bool poll_after_miss(slot_queue *queue, uint64_t seen, tpe_task *task) {
    do {
        if (!resolve_contention(queue, &queue->head, seen)) {
            uint64_t head = tpe_position_of(seen);
            if (!(seen & FROZEN) && (covers(queue, atomic_load(&queue->head_segment), head) ||
                                     head == tpe_counter_position(&queue->tail)))
                return false;
            catch_up(queue);
        }
        seen = atomic_load(&queue->head.value);
    } while (!try_poll(queue, seen, task));
    return true;
}

/* A taker right behind a flood shares each cache line with the offer that is writing it, and both
 * then run at the speed of a line's journey. So while offers pour in, let them pull ahead. */
static void let_a_flood_pull_ahead(slot_queue *queue, uint64_t head) {
    tpe_slot *slots = atomic_load(&queue->head_slots);
    if (holds(slot_at(queue, slots, head + CLOSE_BEHIND), head + CLOSE_BEHIND))
        return;
    int64_t lead = wanted_lead(queue);
    uint64_t tail = tpe_counter_position(&queue->tail);
    if (tail <= head || tail - head >= CLOSE_BEHIND || lead == 0)
        return;
    bool of_futures = holds_future(slot_at(queue, slots, head), head);
    tpe_let_pull_ahead(&queue->tail.value, tail, head + lead,
                       of_futures ? TPE_PACE_OF_FUTURES : TPE_PACE_OF_TASKS);
}

TPE_RARE bool poll_at_a_distance(slot_queue *queue, uint64_t seen, tpe_task *task) {
    if (queue->paced)
        let_a_flood_pull_ahead(queue, seen & ~TPE_OWNED);
    tpe_counter_bid(&queue->head, seen);
    seen = atomic_load(&queue->head.value);
    return try_poll(queue, seen, task) || poll_after_miss(queue, seen, task);
}

static bool slot_poll_ready(void *self, tpe_task *task) {
    slot_queue *queue = self;
    uint64_t seen = atomic_load(&queue->head.value);
    if (TPE_UNLIKELY(seen % TPE_STEPS_PER_BID == 0))
        return poll_at_a_distance(queue, seen, task);
    return TPE_LIKELY(try_poll(queue, seen, task)) ? true : poll_after_miss(queue, seen, task);
}

/* Exact unless polls overlap it. Zero only if the queue was empty, and never more than it held. */
static size_t slot_size(void *self) {
    slot_queue *queue = self;
    for (;;) {
        uint64_t head = tpe_counter_position(&queue->head);
        uint64_t seen = atomic_load(&queue->tail.value), tail = tpe_position_of(seen);
        if (head != tail) {
            head = tpe_counter_position(&queue->head);
            return tail > head ? tail - head : 1;
        }
        if (!tpe_counter_revoke_if_owned(&queue->tail, seen))
            return 0;
    }
}

static bool slot_poll(void *self, tpe_task *task) {
    for (unsigned turns = 0; !slot_poll_ready(self, task); tpe_relax(&turns))
        if (slot_size(self) == 0)
            return false;
    return true;
}

/* A position in the chain. Only for use under the lock, next to a position that it covers. */
typedef struct cursor {
    tpe_segment *segment;
    uint64_t position;
} cursor;

static tpe_slot *step_forward(const slot_queue *queue, cursor *at) {
    if (!covers(queue, at->segment, at->position))
        at->segment = at->segment->next;
    return slot_at(queue, at->segment->slots, at->position++);
}

static void step_back(const slot_queue *queue, cursor *at) {
    if (!covers(queue, at->segment, --at->position))
        at->segment = at->segment->prev;
}

/* Moves the survivors among [head, end) up against `end`, and returns the new head. A taker that
 * read a slot before the freeze loses its CAS if anything moved, since head is then further on. */
static uint64_t close_gaps(slot_queue *queue, uint64_t head, cursor end) {
    cursor from = end, to = end;
    while (from.position > head) {
        tpe_task task;
        step_back(queue, &from);
        read_slot(queue, from.segment->slots, from.position, &task);
        if (task.run) {
            step_back(queue, &to);
            publish(queue, to.segment->slots, to.position, &task);
        }
    }
    return to.position;
}

static void slot_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    (void)in_order;
    slot_queue *queue = self;
    pthread_mutex_lock(&queue->lock);
    uint64_t head = tpe_counter_flag(&queue->head, FROZEN);
    uint64_t tail = tpe_counter_position(&queue->tail);
    cursor at = {segment_at_head(queue), head};
    bool gaps = false;
    for (int verdict = 0; at.position < tail && !(verdict & TPE_SIFT_STOP);) {
        tpe_slot *slot = step_forward(queue, &at);
        for (unsigned turns = 0; !holds(slot, at.position - 1);)
            tpe_relax(&turns);
        tpe_task task;
        read_slot(queue, at.segment->slots, at.position - 1, &task);
        verdict = sieve(&task, context);
        if (verdict & TPE_SIFT_TAKE) {
            atomic_store_explicit(&slot->run, NULL, memory_order_relaxed);
            gaps = true;
        }
    }
    atomic_store(&queue->head.value, gaps ? close_gaps(queue, head, at) : head);
    segment_at_head(queue); /* no poll may come to recycle what we emptied */
    pthread_mutex_unlock(&queue->lock);
}

static void slot_close(void *self) {
    slot_queue *queue = self;
    tpe_counter_flag(&queue->tail, CLOSED);
}

/* A size that is read after this misses at most one offer that went by the old capacity. */
static int slot_set_capacity(void *self, int64_t capacity) {
    slot_queue *queue = self;
    atomic_store(&queue->capacity, capacity);
    tpe_counter_revoke_if_owned(&queue->tail, atomic_load(&queue->tail.value));
    return 0;
}

static int64_t slot_trim(void *self, bool all) {
    slot_queue *queue = self;
    int64_t now = all ? TPE_FOREVER : tpe_now();
    if (now >= atomic_load(&queue->store.next_trim)) {
        pthread_mutex_lock(&queue->lock);
        tpe_segments_trim(&queue->store, now);
        pthread_mutex_unlock(&queue->lock);
    }
    return atomic_load(&queue->store.next_trim);
}

static int create(void **self, const tpe_config *config, uint64_t slots, size_t reserve) {
    slot_queue *queue = tpe_alloc_apart(sizeof *queue);
    tpe_segment *first = queue && tpe_segments_init(&queue->store, slots, reserve)
                             ? tpe_segment_take(&queue->store)
                             : NULL;
    if (!first) {
        free(queue);
        return TPE_ENOMEM;
    }
    bool may_be_owned = tpe_enable_process_barrier();
    tpe_counter_init(&queue->head, may_be_owned);
    tpe_counter_init(&queue->tail, may_be_owned);
    atomic_init(&queue->head_segment, first);
    atomic_init(&queue->head_slots, first->slots);
    atomic_init(&queue->capacity, config->capacity);
    queue->paced = tpe_is_paced(config);
    queue->mask = slots - 1;
    queue->span = reserve == 1 ? CLOSED : slots;
    set_tail_segment(queue, first, 0);
    pthread_mutex_init(&queue->lock, NULL);
    *self = queue;
    return 0;
}

/* A large ring would sweep all its memory through the caches however short the queue. So a large
 * array is a chain too, with enough segments set aside for a full queue and its two part-used ends.
 */
static int array_create(void **self, const tpe_config *config) {
    uint64_t ceiling = tpe_array_ceiling(config), slots = 1;
    if (ceiling > PTRDIFF_MAX / TPE_BYTES_PER_SLOT / 2)
        return TPE_ENOMEM;
    if (ceiling > LARGEST_RING)
        return create(self, config, LINKED_SEGMENT_SLOTS, ceiling / LINKED_SEGMENT_SLOTS + 2);
    while (slots < ceiling)
        slots *= 2;
    return create(self, config, slots, 1);
}

static int linked_create(void **self, const tpe_config *config) {
    return create(self, config, LINKED_SEGMENT_SLOTS, 0);
}

static void slot_destroy(void *self) {
    slot_queue *queue = self;
    tpe_segments_destroy(&queue->store, atomic_load(&queue->head_segment));
    free(queue);
}

#define SLOT_QUEUE(create_fn)                                                                      \
    {                                                                                              \
        .ops = {.create = (create_fn),                                                             \
                .destroy = slot_destroy,                                                           \
                .offer = slot_offer,                                                               \
                .poll = slot_poll,                                                                 \
                .size = slot_size,                                                                 \
                .sift = slot_sift,                                                                 \
                .close = slot_close,                                                               \
                .set_capacity = slot_set_capacity},                                                \
        .offer_many = slot_offer_many, .inlet = slot_inlet, .poll_ready = slot_poll_ready,         \
        .trim = slot_trim                                                                          \
    }

const tpe_queue_impl tpe_slot_array_queue = SLOT_QUEUE(array_create);
const tpe_queue_impl tpe_slot_linked_queue = SLOT_QUEUE(linked_create);
