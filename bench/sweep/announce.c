#include "bench/sweep/announce.h"

#include "bench/support/progress.h"
#include "bench/trial/lengths.h"
#include "results/formats/quantity.h"

#include <math.h>

enum { MOST_REASONS = 8, NOTICED_WAIT_S = 10, LONG_WAIT_S = 30 };

/* How many points are unavailable for each reason, in order of first use. */
static json_t *count_reasons(const sweep_plan *plan) {
    json_t *counts = json_object();
    for (unsigned i = 0; i < plan->points->len; i++) {
        const planned_point *one = plan_point(plan, i);
        if (one->verdict != POINT_UNAVAILABLE)
            continue;
        json_int_t before = json_integer_value(json_object_get(counts, one->reason->message));
        json_object_set_new(counts, one->reason->message, json_integer(before + 1));
    }
    return counts;
}

static void announce_left_out(const sweep_plan *plan, FILE *out) {
    unsigned first = 0;
    while (plan->impossible > 0 && plan_point(plan, first)->verdict != POINT_IMPOSSIBLE)
        first++;
    if (plan->impossible > 0)
        fprintf(out, "  %u impossible point%s skipped, such as %s\n", plan->impossible,
                plural(plan->impossible), plan_point(plan, first)->reason->message);
    if (plan->equal > 0)
        fprintf(out,
                "  %u equal point%s measured once with others: max has no effect on an unbounded "
                "queue, for one (see --measure-all)\n",
                plan->equal, plural(plan->equal));

    json_auto_t *reasons = count_reasons(plan);
    const char *reason;
    json_t *count;
    unsigned shown = 0;
    json_object_foreach(reasons, reason, count) {
        unsigned points = json_integer_value(count);
        if (shown++ < MOST_REASONS)
            fprintf(out, "  %u point%s skipped: %s\n", points, plural(points), reason);
    }
    if (shown > MOST_REASONS)
        fprintf(out, "  and more, for %u other reasons\n", shown - MOST_REASONS);
}

static void announce_lengths(const planned_point *only, double usable_cpus, FILE *out) {
    const settings *point = &only->point;
    if (point->given[SETTING_DURATION] || settings_on(point, SETTING_SIMULATE) ||
        !point->values[SETTING_DURATION])
        return;
    fprintf(out, "  each measures for %s after %s of warm-up (--duration, --warmup)\n",
            settings_text(point, SETTING_DURATION), settings_text(point, SETTING_WARMUP));
    if (only->verdict == POINT_OK && lengths_serve_targets(&only->scenario, usable_cpus))
        fputs("  less would leave too few requests to judge a class's target; check simulates it\n",
              out);
}

void announce(const sweep_runner *runner, FILE *out) {
    const sweep_manifest *manifest = runner->data->manifest;
    const settings *whole = &runner->plan->whole;
    sweep_outlook outlook = runner_outlook(runner);
    unsigned points = outlook.trials / manifest->repeat;
    g_autofree char *time = rough_duration(outlook.seconds_left);
    if (manifest->parts > 1)
        fprintf(out, "Part %u of %u: ", manifest->part, manifest->parts);
    fprintf(out, "%u trial%s (%u point%s x %u repeat%s)", outlook.trials, plural(outlook.trials),
            points, plural(points), manifest->repeat, plural(manifest->repeat));
    if (outlook.done > 0)
        fprintf(out, "; resuming with %u done", outlook.done);
    fprintf(out, ", about %s\n", time);
    if (points == 1)
        announce_lengths(plan_point(runner->plan, 0), runner->shared->host->usable_cpus, out);
    if (outlook.seconds_draining > MAX(outlook.seconds_left / 2, LONG_WAIT_S))
        fputs("  most of it after the arrivals end, to finish every task that was accepted\n", out);
    if (whole->values[SETTING_PRECISION])
        fprintf(out, "  then up to %s repeats of each point, until its intervals are within %s\n",
                settings_text(whole, SETTING_MAX_REPEAT), settings_text(whole, SETTING_PRECISION));
    announce_left_out(runner->plan, out);
}

void announce_if_long(const sweep_runner *runner, FILE *out) {
    if (runner_outlook(runner).seconds_left > NOTICED_WAIT_S)
        announce(runner, out);
}

json_t *announce_json(const sweep_runner *runner) {
    const sweep_plan *plan = runner->plan;
    sweep_outlook outlook = runner_outlook(runner);
    return json_pack("{si si sI si si so}", "trials", outlook.trials, "points",
                     outlook.trials / runner->data->manifest->repeat, "seconds",
                     (json_int_t)fmin(ceil(outlook.seconds_left), 1e18), "impossible",
                     plan->impossible, "equal", plan->equal, "unavailable", count_reasons(plan));
}
