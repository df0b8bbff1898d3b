/* What a window of a log shows about the service that wrote it. */
#ifndef WORKLOADS_LOG_ANALYSIS_FINDINGS_H
#define WORKLOADS_LOG_ANALYSIS_FINDINGS_H

#include "workloads/log/analysis/reading.h"

typedef struct {
    size_t requests, failed;
    size_t unserved; /* their cost is unknown, and was drawn */
    size_t refused;  /* failed and unserved */
    double mean_duration_ns, mean_service_ns;
} log_totals;

typedef enum {
    VERDICT_HEALTHY,
    VERDICT_QUEUED,
    VERDICT_CLOSED_LOOP,
    VERDICT_REFUSING,
    VERDICT_NO_DURATIONS,
    VERDICT_UNKNOWN, /* nothing shows a fault, but there is a doubt */
} log_verdict;

/* What advice depends on, and this log cannot tell. */
typedef enum {
    LOG_DOUBT_NONE,
    LOG_DOUBT_UNIT,    /* anything, since its durations are hardly in the unit that was given */
    LOG_DOUBT_DRAWN,   /* how requests came, since they were drawn from a histogram */
    LOG_DOUBT_THREADS, /* the work, since the pool had more threads than was said */
    LOG_DOUBT_LIMIT,   /* whether a limit lay behind a pool that was always full */
    LOG_DOUBT_STALL,   /* the work of the requests that a stall held up */
    LOG_DOUBT_PACE,    /* whether a timetable or a closed loop set the pace */
} log_doubt;

typedef struct {
    const log_reading *reading;
    log_window window;
    log_totals all, classes[LOG_MOST_CLASSES];
    log_verdict verdict;
    log_doubt doubt;

    double span_ns, idle_ns; /* without the breaks between runs, and those breaks */
    /* Of arrivals: the mean, and the highest over a tenth of the requests, or 400 if that is more.
     */
    double rate_per_s, peak_per_s;

    bool queued;          /* durations hold time spent waiting */
    double waiting_share; /* of served requests' durations, which was taken out */
    /* The pace at which requests were finished while others waited for something other than the
     * pool's threads, or for anything if those are not known. 0 if they did not. */
    double ceiling_per_s;
    /* Waits begin at this many in service, clearly fewer than the pool's threads: either the pool
     * was smaller, or a limit lay behind it. 0 if they do not. */
    unsigned fewer_threads;
    double stall_ns; /* the longest, if stalls were all that looked like a ceiling */

    unsigned callers; /* about this many set the pace; 0 in an open loop */
    bool pool_full;   /* its threads were always busy, and the log does not see their queue */
} log_findings;

/* Borrows the reading. */
log_findings log_findings_of(const log_reading *reading, log_window window);

/* The mean number of requests, by Little's law. */
static inline double log_in_flight(const log_findings *found) {
    return found->rate_per_s * found->all.mean_duration_ns / 1e9;
}

/* The durations hold waits that could not be told from work. */
static inline bool log_needs_threads(const log_findings *found) {
    return found->ceiling_per_s > 0 && found->reading->threads == 0;
}

/* Arrivals followed answers, so the log shows what was carried and not what was wanted. */
static inline bool log_is_closed_loop(const log_findings *found) {
    return found->callers > 0 || found->pool_full;
}

const char *log_verdict_name(log_verdict verdict);

/* What follows "the log cannot show". */
const char *log_doubt_text(log_doubt doubt);

/* Sentences (char *) on what was corrected, and on what the log cannot be trusted for. */
GPtrArray *log_warnings(const log_findings *found);

#endif
