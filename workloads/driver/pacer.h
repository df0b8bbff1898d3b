/* Sleeps until tasks are due, and keeps account of how late it was and what the sleeping cost. */
#ifndef WORKLOADS_DRIVER_PACER_H
#define WORKLOADS_DRIVER_PACER_H

#include <stdbool.h>
#include <stdint.h>

/* Belongs to one thread, and starts zeroed. Counts measured tasks only. */
typedef struct {
    uint64_t tasks;
    int64_t first_due_ns;
    double late_total_ns;
    uint64_t very_late_tasks; /* by more than a millisecond */

    uint64_t sleeps;
    uint64_t sampled_sleeps;
    int64_t sampled_cpu_ns;
    int64_t sampled_clock_cpu_ns;
} pacer;

/* Returns how long after due_ns it is, at least 0. */
int64_t pacer_await(pacer *self, int64_t due_ns, bool measured);

/* An estimate of the CPU time spent going to sleep and waking. */
int64_t pacer_cpu_ns(const pacer *self);

#endif
