/* A resource of a few slots, such as a database's connections, handed out first come first served.
 * A POSIX semaphore would let a running thread overtake the waiters, and so starve them. */
#ifndef WORKLOADS_TASKS_DOWNSTREAM_H
#define WORKLOADS_TASKS_DOWNSTREAM_H

#include "workloads/tasks/waiter.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct downstream_waiter {
    task_waiter turn;
    STAILQ_ENTRY(downstream_waiter) link;
} downstream_waiter;

typedef struct {
    pthread_mutex_t lock;
    unsigned free_slots; /* above 0 only while nobody waits */
    STAILQ_HEAD(, downstream_waiter) waiters;
} downstream;

void downstream_init(downstream *resource, unsigned slots);
void downstream_destroy(downstream *resource);
void downstream_acquire(downstream *resource);
void downstream_release(downstream *resource);

/* Takes a free slot, or returns false: then `self` is released once it has been given one. */
bool downstream_take_or_queue(downstream *resource, downstream_waiter *self, task_waker waker);

#endif
