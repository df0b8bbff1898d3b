/* Hands each task straight to a waiting worker, after SynchronousQueue: a locked list of takers. */
#include "executor/queues/queue.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct synchronous_queue {
    pthread_mutex_t lock;
    tpe_link takers; /* longest waiting first */
    bool fair;
} synchronous_queue;

static int synchronous_create(void **self, const tpe_config *config) {
    synchronous_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return TPE_ENOMEM;
    *queue = (synchronous_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .fair = config->fair};
    tpe_list_init(&queue->takers);
    *self = queue;
    return 0;
}

static int synchronous_offer(void *self, const tpe_task *task) {
    synchronous_queue *queue = self;
    pthread_mutex_lock(&queue->lock);
    tpe_link *chosen = queue->fair ? queue->takers.next : queue->takers.prev;
    bool found = !tpe_list_is_empty(&queue->takers);
    if (found)
        tpe_list_remove(chosen);
    pthread_mutex_unlock(&queue->lock);
    if (!found)
        return TPE_EREJECTED;
    tpe_taker_hand(TPE_ITEM(chosen, tpe_taker), task);
    return 0;
}

static bool synchronous_enlist(void *self, tpe_taker *taker) {
    synchronous_queue *queue = self;
    pthread_mutex_lock(&queue->lock);
    tpe_list_append(&queue->takers, &taker->link);
    pthread_mutex_unlock(&queue->lock);
    return true;
}

static bool synchronous_withdraw(void *self, tpe_taker *taker) {
    synchronous_queue *queue = self;
    pthread_mutex_lock(&queue->lock);
    bool still_listed = !tpe_list_is_empty(&taker->link);
    tpe_list_remove(&taker->link);
    pthread_mutex_unlock(&queue->lock);
    return still_listed;
}

const tpe_queue_impl tpe_synchronous_queue = {
    .kind = TPE_HANDOFF,
    .ops = {.create = synchronous_create, .destroy = free, .offer = synchronous_offer},
    .enlist = synchronous_enlist,
    .withdraw = synchronous_withdraw,
};
