/* A whole queue for tpe_config.queue_type: first in, first out, under one lock. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <tpe.h>

struct entry {
    tpe_task task;
    TAILQ_ENTRY(entry) link;
};

typedef struct fifo {
    pthread_mutex_t lock;
    TAILQ_HEAD(, entry) entries;
    int64_t length, capacity;
    bool closed;
} fifo;

static int fifo_create(void **queue, const tpe_config *config) {
    if (config->capacity < 1)
        return TPE_EINVAL;
    fifo *self = malloc(sizeof *self);
    if (!self)
        return TPE_ENOMEM;
    *self = (fifo){.lock = PTHREAD_MUTEX_INITIALIZER, .capacity = config->capacity};
    TAILQ_INIT(&self->entries);
    *queue = self;
    return 0;
}

static int fifo_offer(void *queue, const tpe_task *task) {
    fifo *self = queue;
    pthread_mutex_lock(&self->lock);
    bool full = self->closed || self->length >= self->capacity;
    struct entry *entry = full ? NULL : malloc(sizeof *entry);
    int result = entry ? 0 : full ? TPE_EREJECTED : TPE_ENOMEM;
    if (entry) {
        entry->task = *task;
        TAILQ_INSERT_TAIL(&self->entries, entry, link);
        self->length++;
    }
    pthread_mutex_unlock(&self->lock);
    return result;
}

static void fifo_sift(void *queue, bool in_order, tpe_sieve_fn sieve, void *context) {
    (void)in_order;
    fifo *self = queue;
    pthread_mutex_lock(&self->lock);
    for (struct entry *entry = TAILQ_FIRST(&self->entries), *next; entry; entry = next) {
        int verdict = sieve(&entry->task, context);
        next = verdict & TPE_SIFT_STOP ? NULL : TAILQ_NEXT(entry, link);
        if (verdict & TPE_SIFT_TAKE) {
            TAILQ_REMOVE(&self->entries, entry, link);
            self->length--;
            free(entry);
        }
    }
    pthread_mutex_unlock(&self->lock);
}

static int take_first(const tpe_task *task, void *taken) {
    *(tpe_task *)taken = *task;
    return TPE_SIFT_TAKE | TPE_SIFT_STOP;
}

static bool fifo_poll(void *queue, tpe_task *task) {
    tpe_task first = {0};
    fifo_sift(queue, true, take_first, &first);
    if (first.run)
        *task = first;
    return first.run != NULL;
}

static size_t fifo_size(void *queue) {
    fifo *self = queue;
    pthread_mutex_lock(&self->lock);
    size_t length = (size_t)self->length;
    pthread_mutex_unlock(&self->lock);
    return length;
}

static int fifo_set_capacity(void *queue, int64_t capacity) {
    fifo *self = queue;
    pthread_mutex_lock(&self->lock);
    self->capacity = capacity;
    pthread_mutex_unlock(&self->lock);
    return 0;
}

static void fifo_close(void *queue) {
    fifo *self = queue;
    pthread_mutex_lock(&self->lock);
    self->closed = true;
    pthread_mutex_unlock(&self->lock);
}

const tpe_queue_type list_queue = {
    .create = fifo_create,
    .destroy = free,
    .offer = fifo_offer,
    .poll = fifo_poll,
    .size = fifo_size,
    .sift = fifo_sift,
    .close = fifo_close,
    .set_capacity = fifo_set_capacity,
};
