/* Those who wait for answers: they time out, retry and, if they are clients, think and ask again.
 */
#ifndef BENCH_MODEL_CALLERS_H
#define BENCH_MODEL_CALLERS_H

#include "bench/model/books.h"

/* A client, or one request that may time out or be retried. Other requests need none. */
typedef struct {
    model_event submit; /* first, so that the event leads to its caller */
    GList link;         /* among those with a deadline, or the spare */
    attempt current;
    model_task task;
    bool waiting;
} model_caller;

typedef struct {
    model_scheduler *scheduler;
    model_books *books;
    const workload_spec *spec;
    uint64_t open_requests; /* those that clients are thinking about too */

    model_event timer;
    GQueue deadlines; /* the earliest first */
    GQueue spare;
    GPtrArray *all;
    uint64_t refusals, most_refusals; /* see pool_spec.most_retries */
} caller_state;

/* Sets the clients thinking. */
void callers_begin(caller_state *self, model_scheduler *scheduler, model_books *books,
                   uint64_t most_refusals);
void callers_clear(caller_state *self);

/* Each gives an attempt that is to be submitted now: at an arrival, and at an EVENT_SUBMIT. */
model_task callers_arrive(caller_state *self, arrival first);
model_task callers_attempt(caller_state *self, model_caller *caller);

/* An attempt has ended in the pool, with an answer or without. */
void callers_hear(caller_state *self, const model_task *task, bool answered);

/* Called at EVENT_TIMEOUT. */
void callers_time_out(caller_state *self);

#endif
