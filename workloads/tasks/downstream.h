/* A resource of a few slots, such as a database's connections, handed out first come first served.
 * A POSIX semaphore would let a running thread overtake the waiters, and so starve them. */
#ifndef WORKLOADS_TASKS_DOWNSTREAM_H
#define WORKLOADS_TASKS_DOWNSTREAM_H

#include <pthread.h>
#include <sys/queue.h>

typedef struct {
    pthread_mutex_t lock;
    unsigned free_slots; /* above 0 only while nobody waits */
    STAILQ_HEAD(, downstream_waiter) waiters;
} downstream;

void downstream_init(downstream *resource, unsigned slots);
void downstream_destroy(downstream *resource);
void downstream_acquire(downstream *resource);
void downstream_release(downstream *resource);

#endif
