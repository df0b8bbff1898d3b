/* A ring under one lock, after ArrayBlockingQueue. */
#include "executor/queues/lock.h"
#include "executor/queues/queue.h"

#include <stdlib.h>

typedef struct array_queue {
    tpe_bound bound;
    size_t head, count, slots;
    tpe_task ring[];
} array_queue;

static tpe_task *nth(array_queue *queue, size_t n) {
    size_t index = queue->head + n;
    return &queue->ring[index < queue->slots ? index : index - queue->slots];
}

static void drop_front(array_queue *queue, size_t count) {
    queue->head = nth(queue, count) - queue->ring;
    queue->count -= count;
}

static int array_create(void **self, const tpe_config *config) {
    uint64_t slots = tpe_array_ceiling(config);
    if (slots > (PTRDIFF_MAX - sizeof(array_queue)) / sizeof(tpe_task))
        return TPE_ENOMEM;
    array_queue *queue = malloc(sizeof *queue + slots * sizeof(tpe_task));
    if (!queue)
        return TPE_ENOMEM;
    *queue = (array_queue){
        .bound = {.lock = PTHREAD_MUTEX_INITIALIZER, .capacity = config->capacity}, .slots = slots};
    *self = queue;
    return 0;
}

TPE_HOT size_t array_offer_many(void *self, const tpe_task *tasks, size_t count) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    count = tpe_bound_room(&queue->bound, queue->count, count);
    for (size_t i = 0; i < count; i++)
        *nth(queue, queue->count++) = tasks[i];
    pthread_mutex_unlock(&queue->bound.lock);
    return count;
}

static int array_offer(void *self, const tpe_task *task) {
    return array_offer_many(self, task, 1) ? 0 : TPE_EREJECTED;
}

static bool array_poll(void *self, tpe_task *task) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    bool found = queue->count > 0;
    if (found) {
        *task = *nth(queue, 0);
        drop_front(queue, 1);
    }
    pthread_mutex_unlock(&queue->bound.lock);
    return found;
}

static size_t array_size(void *self) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    size_t count = queue->count;
    pthread_mutex_unlock(&queue->bound.lock);
    return count;
}

static void array_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    (void)in_order;
    array_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    size_t seen = 0;
    for (int verdict = 0; seen < queue->count && !(verdict & TPE_SIFT_STOP); seen++) {
        verdict = sieve(nth(queue, seen), context);
        if (verdict & TPE_SIFT_TAKE)
            nth(queue, seen)->run = NULL;
    }
    /* Survivors move back, toward the unseen, so the cost is that of the part seen. */
    size_t front = seen;
    while (seen-- > 0)
        if (nth(queue, seen)->run)
            *nth(queue, --front) = *nth(queue, seen);
    drop_front(queue, front);
    pthread_mutex_unlock(&queue->bound.lock);
}

const tpe_queue_impl tpe_array_queue = {
    .ops = {.create = array_create,
            .destroy = free,
            .offer = array_offer,
            .poll = array_poll,
            .size = array_size,
            .sift = array_sift,
            .close = tpe_bound_close,
            .set_capacity = tpe_bound_set_capacity},
    .offer_many = array_offer_many,
};
