#include "workloads/log/stretch.h"

#include <math.h>

static double work_of(const log_request *one, stretch_rule rule) {
    return rule.added_ns + one->cpu_ns + one->block_ns;
}

/* Requests meet the target if this adds up to 0 or less. */
static double excess_of(const log_request *one, stretch_rule rule) {
    if (rule.limit_ns == 0)
        return 0;
    if (rule.percentile == 0)
        return work_of(one, rule) / rule.limit_ns - 1;
    return (work_of(one, rule) > rule.limit_ns) - (1 - rule.percentile / 100);
}

request_log log_hardest(const request_log *log, int64_t span_ns, stretch_rule rule) {
    request_log hardest = *log;
    hardest.count = 0;
    double work_ns = 0, excess = 0, most_ns = -1;
    const log_request *first = log->requests;
    for (const log_request *last = first; last < log->requests + log->count; last++) {
        work_ns += work_of(last, rule);
        excess += excess_of(last, rule);
        for (; last->arrival_ns - first->arrival_ns > span_ns; first++) {
            work_ns -= work_of(first, rule);
            excess -= excess_of(first, rule);
        }
        /* Requests that arrive together are replayed together. */
        bool is_whole =
            last + 1 == log->requests + log->count || last[1].arrival_ns > last->arrival_ns;
        if (work_ns > most_ns && excess <= 0 && is_whole) {
            most_ns = work_ns;
            hardest.requests = log->requests + (first - log->requests);
            hardest.classes = log->classes ? log->classes + (first - log->requests) : NULL;
            hardest.count = (size_t)(last - first) + 1;
            hardest.span_ns = last->arrival_ns - first->arrival_ns;
        }
    }
    log_take_means(&hardest);
    return hardest;
}

request_log log_hardest_within(const request_log *log, size_t most, double added_ns) {
    request_log hardest = *log;
    for (int64_t span_ns = log->span_ns; hardest.count > most && span_ns > 0;) {
        /* A tenth shorter than proportion suggests, so that few passes are needed. */
        span_ns = (int64_t)(0.9 * (double)span_ns * (double)most / (double)hardest.count);
        hardest = log_hardest(log, span_ns, (stretch_rule){.added_ns = added_ns});
    }
    return hardest;
}

double log_period_ns(const request_log *log, double task_ns) {
    if (log->span_ns == 0)
        return task_ns;
    return (double)log->span_ns * (double)log->count / (double)MAX(log->count - 1, 1);
}

request_log log_repeated(const request_log *log, size_t plays, double period_ns, double speed) {
    request_log copy = *log;
    copy.count = plays * log->count;
    log_request *next = copy.requests = g_malloc_n(copy.count, sizeof *next + sizeof *copy.classes);
    copy.classes = log->classes ? (uint8_t *)(copy.requests + copy.count) : NULL;
    for (size_t play = 0; play < plays; play++) {
        if (log->classes)
            memcpy(copy.classes + play * log->count, log->classes, log->count);
        double shift_ns = (double)play * period_ns - (double)log->requests[0].arrival_ns;
        for (size_t i = 0; i < log->count; i++, next++) {
            *next = log->requests[i];
            copy.span_ns = next->arrival_ns = llround((next->arrival_ns + shift_ns) / speed);
        }
    }
    return copy;
}
