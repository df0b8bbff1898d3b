/* A real pool whose tasks hold their workers until they are told to end. Use it from one thread. */
#ifndef BENCH_EXPLAIN_STAGE_H
#define BENCH_EXPLAIN_STAGE_H

#include "bench/error.h"

#include <pthread.h>
#include <tpe.h>

typedef struct stage {
    tpe_pool *pool;
    pthread_t director;   /* the thread that uses the stage */
    GPtrArray *tasks;     /* of stage_task, in order of submission */
    GPtrArray *live;      /* those of them that are still queued or running */
    pthread_mutex_t lock; /* guards each task's `phase`, `released`, `fails` and `worker` */
} stage;

typedef enum {
    PHASE_WAITING,
    PHASE_RUNNING,
    PHASE_ENDED,
    PHASE_RAN_ON_CALLER,
    PHASE_DROPPED,
    PHASE_REJECTED,
} task_phase;

typedef struct stage_task {
    const char *name; /* borrowed */
    int priority;
    bool stubborn; /* ignores interrupts */
    bool wants_future;
    tpe_future *future;

    stage *owner;
    task_phase phase;
    bool released, fails;
    tpe_thread *worker;
    pthread_cond_t cue;
} stage_task;

/* The keep-alive is the stage's own: it runs out only in stage_expire. */
stage *stage_open(tpe_config config, GError **error);
/* Stops the pool and ends every task. */
void stage_close(stage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stage, stage_close)

/* Submits a copy of `wanted`, which is next in self->tasks. Returns what the pool does. */
int stage_submit(stage *self, stage_task wanted);
bool stage_remove(stage_task *task);
/* A task that has not started yet will end as soon as it does. */
void stage_release(stage_task *task, bool fails);

/* Waits until nothing more can happen without a command. The tasks and `stats` then stand still,
 * and can be read without the lock. */
bool stage_settle(stage *self, tpe_stats *stats, GError **error);
/* Lets the keep-alive of every idle worker run out. */
bool stage_expire(stage *self, GError **error);

#endif
