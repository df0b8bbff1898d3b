/* Roughly how long a trial will take: for a sweep's first line, and to tell when one has hung. */
#ifndef BENCH_TRIAL_FORECAST_H
#define BENCH_TRIAL_FORECAST_H

#include "bench/scenario/scenario.h"

typedef struct {
    double likely_ns;
    double drain_ns; /* the part of it that comes after the last arrival */
    double limit_ns; /* the time limit, with "auto" worked out */
    double grace_ns; /* how long past an automatic limit each sign of progress lets it go on */
} trial_forecast;

/* The cause of a trial that passes limit_ns, which goes in as text. */
#define OVER_TIME_FORMAT "still running at its time-limit of %s"

trial_forecast forecast_trial(const scenario *whole, double usable_cpus);

#endif
