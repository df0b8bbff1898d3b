/* The calling thread's part in a run: it keeps time, samples the pool, and waits for the drain. */
#ifndef WORKLOADS_DRIVER_WATCH_H
#define WORKLOADS_DRIVER_WATCH_H

#include "workloads/driver/stuck.h"

typedef struct {
    int64_t from_ns;    /* when measuring began */
    int64_t drained_ns; /* when the last task was seen to be finished */
    /* For a dispatch shape: what it had booked by from_ns, and completed in the window since. */
    book_totals warmup;
    uint64_t in_window;
    int64_t window_ns;

    int64_t cpu_ns;     /* of the other threads, since from_ns */
    double done_before; /* the tasks whose CPU time that leaves out */

    size_t longest_queues[WORKLOAD_MAX_POOLS]; /* that were seen */
    stuck_pools stuck;
} watch_report;

/* Returns when the submitters are done and every task is finished, or the run is abandoned. */
watch_report watch_run(workload_timeline *timeline, void (*progress)(void));

#endif
