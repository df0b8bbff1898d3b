#include "workloads/tasks/downstream.h"

void downstream_init(downstream *resource, unsigned slots) {
    pthread_mutex_init(&resource->lock, NULL);
    resource->free_slots = slots;
    STAILQ_INIT(&resource->waiters);
}

void downstream_destroy(downstream *resource) {
    pthread_mutex_destroy(&resource->lock);
}

bool downstream_take_or_queue(downstream *resource, downstream_waiter *self, task_waker waker) {
    pthread_mutex_lock(&resource->lock);
    bool taken = resource->free_slots > 0;
    if (taken) {
        resource->free_slots--;
    } else {
        waiter_init(&self->turn, waker);
        STAILQ_INSERT_TAIL(&resource->waiters, self, link);
    }
    pthread_mutex_unlock(&resource->lock);
    return taken;
}

void downstream_acquire(downstream *resource) {
    downstream_waiter self;
    if (downstream_take_or_queue(resource, &self, (task_waker){0}))
        return;
    while (sem_wait(&self.turn.released) != 0)
        continue;
    sem_destroy(&self.turn.released);
}

void downstream_release(downstream *resource) {
    pthread_mutex_lock(&resource->lock);
    downstream_waiter *first = STAILQ_FIRST(&resource->waiters);
    if (first)
        STAILQ_REMOVE_HEAD(&resource->waiters, link);
    else
        resource->free_slots++;
    pthread_mutex_unlock(&resource->lock);
    if (first)
        waiter_release(&first->turn);
}
