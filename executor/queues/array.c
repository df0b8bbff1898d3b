/* A ring under one lock, after ArrayBlockingQueue. */
#include "executor/queues/lock.h"
#include "executor/queues/queue.h"

#include <stdlib.h>

typedef struct array_queue {
    pthread_mutex_t lock;
    size_t head, count, capacity, slots;
    bool closed;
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
        .lock = PTHREAD_MUTEX_INITIALIZER, .capacity = config->capacity, .slots = slots};
    *self = queue;
    return 0;
}

static int array_offer(void *self, const tpe_task *task) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->lock);
    bool fits = !queue->closed && queue->count < queue->capacity;
    if (fits)
        *nth(queue, queue->count++) = *task;
    pthread_mutex_unlock(&queue->lock);
    return fits ? 0 : TPE_EREJECTED;
}

static bool array_poll(void *self, tpe_task *task) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->lock);
    bool found = queue->count > 0;
    if (found) {
        *task = *nth(queue, 0);
        drop_front(queue, 1);
    }
    pthread_mutex_unlock(&queue->lock);
    return found;
}

static size_t array_size(void *self) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->lock);
    size_t count = queue->count;
    pthread_mutex_unlock(&queue->lock);
    return count;
}

static void array_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    (void)in_order;
    array_queue *queue = self;
    tpe_lock_queue(&queue->lock);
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
    pthread_mutex_unlock(&queue->lock);
}

static void array_close(void *self) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->lock);
    queue->closed = true;
    pthread_mutex_unlock(&queue->lock);
}

static int array_set_capacity(void *self, int64_t capacity) {
    array_queue *queue = self;
    tpe_lock_queue(&queue->lock);
    queue->capacity = capacity;
    pthread_mutex_unlock(&queue->lock);
    return 0;
}

const tpe_queue_impl tpe_array_queue = {
    .ops = {.create = array_create,
            .destroy = free,
            .offer = array_offer,
            .poll = array_poll,
            .size = array_size,
            .sift = array_sift,
            .close = array_close,
            .set_capacity = array_set_capacity},
};
