/* What was not measured, and reasons to doubt what was. */
#include "results/summary.h"

#include "results/formats/columns.h"
#include "results/formats/quantity.h"
#include "results/merge.h"
#include "results/states.h"

#include <math.h>

enum { MOST_SKIP_REASONS = 8 };
static const double wide_spread = 0.25;
static const double notable_steal = 0.02;

/* Scatter between states has a warning of its own. */
static double spread_within_states(const cpu_states *states, dataset_point point,
                                   metric_id metric) {
    double spread = estimate_spread(dataset_estimate(point.data, point.point, metric));
    if (!(spread > wide_spread) || !states_matter(states, point, metric))
        return spread;
    g_auto(statistics_factor) by_state = states_samples(states, point, metric);
    spread = 0;
    for (unsigned state = 0; state < states->count; state++) {
        statistics_stratum in = by_state.strata[state];
        if (in.count > 1)
            spread = fmax(spread, estimate_spread(statistics_median(in.samples, in.count)));
    }
    return spread;
}

static bool has_wide_interval(const cpu_states *states, dataset_point point) {
    static const metric_id watched[] = {METRIC_THROUGHPUT, METRIC_LATENCY_P50, METRIC_TIME_PER_OP};
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        double spread = spread_within_states(states, point, watched[i]);
        if (isfinite(spread) && spread > wide_spread)
            return true;
    }
    return false;
}

typedef struct {
    bool applies;
    const char *problem, *remedy;
} check;

enum { CHECK_COUNT = 9 };

static void run_checks(const dataset *data, const cpu_states *states, unsigned point,
                       check results[CHECK_COUNT]) {
    point_outcome outcome = dataset_outcome(data, point);
    bool strays = has_wide_interval(states, (dataset_point){data, point});
    const check checks[CHECK_COUNT] = {
        {dataset_trials(data, point)->len < data->manifest->repeat, "Trials are missing",
         "Run the sweep again to finish it."},
        {dataset_has_old_throughput(data, point), "Throughput was measured the old way (format 1)",
         "It runs to the last completion, which distorts it for slow tasks and bursts; measure "
         "again."},
        {strays && outcome.simulated, "Simulated trials stray more than 25% from their median",
         "Each draws other tasks; raise duration or repeat."},
        {strays && !outcome.simulated, "Trials stray more than 25% from their median",
         "Close other programs, or raise repeat or duration."},
        {data->manifest->points->len > 1 && states_lacking(states, (dataset_point){data, point}),
         "One of those states has too few trials", "Ratios there may leave it out; raise repeat."},
        {outcome.late_generator, "The load generator ran late",
         dataset_estimate(data, point, METRIC_CALLER_RAN).median > 0
             ? "It was running refused tasks itself, and latency includes that delay."
             : "Latency includes its delay; add producers or lower the rate to remove it."},
        {dataset_estimate(data, point, METRIC_OFFERED).median == 0,
         "No task arrived after the warm-up", "Raise duration."},
        {dataset_estimate(data, point, METRIC_STEAL_SHARE).median > notable_steal,
         "The hypervisor took over 2% of the CPU time", "Use a dedicated machine."},
        {!outcome.simulated && dataset_estimate(data, point, METRIC_THROTTLED).median > 0,
         "The CPU quota throttled the trials",
         "Unless the quota is what you study, raise it or use fewer threads."},
    };
    memcpy(results, checks, sizeof checks);
}

static char *example(const dataset *data, unsigned point) {
    g_autoptr(GArray) axes = manifest_axes(data->manifest);
    g_autofree char *name = manifest_describe(data->manifest, point, axes);
    return *name ? g_strconcat(", such as ", name, NULL) : g_strdup("");
}

static void warn_of_failures(GPtrArray *warnings, const dataset *data, trial_status status) {
    const trial_record *first = NULL;
    unsigned count = 0;
    for (unsigned point = 0; point < data->trials_by_point->len; point++) {
        const GPtrArray *trials = data->trials_by_point->pdata[point];
        for (unsigned i = 0; i < trials->len; i++)
            if (trial_at(trials, i)->status == status && count++ == 0)
                first = trial_at(trials, i);
    }
    if (!first)
        return;
    g_autofree char *where = example(data, first->point);
    lines_add(warnings, "%u trial%s gave no numbers (%s)%s: %s", count, plural(count),
              trial_status_name(status), where, first->cause ? first->cause : "no cause recorded");
}

static void warn_of_points(GPtrArray *warnings, const dataset *data, const cpu_states *states) {
    check checks[CHECK_COUNT];
    unsigned counts[CHECK_COUNT] = {0}, firsts[CHECK_COUNT] = {0}, total = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        if (!manifest_measures(data->manifest, point))
            continue;
        total++;
        run_checks(data, states, point, checks);
        for (int i = 0; i < CHECK_COUNT; i++)
            if (checks[i].applies && counts[i]++ == 0)
                firsts[i] = point;
    }
    for (int i = 0; i < CHECK_COUNT; i++) {
        if (counts[i] == 0)
            continue;
        g_autofree char *where = example(data, firsts[i]);
        short_text share =
            total > 1 ? short_format(" at %u of %u points", counts[i], total) : (short_text){""};
        g_ptr_array_add(warnings, g_strconcat(checks[i].problem, share.text, where, ". ",
                                              checks[i].remedy, NULL));
    }
}

static void warn_of_states(GPtrArray *warnings, const dataset *data, const cpu_states *states) {
    if (states->count < 2)
        return;
    unsigned moved = 0, total = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        if (manifest_measures(data->manifest, point)) {
            total++;
            moved += states_matter_at(states, (dataset_point){data, point});
        }
    }
    if (total == 1 && !moved)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The machine was in %u states: a round trip between CPUs took",
                    states->count);
    for (unsigned i = 0; i < states->count; i++) {
        const cpu_state *state = &states->at[i];
        g_string_append(text, i == 0 ? " " : i + 1 < states->count ? ", " : " and ");
        g_string_append_printf(text, "%s%s in %u trial%s", quantity(state->distance_ns, "ns").text,
                               state->shares_cores ? " with their cores shared" : "", state->trials,
                               plural(state->trials));
    }
    if (total == 1)
        g_string_append(text, ". The medians mix them.");
    else if (moved)
        g_string_append_printf(text,
                               ". That matters at %u of %u points, where medians mix the states "
                               "but ratios compare within a state.",
                               moved, total);
    else
        g_string_append(text, ". That moved no throughput or latency.");
    g_ptr_array_add(warnings, g_string_free(text, FALSE));
}

static bool only_simulated(const dataset *data) {
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (dataset_trials(data, point)->len > 0 && !dataset_outcome(data, point).simulated)
            return false;
    return dataset_simulated(data);
}

GPtrArray *summary_warnings(const dataset *data) {
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (trial_status status = TRIAL_OK + 1; status < TRIAL_STATUS_COUNT; status++)
        if (status != TRIAL_DEADLOCKED) /* which is a result */
            warn_of_failures(warnings, data, status);
    cpu_states states = states_of_sweep(data);
    warn_of_states(warnings, data, &states);
    warn_of_points(warnings, data, &states);
    /* Nothing that the machine does disturbs a simulation. */
    bool simulated = only_simulated(data);
    for (unsigned i = 0; i < data->manifest->warnings->len; i++) {
        const char *warning = data->manifest->warnings->pdata[i];
        if (!simulated || g_str_has_prefix(warning, MERGE_WARNING))
            g_ptr_array_add(warnings, printable_text(warning));
    }
    return warnings;
}

GPtrArray *summary_skipped(const dataset *data) {
    const char *reasons[MOST_SKIP_REASONS + 1] = {[MOST_SKIP_REASONS] = "other reasons"};
    unsigned counts[MOST_SKIP_REASONS + 1] = {0};
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        const char *reason = manifest_point_at(data->manifest, point)->skipped;
        if (!reason)
            continue;
        unsigned i = 0;
        while (i < MOST_SKIP_REASONS && reasons[i] && strcmp(reasons[i], reason) != 0)
            i++;
        reasons[i] = reasons[i] ? reasons[i] : reason;
        counts[i]++;
    }
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i <= MOST_SKIP_REASONS && counts[i]; i++)
        lines_add(lines, "%u point%s skipped: %s", counts[i], plural(counts[i]), reasons[i]);
    return lines;
}
