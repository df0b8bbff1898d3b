/* A task that waits for another to let it go on. */
#ifndef WORKLOADS_TASKS_WAITER_H
#define WORKLOADS_TASKS_WAITER_H

#include <semaphore.h>

/* How to rouse a task that does not block on the semaphore, but only tries it. */
typedef struct {
    void (*wake)(void *task);
    void *task;
} task_waker;

typedef struct {
    sem_t released;
    task_waker waker; /* zeroed for a task that blocks */
} task_waiter;

static inline void waiter_init(task_waiter *waiter, task_waker waker) {
    sem_init(&waiter->released, 0, 0);
    waiter->waker = waker;
}

/* The waiter may be gone as soon as it is posted, and so may the task that is woken. */
static inline void waiter_release(task_waiter *waiter) {
    task_waker waker = waiter->waker;
    sem_post(&waiter->released);
    if (waker.wake)
        waker.wake(waker.task);
}

#endif
