/* The page of `inspect`. Its figures are drawn from one record for each period and each level. */
#include "bench/inspect/profile.h"
#include "bench/inspect/show.h"
#include "plots/verdict.h"
#include "results/formats/quantity.h"

#include <math.h>

static size_t busiest_period(const log_profile *profile) {
    size_t busiest = 0;
    for (size_t i = 1; i < profile->period_count; i++)
        if (profile->periods[i].rate_per_s > profile->periods[busiest].rate_per_s)
            busiest = i;
    return busiest;
}

static void add_points(sweep_manifest *manifest, const log_profile *profile) {
    static const setting_value none = {NULL, NAN, false};
    manifest_add_setting(manifest, "case", "Case", NULL, true);
    manifest_add_setting(manifest, "from", "Time into the log", "ns", false);
    manifest_add_setting(manifest, "in-flight", "Other requests in flight", NULL, false);
    /* Enough to tell the periods apart. */
    double step_ns =
        profile->period_count > 1 ? profile->periods[1].from_ns - profile->periods[0].from_ns : 1e9;
    int decimals = (int)CLAMP(ceil(10 - log10(fmax(step_ns, 1))), 0, 9);
    for (size_t i = 0; i < profile->period_count; i++) {
        const log_period *period = &profile->periods[i];
        short_text from = short_format("%.*f s", decimals, period->from_ns / 1e9);
        manifest_add_point(
            manifest,
            (setting_value[]){{"periods", NAN, false}, {from.text, period->from_ns, false}, none});
    }
    if (profile->period_count > 1)
        manifest_point_at(manifest, busiest_period(profile))->mark = g_strdup("busiest");
    for (size_t i = 0; i < profile->level_count; i++) {
        short_text range = log_level_name(&profile->levels[i]);
        manifest_add_point(
            manifest, (setting_value[]){{"levels", NAN, false}, none, {range.text, NAN, false}});
    }
}

static dataset *records_of(const log_profile *profile) {
    sweep_manifest *manifest = manifest_new();
    add_points(manifest, profile);
    dataset *data = dataset_new(manifest);
    for (unsigned point = 0; point < manifest->points->len; point++) {
        trial_record *record = record_new();
        record->point = point;
        if (point < profile->period_count) {
            record->values[METRIC_THROUGHPUT] = profile->periods[point].rate_per_s;
            record->values[METRIC_LATENCY_MEAN] = profile->periods[point].mean_duration_ns;
            record->values[METRIC_LOST_SHARE] = profile->periods[point].failed_share;
        } else {
            record->values[METRIC_LATENCY_MEAN] =
                profile->levels[point - profile->period_count].mean_duration_ns;
        }
        dataset_add(data, record);
    }
    return data;
}

/* The figure that shows the verdict comes first. */
static void name_figures(const log_findings *found, const log_profile *profile,
                         GPtrArray *figures) {
    if (profile->period_count > 0) {
        lines_add(figures, "lines y=throughput x=from case=periods title='Arrivals over time' "
                           "label=Requests");
        if (found->all.mean_duration_ns > 0)
            lines_add(figures, "lines y=latency_ns.mean x=from case=periods "
                               "title='Durations over time' label='Mean duration'");
        if (found->all.failed > 0)
            g_ptr_array_insert(figures, found->verdict == VERDICT_REFUSING ? 0 : -1,
                               g_strdup("lines y=lost x=from case=periods label=Failed "
                                        "title='Failed requests over time'"));
    }
    if (profile->level_count > 0)
        g_ptr_array_insert(figures, found->verdict == VERDICT_QUEUED ? 0 : -1,
                           g_strdup("lines y=latency_ns.mean x=in-flight case=levels "
                                    "title='Do requests slow one another?' label='Mean duration'"));
}

/* Twice the p99 of the work, rounded up to one digit: a target that some pool can meet. */
static double example_target_ms(const log_findings *found) {
    const request_log *demand = &found->reading->demand.whole;
    g_autofree histogram *work = g_new0(histogram, 1);
    for (size_t i = 0; i < demand->count; i++)
        histogram_record(work, (uint64_t)log_request_ns(&demand->requests[i]));
    double ms = fmax(2 * histogram_percentile(work, 99) / 1e6, 10);
    double unit = pow(10, floor(log10(ms)));
    return ceil(ms / unit) * unit;
}

static void add_next_step(const log_findings *found, const char *tune, sweep_manifest *manifest) {
    const char *obstacle =
        found->verdict == VERDICT_NO_DURATIONS
            ? "To size a pool from it, tell tune what a task costs, with --cpu and --block."
        : log_needs_threads(found)
            ? "To size a pool from it, give --log-threads, the max of the pool that served "
              "the log, or that server's --config."
        : !tune ? "To size a pool from it, pipe it to tune --log - as well."
                : NULL;
    if (obstacle) {
        verdict_add(manifest, PART_SUPPORT, obstacle);
        return;
    }
    g_autofree char *line = g_strdup_printf("%s --slo p99=%.0fms", tune, example_target_ms(found));
    verdict_add_snippet(manifest, "Size a pool from this log (put in your own latency target)",
                        line);
}

static short_text pace_in_words(const log_findings *found, const log_profile *profile) {
    short_text busiest =
        short_format(", and at %s in the busiest of %zu equal periods",
                     quantity(profile->periods[busiest_period(profile)].rate_per_s, "/s").text,
                     profile->period_count);
    return short_format("Requests came at %s%s.", quantity(found->rate_per_s, "/s").text,
                        profile->period_count > 1 ? busiest.text : "");
}

dataset *findings_page(const log_findings *found, const char *path, const char *tune) {
    log_profile profile = log_profile_of(found);
    dataset *data = records_of(&profile);
    sweep_manifest *manifest = data->manifest;
    name_figures(found, &profile, manifest->figures);

    g_autofree char *verdict = findings_verdict(found);
    g_autofree char *extent = findings_extent(found);
    g_autofree char *source = g_strconcat("read from ", path, NULL);
    verdict_begin(manifest, found->verdict == VERDICT_HEALTHY ? TONE_GOOD : TONE_DOUBTFUL, verdict);
    verdict_set_source(manifest, source);
    verdict_add(manifest, PART_SUPPORT, extent);
    if (found->span_ns > 0)
        verdict_add(manifest, PART_SUPPORT, pace_in_words(found, &profile).text);
    g_autoptr(GPtrArray) warnings = log_warnings(found);
    for (unsigned i = 0; i < warnings->len; i++)
        verdict_add(manifest, PART_WARNING, warnings->pdata[i]);
    add_next_step(found, tune, manifest);

    g_autoptr(columns) classes = classes_table(found, LOG_MOST_CLASSES);
    g_autoptr(columns) periods = periods_table(&profile, false);
    g_autoptr(columns) levels = levels_table(&profile);
    verdict_add_table(manifest, "Kinds of request", classes);
    verdict_add_table(manifest, "Over time", periods);
    verdict_add_table(manifest, "By the number of other requests in flight", levels);
    verdict_add(manifest, PART_ASSUMPTION,
                "The log is taken to hold every request, and to stand for a load that goes on.");
    if (found->all.mean_duration_ns > 0)
        verdict_add(manifest, PART_ASSUMPTION,
                    "A duration is the mean as logged. Work is the time for which a request is "
                    "taken to need a thread, without any waiting that could be told apart.");
    return data;
}
