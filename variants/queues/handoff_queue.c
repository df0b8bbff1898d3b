/* The lock-free synchronous queue. A waiting worker shows a ticket in a slot; an offer scans the
 * slots for the latest ticket (or the earliest, if fair) and claims it by CAS. Tickets never repeat
 * and slots are never freed while the queue lives, so there is no ABA and nothing to reclaim.
 * All atomics are sequentially consistent. */
#include "executor/memory.h"
#include "variants/queues/lock_free.h"

enum { VACANT, BUSY, FIRST_TICKET, SLOTS_PER_BLOCK = 16 };

typedef struct slot {
    _Atomic uint64_t ticket;
    tpe_taker *taker; /* belongs to whoever made the slot BUSY */
} slot;

typedef struct block {
    slot slots[SLOTS_PER_BLOCK];
    _Atomic(struct block *) next;
} block;

typedef struct handoff_queue {
    _Atomic uint64_t tickets_drawn;
    _Atomic uint64_t tickets_shown;
    bool fair;
    block first;
} handoff_queue;

static int handoff_create(void **self, const tpe_config *config) {
    handoff_queue *queue = tpe_alloc_apart(sizeof *queue);
    if (!queue)
        return TPE_ENOMEM;
    queue->fair = config->fair;
    *self = queue;
    return 0;
}

static void handoff_destroy(void *self) {
    handoff_queue *queue = self;
    for (block *added = atomic_load(&queue->first.next), *next; added; added = next) {
        next = atomic_load(&added->next);
        free(added);
    }
    free(queue);
}

static bool swap_ticket(slot *place, uint64_t expected, uint64_t desired) {
    return atomic_compare_exchange_strong(&place->ticket, &expected, desired);
}

/* NULL if out of memory. */
static block *next_block(block *full) {
    block *next = atomic_load(&full->next);
    if (next)
        return next;
    block *added = calloc(1, sizeof *added);
    if (!added || atomic_compare_exchange_strong(&full->next, &next, added))
        return added;
    free(added);
    return next;
}

static slot *take_vacant_slot(handoff_queue *queue) {
    for (block *current = &queue->first; current; current = next_block(current))
        for (slot *place = current->slots; place < current->slots + SLOTS_PER_BLOCK; place++)
            if (atomic_load(&place->ticket) == VACANT && swap_ticket(place, VACANT, BUSY))
                return place;
    return NULL;
}

static bool handoff_enlist(void *self, tpe_taker *taker) {
    handoff_queue *queue = self;
    slot *place = take_vacant_slot(queue);
    if (!place)
        return false;
    place->taker = taker;
    taker->slot = place;
    taker->ticket = FIRST_TICKET + atomic_fetch_add(&queue->tickets_drawn, 1);
    atomic_store(&place->ticket, taker->ticket);
    atomic_fetch_add(&queue->tickets_shown, 1);
    return true;
}

static bool handoff_withdraw(void *self, tpe_taker *taker) {
    (void)self;
    return swap_ticket(taker->slot, taker->ticket, VACANT);
}

static slot *best_slot(handoff_queue *queue, uint64_t *best_ticket) {
    slot *best = NULL;
    for (block *current = &queue->first; current; current = atomic_load(&current->next)) {
        for (slot *place = current->slots; place < current->slots + SLOTS_PER_BLOCK; place++) {
            uint64_t ticket = atomic_load(&place->ticket);
            if (ticket >= FIRST_TICKET && (!best || (ticket < *best_ticket) == queue->fair)) {
                best = place;
                *best_ticket = ticket;
            }
        }
    }
    return best;
}

static int handoff_offer(void *self, const tpe_task *task) {
    handoff_queue *queue = self;
    for (;;) {
        uint64_t shown = atomic_load(&queue->tickets_shown), ticket = 0;
        slot *place = best_slot(queue, &ticket);
        /* A scan misses a worker who enlists behind it. That matters if it found nobody, and to a
         * fair queue. */
        if ((!place || queue->fair) && shown != atomic_load(&queue->tickets_shown))
            continue;
        if (!place)
            return TPE_EREJECTED;
        if (swap_ticket(place, ticket, BUSY)) {
            tpe_taker *taker = place->taker;
            atomic_store(&place->ticket, VACANT);
            tpe_taker_hand(taker, task);
            return 0;
        }
    }
}

const tpe_queue_impl tpe_handoff_queue = {
    .kind = TPE_HANDOFF,
    .ops = {.create = handoff_create, .destroy = handoff_destroy, .offer = handoff_offer},
    .enlist = handoff_enlist,
    .withdraw = handoff_withdraw,
};
