/* The modelled pool: admission, by the engine's own rule, and the workers' lives. */
#ifndef BENCH_MODEL_POOL_H
#define BENCH_MODEL_POOL_H

#include "bench/model/backlog.h"
#include "bench/model/books.h"
#include "bench/model/sizer.h"

typedef struct pool_state {
    model_event resize; /* first, so that the event leads to its pool */
    model_scheduler *scheduler;
    const model_books *books;
    model_pool config; /* with the sizes in force, and the resizes still to come */
    model_backlog backlog;
    unsigned workers;
    unsigned waking;
    GQueue idle;    /* the longest idle first */
    unsigned limit; /* on the workers that are not idle, if the pool sizes itself; else UINT_MAX */
    model_sizer sizer;

    unsigned largest;
    uint64_t threads_started;
    uint64_t largest_queue; /* since the warm-up */
    unsigned calling;       /* workers that wait in a call */
    unsigned calling_on[WORKLOAD_MAX_POOLS];
    uint64_t calls_ended;
} pool_state;

/* `self` must be zeroed but for the scheduler, books, config and backlog. */
void pool_begin(pool_state *self);

/* False if the task is for the rejection policy. */
bool pool_admit(pool_state *self, const model_task *task);

/* Gives a free worker the next task and EVENT_BEGIN. False if it goes idle or ends instead. */
bool pool_next_task(pool_state *self, model_thread *worker);

/* Ends the workers whose keep-alive has run out. Their going matters only to whoever next counts
 * the workers, so it needs no event of its own. */
void pool_retire_idle(pool_state *self);

/* Called at its sizer's EVENT_SAMPLE. */
void pool_move_limit(pool_state *self);

/* Called at its EVENT_RESIZE. */
void pool_resize(pool_state *self);

#endif
