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

enum { BATCHES = 12 };

typedef struct {
    double requests[BATCHES], unanswered[BATCHES];
    failures all; /* with the variance of failures that come singly */
} batches;

static batches batches_of(const recovery_tally *tally, unsigned first, unsigned count) {
    batches found = {0};
    double unanswered = 0;
    for (unsigned i = 0; i < count; i++) {
        found.requests[i * BATCHES / count] += (double)tally->requests[first + i];
        found.unanswered[i * BATCHES / count] += (double)tally->unanswered[first + i];
        found.all.requests += (double)tally->requests[first + i];
        unanswered += (double)tally->unanswered[first + i];
    }
    found.all.requests = fmax(found.all.requests, 1);
    found.all.share = unanswered / found.all.requests;
    found.all.variance = found.all.share * (1 - found.all.share);
    return found;
}

static double above_mean(const batches *self, unsigned i) {
    return self->unanswered[i] - self->all.share * self->requests[i];
}

/* Failures come in runs, so their variance is taken from batches of groups if that gives more. */
static failures failures_in(const recovery_tally *tally, unsigned first, unsigned count) {
    batches found = batches_of(tally, first, count);
    double squares = 0;
    for (unsigned i = 0; i < BATCHES; i++)
        squares += pow(above_mean(&found, i), 2);
    found.all.variance = fmax(squares / found.all.requests, found.all.variance);
    return found.all;
}

/* The variance that bursts give, from the steps between one batch and the next. A burst both begins
 * and ends, while a recovery only falls and a collapse only rises, so the lesser direction counts.
 */
static double burst_variance(const recovery_tally *tally, unsigned groups_after) {
    batches after = batches_of(tally, FIRST_AFTER, groups_after);
    double rises = 0, falls = 0;
    for (unsigned i = 1; i < BATCHES; i++) {
        double step = above_mean(&after, i) - above_mean(&after, i - 1);
        *(step > 0 ? &rises : &falls) += step * step;
    }
    return fmin(rises, falls) / after.all.requests;
}

/* A storm that lasts fails in bursts too, and would excuse itself by them. But the longer the run
 * of requests without one failure, the less a heavy loss afterwards can be luck. */
static double most_luck(failures before) {
    static const double least = 0.1, most = 0.3, failures_missed = 30;
    return before.share > 0 ? most : CLAMP(failures_missed / before.requests, least, most);
}

/* The incident also catches requests that were due shortly before it, so the last quarter of that
 * time is left out. The rest is short and may have fallen between two bursts, so the second half of
 * the time after the incident stands in for it if such luck explains the difference. */
static failures usual_failures(const recovery_tally *tally, unsigned groups_after) {
    static const double little = 0.03, errors = 3;
    failures before = failures_in(tally, 0, RECOVERY_GROUPS_BEFORE * 3 / 4);
    failures later = failures_in(tally, FIRST_AFTER + groups_after / 2, groups_after / 2);
    double bursts = burst_variance(tally, groups_after);
    double variance = fmax(fmax(bursts, before.variance), later.share * (1 - later.share));
    double luck = fmin(little + errors * sqrt(variance / before.requests), most_luck(before));
    if (later.share >= before.share + luck)
        return before;
    failures usual = later.share > before.share ? later : before;
    usual.variance = fmax(usual.variance, bursts);
    return usual;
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
