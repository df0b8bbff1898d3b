#include "workloads/log/analysis/idle.h"

/* No pool remembers anything for longer: even its spare threads have gone. */
static const int64_t least_break_ns = 60000000000;
/* Breaks that make up less of the log than this are lulls in one load. */
static const double least_idle_share = 0.5;
/* A run has this many requests and lasts this many durations. Anything less is a trickle or a
 * batch, whose pauses are part of the load. */
enum { LEAST_RUN_REQUESTS = 50, LEAST_RUN_DURATIONS = 5 };

log_breaks idle_find_breaks(const request_log *log) {
    double idle_ns = 0, runs = 1;
    for (size_t i = 1; i < log->count; i++) {
        int64_t gap_ns = log->requests[i].arrival_ns - log->requests[i - 1].arrival_ns;
        if (gap_ns >= least_break_ns) {
            idle_ns += (double)gap_ns;
            runs++;
        }
    }
    double active_ns = (double)log->span_ns - idle_ns, count = (double)log->count;
    if (idle_ns <= least_idle_share * (double)log->span_ns || count < runs * LEAST_RUN_REQUESTS ||
        active_ns <= runs * LEAST_RUN_DURATIONS * (log->mean_cpu_ns + log->mean_block_ns))
        return (log_breaks){0};
    return (log_breaks){least_break_ns, (int64_t)(active_ns / (count - runs))};
}
