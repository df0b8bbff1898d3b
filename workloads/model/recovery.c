#include "workloads/model/recovery.h"

#include "workloads/model/incident.h"

#include <math.h>

enum { FIRST_AFTER = RECOVERY_GROUPS_BEFORE + 1 };

/* A recovery that shows only in the last tenth of the time after the incident is not trusted. */
static const double least_good_share = 0.1;

/* A service that fails more than this has not recovered, however it did before. */
static const double hopeless_share = 0.9;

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
    double requests, share;
    double variance; /* of the number that fail, for each request */
} failures;

/* Failures come in runs, so their variance is taken from batches of groups if that gives more. */
static failures failures_in(const recovery_tally *tally, unsigned first, unsigned count) {
    enum { BATCHES = 12 };
    double requests[BATCHES] = {0}, unanswered[BATCHES] = {0}, all_unanswered = 0, squares = 0;
    failures found = {0};
    for (unsigned i = 0; i < count; i++) {
        requests[i * BATCHES / count] += (double)tally->requests[first + i];
        unanswered[i * BATCHES / count] += (double)tally->unanswered[first + i];
        found.requests += (double)tally->requests[first + i];
        all_unanswered += (double)tally->unanswered[first + i];
    }
    found.requests = fmax(found.requests, 1);
    found.share = all_unanswered / found.requests;
    for (unsigned i = 0; i < BATCHES; i++)
        squares += pow(unanswered[i] - found.share * requests[i], 2);
    found.variance = fmax(squares / found.requests, found.share * (1 - found.share));
    return found;
}

/* The incident also catches requests that were due shortly before it, so the last quarter of that
 * time is left out. The rest is short and may have been lucky, so the second half of the time after
 * the incident stands in for it if that is only a little worse. */
static failures usual_failures(const recovery_tally *tally, unsigned groups_after) {
    static const double little = 0.05;
    failures before = failures_in(tally, 0, RECOVERY_GROUPS_BEFORE * 3 / 4);
    failures later = failures_in(tally, FIRST_AFTER + groups_after / 2, groups_after / 2);
    double luck = little + before.share * (1 - before.share);
    return later.share > before.share && later.share < before.share + luck ? later : before;
}

static double allowed_share(failures usual) {
    static const double margin = 0.01, errors = 2;
    return fmin(usual.share + margin + errors * sqrt(usual.variance / usual.requests),
                hopeless_share);
}

/* The trouble ends where the running sum of failures beyond those allowed is highest: from there,
 * no stretch of any length fails more than is allowed. */
double recovery_ns(const workload_spec *spec, const recovery_tally *tally) {
    static const double chance_failures = 2, chance_errors = 3;
    double group_ns =
        (double)(workload_end_ns(spec) - incident_end_ns(spec)) / RECOVERY_GROUPS_AFTER;
    /* The last requests are retried once the arrivals have stopped, which flatters them. */
    double flattered = fmin(workload_retry_span_ns(spec) / group_ns, RECOVERY_GROUPS_AFTER / 2.0);
    unsigned groups = RECOVERY_GROUPS_AFTER - (unsigned)flattered, groups_in_trouble = 0;
    failures usual = usual_failures(tally, groups);
    double allowed = allowed_share(usual);
    double requests = 0, excess = 0, highest = 0, requests_in_trouble = 0;
    for (unsigned i = 0; i < groups; i++) {
        double due = (double)tally->requests[FIRST_AFTER + i];
        requests += due;
        excess += (double)tally->unanswered[FIRST_AFTER + i] - allowed * due;
        if (excess > highest) {
            highest = excess;
            requests_in_trouble = requests;
            groups_in_trouble = i + 1;
        }
    }
    double chance = chance_failures + chance_errors * sqrt(requests_in_trouble * usual.variance);
    if (highest < chance && failures_in(tally, FIRST_AFTER, groups).share <= hopeless_share)
        return 0;
    if (requests - requests_in_trouble < least_good_share * requests)
        return INFINITY;
    return round(group_ns * groups_in_trouble);
}
