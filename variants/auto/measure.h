/* How long tasks take with so many running at once, and how sure that figure is. */
#ifndef TPE_MEASURE_H
#define TPE_MEASURE_H

#include "executor/sample.h"

/* Sums over a run of samples. Starts zeroed. */
typedef struct tpe_window {
    double samples, ns, held_back_ns;
    double busy_ns, busy_squared_ns; /* the integrals of the busy workers, and of their square */
    double runnable_ns, cpu_ns;
    double inspected, runnable, parked, contending;
    double unserved, completed, task_ns, task_ns_squared;
} tpe_window;

/* Some of the threads in tasks, from a few sightings. */
typedef struct tpe_headcount {
    double threads;
    double variance; /* relative to its square */
} tpe_headcount;

typedef struct tpe_measure {
    double ns;        /* that it covers */
    double threads;   /* in tasks, as a task finds them */
    double task_ns;   /* 0: nothing is known */
    double variance;  /* of task_ns, relative to its square */
    double doubt;     /* more of that, where two ways to estimate it disagree */
    double spread;    /* the squared coefficient of variation of the tasks' times */
    double held_back; /* the share of the time */
    double demand;    /* tasks offered for each one completed */
    double cpus;      /* in use */
    tpe_headcount unparked, uncontending;
    bool fills_cpus;
    bool is_level; /* the threads in tasks vary far less than random arrivals would make them */
} tpe_measure;

/* The time in a sample of all the busy workers, if they were like so many of those inspected. */
static inline double tpe_busy_ns_like(const tpe_sample *sample, int count) {
    return count ? sample->interval_ns * sample->busy * count / sample->inspected : 0;
}

void tpe_window_add(tpe_window *window, const tpe_sample *sample);

/* Needs a window in which workers were seen busy. `has_turned_over`: the tasks that ended in it
 * began among as many threads as it did. */
tpe_measure tpe_measure_of(const tpe_window *window, const tpe_sample *latest,
                           bool has_turned_over);

#endif
