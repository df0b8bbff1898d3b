/* A list with a lock for each end, after LinkedBlockingQueue. The first node holds no task, so the
 * ends never meet on one; `count` carries a new node from the put lock to the take lock. */
#include "executor/memory.h"
#include "executor/queues/lock.h"
#include "executor/queues/queue.h"

/* Spent nodes go back to the put side in batches. malloc is slow at exactly this pattern, in which
 * one thread allocates and another frees. */
enum { NODES_PER_BATCH = 32, MOST_RETURNED_NODES = 1024 };

typedef struct node {
    struct node *next;
    tpe_task task;
} node;

typedef struct linked_queue {
    alignas(TPE_APART) tpe_bound bound; /* its lock is the put lock */
    node *last;
    node *stock;

    alignas(TPE_APART) pthread_mutex_t take_lock;
    node *first;
    node *batch, *batch_end;
    int batch_length, returned_length;

    alignas(TPE_APART) _Atomic int64_t count;

    alignas(TPE_APART) _Atomic(node *) returned; /* the take side adds; the put side takes all */
} linked_queue;

static int linked_create(void **self, const tpe_config *config) {
    linked_queue *queue = tpe_alloc_apart(sizeof *queue);
    node *first = calloc(1, sizeof *first);
    if (!queue || !first) {
        free(queue);
        free(first);
        return TPE_ENOMEM;
    }
    pthread_mutex_init(&queue->bound.lock, NULL);
    pthread_mutex_init(&queue->take_lock, NULL);
    queue->first = queue->last = first;
    queue->bound.capacity = config->capacity;
    *self = queue;
    return 0;
}

static void free_nodes(node *chain) {
    for (node *next; chain; chain = next) {
        next = chain->next;
        free(chain);
    }
}

/* Put lock. NULL if out of memory. */
static node *fresh_node(linked_queue *queue) {
    if (!queue->stock && atomic_load(&queue->returned))
        queue->stock = atomic_exchange(&queue->returned, NULL);
    node *fresh = queue->stock;
    if (!fresh)
        return malloc(sizeof *fresh);
    queue->stock = fresh->next;
    return fresh;
}

/* Take lock. Returns any nodes that are not wanted. */
static node *recycle(linked_queue *queue, node *spent) {
    spent->next = queue->batch;
    queue->batch = spent;
    if (queue->batch_length++ == 0)
        queue->batch_end = spent;
    if (queue->batch_length < NODES_PER_BATCH)
        return NULL;

    queue->batch = NULL;
    queue->batch_length = 0;
    node *earlier = atomic_load(&queue->returned);
    if (earlier && queue->returned_length >= MOST_RETURNED_NODES)
        return spent;
    do {
        queue->batch_end->next = earlier;
    } while (!atomic_compare_exchange_weak(&queue->returned, &earlier, spent));
    queue->returned_length = (earlier ? queue->returned_length : 0) + NODES_PER_BATCH;
    return NULL;
}

static void linked_destroy(void *self) {
    linked_queue *queue = self;
    free_nodes(queue->stock);
    free_nodes(queue->batch);
    free_nodes(atomic_load(&queue->returned));
    free(queue->first);
    free(queue);
}

/* Returns how many were added, which is fewer than *fitting if out of memory. */
TPE_HOT size_t append(linked_queue *queue, const tpe_task *tasks, size_t count, size_t *fitting) {
    tpe_lock_queue(&queue->bound.lock);
    *fitting = tpe_bound_room(&queue->bound, atomic_load(&queue->count), count);
    size_t added = 0;
    for (node *fresh; added < *fitting && (fresh = fresh_node(queue)); added++) {
        fresh->next = NULL;
        fresh->task = tasks[added];
        queue->last->next = fresh;
        queue->last = fresh;
    }
    if (added > 0)
        atomic_fetch_add(&queue->count, (int64_t)added);
    pthread_mutex_unlock(&queue->bound.lock);
    return added;
}

static int linked_offer(void *self, const tpe_task *task) {
    size_t fitting;
    return append(self, task, 1, &fitting) ? 0 : fitting ? TPE_ENOMEM : TPE_EREJECTED;
}

static size_t linked_offer_many(void *self, const tpe_task *tasks, size_t count) {
    size_t fitting;
    return append(self, tasks, count, &fitting);
}

static bool linked_poll(void *self, tpe_task *task) {
    linked_queue *queue = self;
    node *unwanted = NULL;
    tpe_lock_queue(&queue->take_lock);
    bool found = atomic_load(&queue->count) > 0;
    if (found) {
        node *spent = queue->first;
        queue->first = spent->next;
        *task = queue->first->task;
        atomic_fetch_sub(&queue->count, 1);
        unwanted = recycle(queue, spent);
    }
    pthread_mutex_unlock(&queue->take_lock);
    free_nodes(unwanted);
    return found;
}

static size_t linked_size(void *self) {
    linked_queue *queue = self;
    return atomic_load(&queue->count);
}

static void linked_sift(void *self, bool in_order, tpe_sieve_fn sieve, void *context) {
    (void)in_order;
    linked_queue *queue = self;
    tpe_lock_queue(&queue->bound.lock);
    tpe_lock_queue(&queue->take_lock);
    node *before = queue->first;
    int64_t taken = 0;
    for (int verdict = 0; before->next && !(verdict & TPE_SIFT_STOP);) {
        node *shown = before->next;
        verdict = sieve(&shown->task, context);
        if (verdict & TPE_SIFT_TAKE) {
            before->next = shown->next;
            free(shown);
            taken++;
        } else {
            before = shown;
        }
    }
    if (!before->next)
        queue->last = before;
    atomic_fetch_sub(&queue->count, taken);
    pthread_mutex_unlock(&queue->take_lock);
    pthread_mutex_unlock(&queue->bound.lock);
}

const tpe_queue_impl tpe_linked_queue = {
    .ops = {.create = linked_create,
            .destroy = linked_destroy,
            .offer = linked_offer,
            .poll = linked_poll,
            .size = linked_size,
            .sift = linked_sift,
            .close = tpe_bound_close,
            .set_capacity = tpe_bound_set_capacity},
    .offer_many = linked_offer_many,
};
