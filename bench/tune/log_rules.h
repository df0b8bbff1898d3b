/* What a log can and cannot support, whatever the search and the real runs find. */
#ifndef BENCH_TUNE_LOG_RULES_H
#define BENCH_TUNE_LOG_RULES_H

#include "bench/tune/job.h"

/* Bad input if the log does not show what a request costs. */
bool log_rules_check(const tune_job *job, GError **error);

/* Whether the load to size for reaches a limit behind the logged pool, so that no size helps. */
bool log_rules_out_advice(const tune_job *job);

/* Whether real runs of a stand-in say nothing of the service at the load to size for. */
bool log_rules_out_confirming(const tune_job *job);

/* The busiest part of the log, at the load to size for. */
double log_rules_peak_per_s(const tune_job *job);

#endif
