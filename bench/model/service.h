/* The modelled pools together: the rejection policies, calls between them, and deadlock. */
#ifndef BENCH_MODEL_SERVICE_H
#define BENCH_MODEL_SERVICE_H

#include "bench/model/callers.h"
#include "bench/model/pool.h"

typedef struct {
    const workload_spec *spec;
    model_scheduler *scheduler;
    model_books *books;
    caller_state *callers;
    unsigned pool_count;
    pool_state pools[WORKLOAD_MAX_POOLS];
    deadlock_watch watch;
    model_event patience_over;
} service_state;

/* `self` must be zeroed but for its first four members. `arrivals` is the stream that feeds it. */
void service_begin(service_state *self, const model_pool *pools, const arrival_stream *arrivals);
void service_clear(service_state *self);

/* Offers a task to its class's pool, and applies the rejection policy. If the submitter is to run
 * the task, returns the thread that stands for it meanwhile. */
model_thread *service_submit(service_state *self, model_task *task);

/* Submits the tasks of the thread's call step. True if the call is over already; otherwise the
 * thread will get an event. */
bool service_call(service_state *self, model_thread *thread);

/* Disposes of the task that a worker is about to begin, if it has waited too long. */
bool service_expire(service_state *self, model_thread *worker);

/* Books the thread's finished task, and lets whoever waited for it go on. */
void service_finish(service_state *self, model_thread *thread);

/* Stops the run if it finds one. Calls do this themselves, but a deadlock can also begin when the
 * last other task ends. Called at EVENT_STUCK too. */
void service_look_for_deadlock(service_state *self);

/* Once no more can be submitted: finds any deadlock, or else cuts short what is unfinished. */
void service_end(service_state *self);

#endif
