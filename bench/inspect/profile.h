/* A log summed up against time, and against the number of requests in flight. */
#ifndef BENCH_INSPECT_PROFILE_H
#define BENCH_INSPECT_PROFILE_H

#include "workloads/log/analysis/findings.h"

/* Few enough for one screen. */
enum { PROFILE_PERIODS = 8, PROFILE_LEVELS = 4 };

typedef struct {
    double from_ns; /* in the log's own time, as log-from takes it */
    double requests, rate_per_s, failed_share, mean_duration_ns; /* of those that came in it */
    double in_flight;                                            /* on average over its time */
} log_period;

/* The served requests that found this many others in flight. */
typedef struct {
    double least, most;
    double requests, mean_duration_ns, mean_service_ns;
} log_level;

typedef struct {
    log_period periods[PROFILE_PERIODS]; /* of equal length, without the breaks between runs */
    log_level levels[PROFILE_LEVELS];    /* with about as many requests each */
    size_t period_count, level_count;
} log_profile;

log_profile log_profile_of(const log_findings *found);

#endif
