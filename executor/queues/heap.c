/* The priority queue and the delay queue: one binary heap under one lock, ordered by priority,
 * comparator or deadline, and then by submission. A future knows its place, so it can be removed in
 * O(log n). */
#include "executor/queues/lock.h"
#include "executor/queues/queue.h"
#include "executor/tasks/future.h"
#include "executor/threads/clock.h"

#include <stdlib.h>

enum { FEWEST_SLOTS = 64 };

typedef struct entry {
    tpe_task task;
    uint64_t serial;
} entry;

typedef struct heap {
    tpe_bound bound;
    entry *entries;
    size_t count, slots;
    uint64_t next_serial;
    bool by_deadline;
    tpe_compare_fn compare;
    void *context;
} heap;

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int order(const void *left, const void *right, void *self) {
    const heap *queue = self;
    const entry *a = left, *b = right;
    int result;
    if (queue->by_deadline)
        result = ORDER(a->task.due_ns, b->task.due_ns);
    else if (queue->compare)
        result = queue->compare(tpe_task_arg(&a->task), tpe_task_arg(&b->task), queue->context);
    else
        result = ORDER(a->task.priority, b->task.priority);
    return result ? result : ORDER(a->serial, b->serial);
}

static inline void place(heap *queue, size_t index, const entry *placed) {
    queue->entries[index] = *placed;
    tpe_future *future = tpe_future_of(&placed->task);
    if (future)
        atomic_store_explicit(&future->heap_index, index, memory_order_relaxed);
}

static inline void rise(heap *queue, size_t hole, entry moving) {
    while (hole > 0 && order(&moving, &queue->entries[(hole - 1) / 2], queue) < 0) {
        place(queue, hole, &queue->entries[(hole - 1) / 2]);
        hole = (hole - 1) / 2;
    }
    place(queue, hole, &moving);
}

static inline void sink(heap *queue, size_t hole, entry moving) {
    for (size_t child = 2 * hole + 1; child < queue->count; child = 2 * hole + 1) {
        const entry *least = &queue->entries[child];
        if (child + 1 < queue->count && order(least + 1, least, queue) < 0)
            least++;
        if (order(&moving, least, queue) < 0)
            break;
        place(queue, hole, least);
        hole = least - queue->entries;
    }
    place(queue, hole, &moving);
}

static bool resize(heap *queue, size_t slots) {
    entry *entries = realloc(queue->entries, slots * sizeof *entries);
    if (entries) {
        queue->entries = entries;
        queue->slots = slots;
    }
    return entries != NULL;
}

/* Gives memory back after a spike. Failing to does no harm. */
static void shrink(heap *queue) {
    size_t slots = queue->slots;
    while (slots > FEWEST_SLOTS && queue->count < slots / 4)
        slots /= 2;
    if (slots < queue->slots)
        resize(queue, slots);
}

static void remove_at(heap *queue, size_t index) {
    entry last = queue->entries[--queue->count];
    if (index > 0 && index < queue->count &&
        order(&last, &queue->entries[(index - 1) / 2], queue) < 0)
        rise(queue, index, last);
    else if (index < queue->count)
        sink(queue, index, last);
    shrink(queue);
}

static int heap_create(void **self, const tpe_config *config) {
    heap *queue = malloc(sizeof *queue);
    if (!queue)
        return TPE_ENOMEM;
    *queue = (heap){.bound = {.lock = PTHREAD_MUTEX_INITIALIZER, .capacity = config->capacity},
                    .by_deadline = config->queue == TPE_QUEUE_DELAY,
                    .compare = config->compare,
                    .context = config->context};
    *self = queue;
    return 0;
}

static void heap_destroy(void *self) {
    heap *queue = self;
    free(queue->entries);
    free(queue);
}

static int insert(heap *queue, const tpe_task *task, bool even_if_closed) {
    int error = 0;
    tpe_lock_queue(&queue->bound.lock);
    if (queue->count >= queue->bound.capacity || (queue->bound.closed && !even_if_closed))
        error = TPE_EREJECTED;
    else if (queue->count == queue->slots &&
             !resize(queue, queue->slots ? 2 * queue->slots : FEWEST_SLOTS))
        error = TPE_ENOMEM;
    else
        rise(queue, queue->count++, (entry){*task, queue->next_serial++});
    pthread_mutex_unlock(&queue->bound.lock);
    return error;
}

static int heap_offer(void *self, const tpe_task *task) {
    return insert(self, task, false);
}

static int heap_offer_again(void *self, const tpe_task *task) {
    return insert(self, task, true);
}

static bool poll_head(heap *queue, tpe_task *task, bool only_if_due) {
    tpe_lock_queue(&queue->bound.lock);
    bool found = queue->count > 0 && (!only_if_due || tpe_has_passed(queue->entries->task.due_ns));
    if (found) {
        *task = queue->entries->task;
        remove_at(queue, 0);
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
    heap *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    int64_t due = queue->count > 0 ? queue->entries->task.due_ns : TPE_FOREVER;
    pthread_mutex_unlock(&queue->bound.lock);
    return due;
}

static size_t heap_size(void *self) {
    heap *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    size_t count = queue->count;
    pthread_mutex_unlock(&queue->bound.lock);
    return count;
}

/* Goes on from an entry that the sieve has taken, and then makes a heap of what is left. */
static void sift_rest(heap *queue, size_t taken, tpe_sieve_fn sieve, void *context) {
    size_t before = queue->count;
    int verdict = TPE_SIFT_KEEP;
    queue->count = taken;
    for (size_t i = taken + 1; i < before; i++) {
        verdict = verdict & TPE_SIFT_STOP ? TPE_SIFT_STOP : sieve(&queue->entries[i].task, context);
        if (!(verdict & TPE_SIFT_TAKE))
            place(queue, queue->count++, &queue->entries[i]);
    }
    for (size_t i = queue->count / 2; i-- > 0;)
        sink(queue, i, queue->entries[i]);
    shrink(queue);
}

/* A sorted array is a heap too. */
static void sort(heap *queue) {
    if (queue->count > 0)
        qsort_r(queue->entries, queue->count, sizeof(entry), order, queue);
    for (size_t i = 0; i < queue->count; i++)
        place(queue, i, &queue->entries[i]);
}

static void heap_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    heap *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    if (in_order)
        sort(queue);
    size_t seen = 0;
    int verdict = TPE_SIFT_KEEP;
    while (verdict == TPE_SIFT_KEEP && seen < queue->count)
        verdict = sieve(&queue->entries[seen++].task, context);
    if (verdict == (TPE_SIFT_TAKE | TPE_SIFT_STOP))
        remove_at(queue, seen - 1);
    else if (verdict == TPE_SIFT_TAKE)
        sift_rest(queue, seen - 1, sieve, context);
    pthread_mutex_unlock(&queue->bound.lock);
}

static bool heap_remove_future(void *self, tpe_future *future) {
    heap *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    size_t index = atomic_load_explicit(&future->heap_index, memory_order_relaxed);
    bool found = index < queue->count && tpe_future_of(&queue->entries[index].task) == future;
    if (found)
        remove_at(queue, index);
    pthread_mutex_unlock(&queue->bound.lock);
    return found;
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
};
