/* The queues on their own, with no pool around them. */
#include "bench/micro/cases/pools.h"
#include "variants/queues/lock_free.h"

#include <glib.h>

enum { CAPACITY = 4096 };

typedef struct {
    const tpe_queue_impl *impl;
    tpe_queue_kind kind;
    int64_t capacity;
} queue_choice;

typedef struct {
    tpe_queue_impl impl;
    void *queue;
} queue_fixture;

static void *open_queue(const void *details, int64_t size) {
    (void)size;
    const queue_choice *choice = details;
    queue_fixture *self = g_new(queue_fixture, 1);
    self->impl = tpe_queue_with_defaults(*choice->impl);
    tpe_config config = {.queue = choice->kind, .capacity = choice->capacity};
    MICRO_REQUIRE(self->impl.ops.create(&self->queue, &config) == 0);
    return self;
}

static void close_queue(void *fixture) {
    queue_fixture *self = fixture;
    MICRO_REQUIRE(self->impl.ops.size(self->queue) == 0);
    self->impl.ops.destroy(self->queue);
    g_free(self);
}

/* Each thread offers before it polls, so the queue is never full and no poll finds it empty. */
static void offer_and_poll(void *fixture, int64_t count) {
    const queue_fixture self = *(queue_fixture *)fixture;
    tpe_task offered = {.run = empty_task}, polled;
    while (count-- > 0) {
        MICRO_REQUIRE(self.impl.ops.offer(self.queue, &offered) == 0);
        MICRO_REQUIRE(self.impl.ops.poll(self.queue, &polled));
    }
}

/* Each thread plays a waiting worker and then a submitter. Its offer may go to another thread,
 * whose own offer then comes to it. Nobody sleeps, so this leaves out the cost of a wake-up. */
static void hand_off(void *fixture, int64_t count) {
    const queue_fixture self = *(queue_fixture *)fixture;
    tpe_task offered = {.run = empty_task};
    tpe_taker taker = {.thread = tpe_current_thread()};
    while (count-- > 0) {
        MICRO_REQUIRE(self.impl.enlist(self.queue, &taker));
        MICRO_REQUIRE(self.impl.ops.offer(self.queue, &offered) == 0);
        for (unsigned turns = 0; !tpe_signal_take(taker.thread, TPE_SIGNAL_HANDED);)
            tpe_relax(&turns);
    }
}

#define QUEUE(impl, kind, capacity) (&(const queue_choice){&(impl), TPE_QUEUE_##kind, capacity})

static const micro_subject storing_queues[] = {
    {"array", QUEUE(tpe_array_queue, ARRAY, CAPACITY)},
    {"array-lock-free", QUEUE(tpe_slot_array_queue, ARRAY, CAPACITY)},
    {"linked", QUEUE(tpe_linked_queue, LINKED, TPE_UNBOUNDED)},
    {"linked-lock-free", QUEUE(tpe_slot_linked_queue, LINKED, TPE_UNBOUNDED)},
    {"priority", QUEUE(tpe_priority_queue, PRIORITY, TPE_UNBOUNDED)},
    {"delay", QUEUE(tpe_delay_queue, DELAY, TPE_UNBOUNDED)},
    {"delay-fast", QUEUE(tpe_timer_queue, DELAY, TPE_UNBOUNDED)},
    {0},
};

static const micro_subject synchronous_queues[] = {
    {"synchronous", QUEUE(tpe_synchronous_queue, SYNCHRONOUS, 0)},
    {"synchronous-lock-free", QUEUE(tpe_handoff_queue, SYNCHRONOUS, 0)},
    {0},
};

#define ON_QUEUES .threaded = true, .pinned = true, .open = open_queue, .close = close_queue

MICRO_OPERATION(offer_poll, offer_and_poll, ON_QUEUES, .subjects = storing_queues);
MICRO_OPERATION(hand_off, hand_off, ON_QUEUES, .subjects = synchronous_queues);
