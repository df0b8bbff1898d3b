/* What a log allows a verdict to say, whatever the model finds. */
#ifndef BENCH_VERDICT_LOG_LIMITS_H
#define BENCH_VERDICT_LOG_LIMITS_H

#include "workloads/log/analysis/findings.h"

/* Bad input if the log does not show what a request costs. */
bool log_shows_costs(const log_findings *found, GError **error);

/* The multiple of the log's pace at which its busiest part reaches a limit behind the logged pool.
 * INFINITY if it shows none. */
double log_ceiling_multiple(const log_findings *found);

/* Whether it says nothing of a higher load than it carried. */
bool log_hides_higher_loads(const log_findings *found);

/* What a verdict assumed of the pool that wrote the log, where the log suggests a smaller one.
 * Otherwise NULL. The caller frees it. */
char *log_pool_assumption(const log_findings *found);

#endif
