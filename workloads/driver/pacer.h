/* Sleeps until tasks are due, and keeps account of how late it was and what the sleeping cost. */
#ifndef WORKLOADS_DRIVER_PACER_H
#define WORKLOADS_DRIVER_PACER_H

#include "workloads/clock.h"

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

void pacer_sleep(pacer *self, int64_t due_ns, bool measured);

/* Returns how long after due_ns it is, at least 0. It never spins: on a small machine that would
 * take a CPU from the pool under test. */
static inline int64_t pacer_await(pacer *self, int64_t due_ns, bool measured) {
    enum { VERY_LATE_NS = 1000000 };
    int64_t now_ns = clock_now_ns();
    if (now_ns < due_ns) {
        pacer_sleep(self, due_ns, measured);
        now_ns = clock_now_ns();
    }
    int64_t late_ns = now_ns - due_ns;
    if (measured) {
        if (self->tasks++ == 0)
            self->first_due_ns = due_ns;
        self->late_total_ns += (double)late_ns;
        self->very_late_tasks += late_ns > VERY_LATE_NS;
    }
    return late_ns;
}

/* An estimate of the CPU time spent going to sleep and waking. */
int64_t pacer_cpu_ns(const pacer *self);

#endif
