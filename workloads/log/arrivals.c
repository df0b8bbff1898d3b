/* The normaliser's last step: from stamps in the file's order to arrivals that rise from zero. */
#include "workloads/log/normaliser.h"

#include <stdlib.h>

static const int64_t SECOND_NS = 1000000000;
static const uint64_t SPREAD_SEED = 0x106; /* fixed, so that every run gets the same arrivals */

/* Ties go by a hash of the costs: the order of rows then changes nothing, and short tasks are not
 * favoured as they would be in the order of the costs themselves. */
static int by_arrival(const void *left, const void *right) {
    const log_request *a = left, *b = right;
    if (a->arrival_ns != b->arrival_ns)
        return a->arrival_ns < b->arrival_ns ? -1 : 1;
    return (log_costs_hash(a) > log_costs_hash(b)) - (log_costs_hash(a) < log_costs_hash(b));
}

static void sort_requests(request_log *log) {
    for (size_t i = 1; i < log->count; i++) {
        if (by_arrival(&log->requests[i - 1], &log->requests[i]) > 0) {
            qsort(log->requests, log->count, sizeof *log->requests, by_arrival);
            return;
        }
    }
}

/* Whether every time is a multiple of `step_ns`, and some are equal. */
static bool is_coarse(const request_log *log, int64_t step_ns) {
    bool tied = false;
    for (size_t i = 0; i < log->count; i++) {
        if (log->requests[i].arrival_ns % step_ns)
            return false;
        tied |= i && log->requests[i].arrival_ns == log->requests[i - 1].arrival_ns;
    }
    return tied;
}

/* A clock that shows whole seconds would replay each second's requests as one burst, and even gaps
 * would hide all queueing. Uniform draws are what a Poisson stream of that count looks like. */
static void spread_within_seconds(request_log *log) {
    for (size_t i = 0; i < log->count; i++)
        log->requests[i].arrival_ns += (int64_t)(mix_nth(SPREAD_SEED, i) % SECOND_NS);
}

bool arrivals_from_stamps(log_file *file, bool wall_clock, bool stamps_end, GError **error) {
    request_log *log = &file->whole;
    sort_requests(log);
    bool whole_seconds = wall_clock && is_coarse(log, SECOND_NS);
    if (whole_seconds) {
        bool one_time = log->requests[0].arrival_ns == log->requests[log->count - 1].arrival_ns;
        if (!one_time && is_coarse(log, 60 * SECOND_NS))
            return workload_refuse(
                error, "the arrivals have no seconds, as when a spreadsheet has saved them; "
                       "use the original log");
        spread_within_seconds(log);
        g_string_append(file->notes, "; whole-second times spread at random within their second");
    }
    for (size_t i = 0; stamps_end && i < log->count; i++)
        log->requests[i].arrival_ns -=
            (int64_t)log->requests[i].cpu_ns + (int64_t)log->requests[i].block_ns;
    if (whole_seconds || stamps_end)
        sort_requests(log);
    int64_t first_ns = log->requests[0].arrival_ns;
    for (size_t i = 0; i < log->count; i++)
        log->requests[i].arrival_ns -= first_ns;
    log->span_ns = log->requests[log->count - 1].arrival_ns;
    return true;
}
