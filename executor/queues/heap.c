/* The priority queue and the delay queue: one binary heap under one lock. */
#include "executor/queues/binary_heap.h"
#include "executor/queues/lock.h"
#include "executor/queues/queue.h"
#include "executor/threads/clock.h"

#include <stdlib.h>

enum { SLOTS_KEPT = 64 };

typedef struct heap_queue {
    tpe_bound bound;
    tpe_heap heap;
    uint64_t next_serial;
} heap_queue;

static void remove_at(tpe_heap *heap, size_t index) {
    tpe_heap_remove_at(heap, index);
    tpe_heap_shrink(heap, heap->count, SLOTS_KEPT);
}

static int heap_create(void **self, const tpe_config *config) {
    heap_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return TPE_ENOMEM;
    *queue =
        (heap_queue){.bound = {.lock = PTHREAD_MUTEX_INITIALIZER, .capacity = config->capacity},
                     .heap = {.by_deadline = config->queue == TPE_QUEUE_DELAY,
                              .compare = config->compare,
                              .context = config->context}};
    *self = queue;
    return 0;
}

static void heap_destroy(void *self) {
    heap_queue *queue = self;
    free(queue->heap.entries);
    free(queue);
}

static int insert(heap_queue *queue, const tpe_task *task, bool even_if_closed) {
    tpe_heap *heap = &queue->heap;
    int error = 0;
    tpe_lock_queue(&queue->bound.lock);
    if (heap->count >= queue->bound.capacity || (queue->bound.closed && !even_if_closed))
        error = TPE_EREJECTED;
    else if (heap->count == heap->slots && !tpe_heap_grow(heap))
        error = TPE_ENOMEM;
    else
        tpe_heap_push(heap, (tpe_heap_entry){*task, queue->next_serial++});
    pthread_mutex_unlock(&queue->bound.lock);
    return error;
}

static int heap_offer(void *self, const tpe_task *task) {
    return insert(self, task, false);
}

static int heap_offer_again(void *self, const tpe_task *task) {
    return insert(self, task, true);
}

static bool poll_head(heap_queue *queue, tpe_task *task, bool only_if_due) {
    tpe_heap *heap = &queue->heap;
    tpe_lock_queue(&queue->bound.lock);
    bool found = heap->count > 0 && (!only_if_due || tpe_has_passed(heap->entries->task.due_ns));
    if (found) {
        *task = heap->entries->task;
        remove_at(heap, 0);
    }
    pthread_mutex_unlock(&queue->bound.lock);
    return found;
}

static bool heap_poll(void *self, tpe_task *task) {
    return poll_head(self, task, false);
}

static bool heap_poll_due(void *self, tpe_task *task) {
    return poll_head(self, task, true);
}

static int64_t heap_next_due(void *self) {
    heap_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    int64_t due = queue->heap.count > 0 ? queue->heap.entries->task.due_ns : TPE_FOREVER;
    pthread_mutex_unlock(&queue->bound.lock);
    return due;
}

static size_t heap_size(void *self) {
    heap_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    size_t count = queue->heap.count;
    pthread_mutex_unlock(&queue->bound.lock);
    return count;
}

static void heap_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    heap_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    tpe_heap_sift(&queue->heap, in_order, sieve, context);
    tpe_heap_shrink(&queue->heap, queue->heap.count, SLOTS_KEPT);
    pthread_mutex_unlock(&queue->bound.lock);
}

static bool remove_leaving(heap_queue *queue, const tpe_future *future, size_t least_left) {
    tpe_heap *heap = &queue->heap;
    tpe_lock_queue(&queue->bound.lock);
    size_t index = tpe_heap_find(heap, heap->count, future);
    bool found = index < heap->count && heap->count > least_left;
    if (found)
        remove_at(heap, index);
    pthread_mutex_unlock(&queue->bound.lock);
    return found;
}

static bool heap_remove_future(void *self, tpe_future *future) {
    return remove_leaving(self, future, 0);
}

static bool heap_remove_unless_last(void *self, tpe_future *future) {
    return remove_leaving(self, future, 1);
}

const tpe_queue_impl tpe_priority_queue = {
    .kind = TPE_SORTED,
    .ops = {.create = heap_create,
            .destroy = heap_destroy,
            .offer = heap_offer,
            .poll = heap_poll,
            .size = heap_size,
            .sift = heap_sift,
            .close = tpe_bound_close,
            .set_capacity = tpe_bound_set_capacity},
    .remove_future = heap_remove_future,
};

const tpe_queue_impl tpe_delay_queue = {
    .kind = TPE_TIMERS,
    .ops = {.create = heap_create,
            .destroy = heap_destroy,
            .offer = heap_offer,
            .poll = heap_poll_due,
            .size = heap_size,
            .sift = heap_sift,
            .close = tpe_bound_close},
    .next_due = heap_next_due,
    .poll_early = heap_poll,
    .offer_again = heap_offer_again,
    .remove_future = heap_remove_future,
    .remove_unless_last = heap_remove_unless_last,
};
