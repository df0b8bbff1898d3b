/* Parts and repetitions of a request log. */
#ifndef WORKLOADS_LOG_STRETCH_H
#define WORKLOADS_LOG_STRETCH_H

#include "workloads/log/log.h"

/* What makes one stretch harder than another. */
typedef struct {
    double added_ns; /* to each request's own costs */
    /* Optional. A stretch whose requests miss this target even with no waiting says nothing about
     * a pool, and is passed over. A percentile of 0 is the mean. */
    double percentile, limit_ns;
} stretch_rule;

/* The stretch of `span_ns` that holds the most work, as a view into the log, or an empty one if
 * all are passed over. Arrivals keep their times, so the first is not at 0. */
request_log log_hardest(const request_log *log, int64_t span_ns, stretch_rule rule);

/* The hardest stretch that has no more than this many requests. */
request_log log_hardest_within(const request_log *log, size_t most, double added_ns);

/* The time between plays of a log that stands for a load that goes on: its span and one mean gap.
 * Requests that all arrive at once come again after `task_ns`. */
double log_period_ns(const request_log *log, double task_ns);

/* A copy that starts at 0, and plays the log again every `period_ns`, all at `speed`. The caller
 * frees its requests. */
request_log log_repeated(const request_log *log, size_t plays, double period_ns, double speed);

#endif
