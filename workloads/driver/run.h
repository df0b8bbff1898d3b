/* The state of the one run in progress, shared by the driver and the shapes. It is global because
 * a task's only argument is its number: a pointer to more would cost an allocation per task. */
#ifndef WORKLOADS_DRIVER_RUN_H
#define WORKLOADS_DRIVER_RUN_H

#include "workloads/driver/hosted.h"
#include "workloads/driver/lanes.h"
#include "workloads/driver/pacer.h"

#include <pthread.h>

/* A producer, a client or a retrier. */
typedef struct {
    unsigned index;
    pthread_t thread;
    ledger *books;
    pacer pacing;
    /* The two that workers write have a cache line each, so that counting down a burst does not
     * disturb the thread that watches the gate. */
    alignas(128) atomic_uint burst_left;
    alignas(128) gate finished;
    attempt next; /* a client's, published by the gate */
    /* A retrier's: what has been posted to it, and when it will look, or 0 if it is awake. */
    _Atomic(long_ticket *) inbox;
    _Atomic int64_t wakes_ns;
} submitter;

/* A way of putting tasks into the pool. */
typedef struct {
    void (*submit_all)(submitter *self);
    void (*dispose)(void *arg);
    workload_task_fn empty_task; /* a dispatch shape's: ends a task whose work is done */
} load_shape;

typedef struct {
    /* Fixed before any submitter starts. */
    const workload_spec *spec;
    const load_shape *shape;
    workload_pool pools[WORKLOAD_MAX_POOLS]; /* a dispatch shape has only the first */
    unsigned pool_count;
    const workload_hosted *hosted; /* the pool's, if this load can use it */
    hosted_plan plan;
    task_body *body;
    timing_lanes *lanes;
    submitter *submitters;
    unsigned submitter_count; /* retriers included, which come last */
    bool one_class, long_tickets, may_deadlock;
    /* One class, short tickets and no incident. The timed path is compiled a second time for such
     * runs, with `plain` as a constant, so that they pay nothing for what they lack. */
    bool plain;
    bool bare_tasks; /* no payload and no priority: the number is all there is to submit */
    /* On the monotonic clock. */
    int64_t origin_ns;
    request_window window;
    int64_t round_ns; /* how long a client waits its turn; 0 unless the pool can starve one */

    atomic_bool over;      /* the window has ended */
    atomic_bool abandoned; /* the pool has stalled */
    _Atomic uint64_t skipped, skipped_by_callers;
} run_state;

extern run_state current_run;

static inline bool run_is_over(void) {
    return atomic_load_explicit(&current_run.over, memory_order_relaxed);
}

static inline bool run_is_cut(void) {
    return task_body_is_cut(current_run.body);
}

static inline size_t run_ticket_bytes(void) {
    return current_run.long_tickets ? sizeof(long_ticket) : sizeof(ticket);
}

void run_skip(task_payload *payload);

/* The body of a task of a dispatch shape. Once the run is over nothing is left to measure, and a
 * full queue of slow tasks would take minutes to work off. */
static inline int run_body(uint64_t number, task_payload *payload) {
    if (G_LIKELY(!run_is_over()))
        return task_body_run(current_run.body, number, payload);
    run_skip(payload);
    return 0;
}

/* The totals of the measured phase, with those of a hosted pool. */
book_totals run_totals(void);

/* With the warm-up too, and then with called tasks. */
book_totals run_arrival_totals(void);
book_totals run_all_totals(void);

#endif
