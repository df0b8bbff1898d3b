#include "workloads/tasks/downstream.h"

#include <semaphore.h>

struct downstream_waiter {
    sem_t granted;
    STAILQ_ENTRY(downstream_waiter) link;
};

void downstream_init(downstream *resource, unsigned slots) {
    pthread_mutex_init(&resource->lock, NULL);
    resource->free_slots = slots;
    STAILQ_INIT(&resource->waiters);
}

void downstream_destroy(downstream *resource) {
    pthread_mutex_destroy(&resource->lock);
}

void downstream_acquire(downstream *resource) {
    pthread_mutex_lock(&resource->lock);
    if (resource->free_slots > 0) {
        resource->free_slots--;
        pthread_mutex_unlock(&resource->lock);
        return;
    }
    struct downstream_waiter self;
    sem_init(&self.granted, 0, 0);
    STAILQ_INSERT_TAIL(&resource->waiters, &self, link);
    pthread_mutex_unlock(&resource->lock);
    while (sem_wait(&self.granted) != 0)
        continue;
    sem_destroy(&self.granted);
}

void downstream_release(downstream *resource) {
    pthread_mutex_lock(&resource->lock);
    struct downstream_waiter *first = STAILQ_FIRST(&resource->waiters);
    if (first)
        STAILQ_REMOVE_HEAD(&resource->waiters, link);
    else
        resource->free_slots++;
    pthread_mutex_unlock(&resource->lock);
    if (first)
        sem_post(&first->granted);
}
