/* The calling thread's part in a run: it keeps time, samples the pool, and waits for the drain. */
#ifndef WORKLOADS_DRIVER_WATCH_H
#define WORKLOADS_DRIVER_WATCH_H

#include "workloads/driver/run.h"

typedef struct {
    int64_t from_ns;    /* when measuring began */
    int64_t drained_ns; /* when the last task was seen to be finished */
    book_totals warmup; /* what a dispatch shape had booked by from_ns */
    int64_t process_cpu_ns;
    int64_t own_cpu_ns;
} watch_report;

/* Returns when the submitters are done and every task is finished, or the run is abandoned. */
watch_report watch_run(workload_timeline *timeline);

#endif
