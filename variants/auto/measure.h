/* How long tasks take with so many running at once, and how sure that figure is. */
#ifndef TPE_MEASURE_H
#define TPE_MEASURE_H

#include "executor/sample.h"

/* Sums over a run of samples. Starts zeroed. */
typedef struct tpe_window {
    double samples, ns, held_back_ns;
    double busy_ns, busy_squared_ns; /* the integrals of the busy workers, and of their square */
    double runnable_ns, cpu_ns;
    double inspected, runnable;
    double unserved, completed, task_ns, task_ns_squared;
} tpe_window;

typedef struct tpe_measure {
    double threads; /* in tasks, as a task finds them; neither figure counts waiting for a CPU */
    double task_ns; /* 0: nothing is known */
    double task_ns_by_rate; /* the same, from the count of completions alone */
    double variance;        /* of task_ns, relative to its square */
    double held_back;       /* the share of the time */
    double demand;          /* tasks offered for each one completed */
    double cpus;            /* in use */
    bool fills_cpus;
    bool is_level; /* the threads in tasks vary far less than random arrivals would make them */
} tpe_measure;

void tpe_window_add(tpe_window *window, const tpe_sample *sample);

/* Needs a window in which workers were seen busy. Tasks that may have queued for a resource are
 * less exact than they look, since each one's time is made of the same few others'. */
tpe_measure tpe_measure_of(const tpe_window *window, const tpe_sample *latest,
                           bool may_have_queued);

/* One measure from two of the same thing. */
tpe_measure tpe_measure_pooled(tpe_measure a, tpe_measure b);

/* Whether `a` is above `b` by the factor, and by more than chance would make it. */
bool tpe_exceeds(double a, double b, double factor, double variance);

static inline bool tpe_is_slower(tpe_measure a, tpe_measure b, double factor) {
    return tpe_exceeds(a.task_ns, b.task_ns, factor, a.variance + b.variance);
}

static inline bool tpe_differs(tpe_measure a, tpe_measure b, double factor) {
    return tpe_is_slower(a, b, factor) || tpe_is_slower(b, a, factor);
}

/* Tasks a nanosecond, by Little's law. */
static inline double tpe_throughput(tpe_measure measure) {
    return measure.threads / measure.task_ns;
}

#endif
