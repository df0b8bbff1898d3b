#include "workloads/model/recovery.h"

#include "workloads/model/incident.h"

#include <math.h>

enum { FIRST_AFTER = RECOVERY_GROUPS_BEFORE + 1 };

/* A recovery that shows only in the last tenth of the time after the incident is not trusted. */
static const double least_good_share = 0.1;

unsigned recovery_group_of(const workload_spec *spec, int64_t due_ns) {
    int64_t from_ns = workload_start_ns(spec), to_ns = incident_start_ns(spec);
    unsigned first = 0, count = RECOVERY_GROUPS_BEFORE;
    if (due_ns >= incident_end_ns(spec)) {
        from_ns = incident_end_ns(spec);
        to_ns = workload_end_ns(spec);
        first = FIRST_AFTER;
        count = RECOVERY_GROUPS_AFTER;
    } else if (due_ns >= to_ns) {
        return RECOVERY_GROUPS_BEFORE;
    }
    double part = (double)(due_ns - from_ns) / (double)MAX(to_ns - from_ns, 1);
    return first + (unsigned)CLAMP(part * count, 0, count - 1);
}

typedef struct {
    double share;   /* of requests that failed before the incident */
    double allowed; /* a higher one is trouble */
} usual_failures;

/* The incident also catches requests that were due shortly before it, so the last quarter of that
 * time is left out. */
static usual_failures usual_failures_of(const recovery_tally *tally) {
    /* Failures come in runs, so their share varies by more than the standard error. A service that
     * fails nearly everything has not recovered, however it did before. */
    static const double least_margin = 0.01, margin_of_share = 0.25, most_allowed = 0.9;
    double requests = 0, unanswered = 0;
    for (unsigned i = 0; i < RECOVERY_GROUPS_BEFORE * 3 / 4; i++) {
        requests += (double)tally->requests[i];
        unanswered += (double)tally->unanswered[i];
    }
    double share = unanswered / fmax(requests, 1), variance = share * (1 - share);
    double margin =
        least_margin + margin_of_share * variance + 2 * sqrt(variance / fmax(requests, 1));
    return (usual_failures){share, fmin(share + margin, most_allowed)};
}

/* The trouble ends where the running sum of failures beyond those allowed is highest: from there,
 * no stretch of any length fails more than is allowed. */
double recovery_ns(const workload_spec *spec, const recovery_tally *tally) {
    static const double chance_failures = 2, chance_errors = 3;
    double group_ns =
        (double)(workload_end_ns(spec) - incident_end_ns(spec)) / RECOVERY_GROUPS_AFTER;
    /* The last requests are retried once the arrivals have stopped, which flatters them. */
    unsigned groups =
        RECOVERY_GROUPS_AFTER -
        (unsigned)fmin(workload_retry_span_ns(spec) / group_ns, RECOVERY_GROUPS_AFTER / 2.0);
    usual_failures usual = usual_failures_of(tally);
    double requests = 0, unanswered = 0, highest = 0, requests_in_trouble = 0;
    unsigned in_trouble = 0;
    for (unsigned i = 0; i < groups; i++) {
        requests += (double)tally->requests[FIRST_AFTER + i];
        unanswered += (double)tally->unanswered[FIRST_AFTER + i];
        if (unanswered - usual.allowed * requests > highest) {
            highest = unanswered - usual.allowed * requests;
            requests_in_trouble = requests;
            in_trouble = i + 1;
        }
    }
    double error = sqrt(requests_in_trouble * usual.share * (1 - usual.share));
    if (highest < chance_failures + chance_errors * error)
        return 0;
    if (requests - requests_in_trouble < least_good_share * requests)
        return INFINITY;
    return round(group_ns * in_trouble);
}
