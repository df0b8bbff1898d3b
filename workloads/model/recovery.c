#include "workloads/model/recovery.h"

#include "workloads/model/demand.h"
#include "workloads/model/incident.h"

#include <gsl/gsl_statistics_double.h>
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
 * the time after the incident stands in for it if such luck explains the difference, unless the
 * service is still behind with its work. */
static failures usual_failures(const recovery_tally *tally, unsigned groups_after, bool behind) {
    static const double little = 0.03, errors = 3;
    failures before = failures_in(tally, 0, RECOVERY_GROUPS_BEFORE * 3 / 4);
    failures later = failures_in(tally, FIRST_AFTER + groups_after / 2, groups_after / 2);
    double bursts = burst_variance(tally, groups_after);
    double variance = fmax(fmax(bursts, before.variance), later.share * (1 - later.share));
    double luck = fmin(little + errors * sqrt(variance / before.requests), most_luck(before));
    if (behind || later.share >= before.share + luck)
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

/* The work in hand before the incident, with room for chance; or -1 if there is no sample. */
static double usual_in_hand(const workload_spec *spec, const workload_timeline *timeline) {
    double samples[TIMELINE_MAX_POINTS];
    size_t count = 0;
    for (; count < timeline->count && timeline->points[count].at_ns <= spec->incident.at_ns;
         count++)
        samples[count] = (double)timeline->points[count].in_hand;
    if (count == 0)
        return -1;
    double low = gsl_stats_select(samples, 1, count, count / 4);
    return low + 2 * sqrt(low);
}

/* The first time, from `from_ns` on, at which the work in hand is back to what it was; INFINITY if
 * there is none. Both are from the incident's end. */
static double caught_up_ns(const workload_spec *spec, const workload_timeline *timeline,
                           double from_ns) {
    double usual = usual_in_hand(spec, timeline);
    for (size_t i = 0; i < timeline->count; i++) {
        const timeline_point *point = &timeline->points[i];
        double after_ns = (double)(point->at_ns - spec->incident.at_ns - spec->incident.for_ns);
        if (after_ns >= from_ns && point->at_ns <= timeline->duration_ns &&
            (double)point->in_hand <= usual)
            return after_ns;
    }
    return INFINITY;
}

/* An incident lives on only in the work that it leaves, and later failures are the service's own.
 * One that adds less work than arrivals vary by chance leaves nothing that could be told apart. */
static double blameless_from_ns(const workload_spec *spec, const recovery_tally *tally,
                                const workload_timeline *timeline) {
    static const double most_chance = 0.1, few = 0.01;
    const incident_spec *incident = &spec->incident;
    double chance = fmin(1 / sqrt((double)tally->requests[RECOVERY_GROUPS_BEFORE]), most_chance);
    if (incident->kind != INCIDENT_PAUSE && incident->factor - 1 < chance)
        return 0;
    /* A few slowed tasks are little work in hand, but may hold every thread. */
    double slowed_ns = incident->kind == INCIDENT_SLOW
                           ? (incident->factor - 1) * workload_longest_ns(spec, few)
                           : 0;
    return caught_up_ns(spec, timeline, slowed_ns);
}

/* Unlike a burst, a collapse feeds itself or comes of too much load, and does not catch up. */
static bool ends_in_collapse(const workload_spec *spec, bool load_exceeds, double last_share,
                             const workload_timeline *timeline) {
    static const double heavy_share = 0.7, shortest = 1.0 / 3;
    const caller_spec *callers = &spec->callers;
    bool asks_again =
        callers->retries > 0 || (spec->load == LOAD_CLIENTS && callers->timeout_ns > 0);
    bool bursts = spec->load == LOAD_RATE && spec->arrival.kind == ARRIVAL_BURSTS;
    double after_ns = (double)(workload_end_ns(spec) - incident_end_ns(spec));
    double span_ns = fmax(shortest * after_ns, bursts ? (double)spec->arrival.period_ns : 0);
    return (load_exceeds || (asks_again && last_share > heavy_share)) &&
           isinf(caught_up_ns(spec, timeline, fmax(after_ns - span_ns, 0)));
}

typedef struct {
    unsigned groups;
    double requests;
    bool is_chance;
} trouble;

/* The trouble ends where the running sum of failures beyond those allowed is highest: from there,
 * no stretch of any length fails more than is allowed. */
static trouble trouble_within(const recovery_tally *tally, unsigned groups, failures usual) {
    static const double chance_failures = 2, chance_errors = 3;
    double allowed = allowed_share(usual), requests = 0, excess = 0, highest = 0;
    trouble found = {0};
    for (unsigned i = 0; i < groups; i++) {
        double due = (double)tally->requests[FIRST_AFTER + i];
        requests += due;
        excess += (double)tally->unanswered[FIRST_AFTER + i] - allowed * due;
        if (excess > highest) {
            highest = excess;
            found = (trouble){.groups = i + 1, .requests = requests};
        }
    }
    found.is_chance =
        highest < chance_failures + chance_errors * sqrt(found.requests * usual.variance);
    return found;
}

double recovery_ns(const workload_spec *spec, bool load_exceeds, const recovery_tally *tally,
                   const workload_timeline *timeline) {
    double group_ns =
        (double)(workload_end_ns(spec) - incident_end_ns(spec)) / RECOVERY_GROUPS_AFTER;
    /* The last requests are retried once the arrivals have stopped, which flatters them. */
    double flattered = fmin(workload_retry_span_ns(spec) / group_ns, RECOVERY_GROUPS_AFTER / 2.0);
    unsigned groups = RECOVERY_GROUPS_AFTER - (unsigned)flattered;
    failures after = failures_in(tally, FIRST_AFTER, groups);
    if (after.share > hopeless_share)
        return INFINITY;
    double blameless_ns = blameless_from_ns(spec, tally, timeline);
    bool behind =
        timeline->count > 0 && isinf(blameless_ns) && isinf(caught_up_ns(spec, timeline, 0));
    failures usual = usual_failures(tally, groups, behind);
    trouble found = trouble_within(tally, groups, usual);
    bool lasts =
        !found.is_chance && after.requests - found.requests < least_good_share * after.requests;
    unsigned last = (unsigned)(least_good_share * groups);
    double last_share = failures_in(tally, FIRST_AFTER + groups - last, last).share;
    if (lasts &&
        (isinf(blameless_ns) || ends_in_collapse(spec, load_exceeds, last_share, timeline)))
        return INFINITY;
    found = trouble_within(tally, (unsigned)fmin(ceil(blameless_ns / group_ns), groups), usual);
    return found.is_chance ? 0 : round(group_ns * found.groups);
}
