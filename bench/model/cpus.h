/* The model's clock and its CPUs, which runnable threads share equally.
 *
 * `served_ns` is the CPU time that a thread would have had by now if it had always been runnable.
 * A thread's work is done at a fixed value of it, however many others come and go. */
#ifndef BENCH_MODEL_CPUS_H
#define BENCH_MODEL_CPUS_H

#include "bench/model/event_queue.h"

#include <stdbool.h>

typedef struct {
    double now_ns;
    size_t count;         /* 0 during a pause */
    event_queue runnable; /* by served_ns */
    double served_ns;
    double waited_ns; /* by runnable threads, for a CPU or for the quota */

    double quota_cpus;
    double allowance_ns; /* CPU time for each period of a quota; 0 without one */
    double left_ns;
    double period_end_ns;
    double throttled_ns;
} model_cpus;

model_cpus cpus_new(unsigned count, double quota_cpus);

/* cpus_advance under a quota. */
bool cpus_advance_on_quota(model_cpus *cpus, double to_ns);

static inline void cpus_compute(model_cpus *cpus, model_event *done, double work_ns) {
    if (cpus->runnable.count == 0)
        cpus->served_ns = 0; /* keeps its precision in a long run */
    event_queue_add(&cpus->runnable, done, EVENT_STEP_DONE, cpus->served_ns + work_ns);
}

static inline double cpus_next_done_ns(const model_cpus *cpus) {
    double work_ns = cpus->runnable.next_at - cpus->served_ns;
    if (cpus->runnable.count > cpus->count)
        work_ns =
            cpus->count ? work_ns * ((double)cpus->runnable.count / (double)cpus->count) : INFINITY;
    return cpus->now_ns + work_ns;
}

static inline void cpus_serve(model_cpus *cpus, double to_ns) {
    double passed_ns = to_ns - cpus->now_ns;
    if (cpus->runnable.count > cpus->count) {
        cpus->waited_ns +=
            cpus->count ? passed_ns * (double)(cpus->runnable.count - cpus->count) : 0;
        passed_ns *= (double)cpus->count / (double)cpus->runnable.count;
    }
    cpus->served_ns += passed_ns;
    cpus->now_ns = to_ns;
}

/* Moves the clock forward. False if the quota ran out first: the whole process then stood still,
 * and the clock is at the start of the next period, which may be before `to_ns` or after. */
static inline bool cpus_advance(model_cpus *cpus, double to_ns) {
    if (cpus->allowance_ns > 0)
        return cpus_advance_on_quota(cpus, to_ns);
    cpus_serve(cpus, to_ns);
    return true;
}

#endif
