/* Quantities as they stand in a sentence. */
#ifndef BENCH_TUNE_OUTPUT_PHRASES_H
#define BENCH_TUNE_OUTPUT_PHRASES_H

#include "bench/tune/job.h"

#include <math.h>

static inline short_text figure(double value) {
    return quantity_round(value, "");
}

static inline short_text time_of(double ns) {
    return quantity_round(ns, "ns");
}

static inline short_text share_of(double share) {
    return quantity_round(share, "share");
}

static inline short_text rate_of(double per_s) {
    return short_format("%s/s",
                        per_s < 100 ? figure(per_s).text : quantity_plain(round(per_s)).text);
}

static inline const char *statistic(const tune_job *job) {
    return job->metric == METRIC_LATENCY_MAX ? "the worst latency" : job_statistic(job)->name;
}

#endif
