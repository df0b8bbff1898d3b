/* A real pool whose tasks hold their workers until they are told to end. Use it from one thread. */
#ifndef BENCH_EXPLAIN_STEPPER_H
#define BENCH_EXPLAIN_STEPPER_H

#include "bench/support/error.h"

#include <pthread.h>
#include <tpe.h>

typedef struct stepper {
    tpe_pool *pool;
    pthread_t controller; /* the thread that uses the stepper */
    GPtrArray *tasks;     /* of stepper_task, in order of submission */
    GPtrArray *live;      /* those of them that are still queued or running */
    pthread_mutex_t lock; /* guards each task's `phase`, `released`, `fails` and `worker` */
} stepper;

typedef enum {
    PHASE_WAITING,
    PHASE_RUNNING,
    PHASE_ENDED,
    PHASE_RAN_ON_CALLER,
    PHASE_DROPPED,
    PHASE_REJECTED,
} task_phase;

typedef struct stepper_task {
    const char *name; /* borrowed */
    int priority;
    bool stubborn; /* ignores interrupts */
    bool wants_future;
    tpe_future *future;

    stepper *owner;
    task_phase phase;
    bool released, fails;
    tpe_thread *worker;
    pthread_cond_t wake;
} stepper_task;

/* The keep-alive is the stepper's own: it runs out only in stepper_expire. */
stepper *stepper_open(tpe_config config, GError **error);
/* Stops the pool and ends every task. */
void stepper_close(stepper *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stepper, stepper_close)

/* Submits a copy of `wanted`, which is next in self->tasks. Returns what the pool does. */
int stepper_submit(stepper *self, stepper_task wanted);
bool stepper_remove(stepper_task *task);
/* A task that has not started yet will end as soon as it does. */
void stepper_release(stepper_task *task, bool fails);

/* Waits until nothing more can happen without a command. The tasks and `stats` then stand still,
 * and can be read without the lock. */
bool stepper_settle(stepper *self, tpe_stats *stats, GError **error);
/* Lets the keep-alive of every idle worker run out. */
bool stepper_expire(stepper *self, GError **error);

#endif
