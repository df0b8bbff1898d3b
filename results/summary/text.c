/* The tables that a terminal shows. */
#include "results/summary.h"

#include "results/formats/columns.h"
#include "results/formats/quantity.h"
#include "results/summary/parts.h"

#include <math.h>

static bool ever_above_zero(const dataset *data, metric_id metric) {
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (dataset_estimate(data, point, metric).median > 0)
            return true;
    return false;
}

static bool is_of_callers(metric_id metric) {
    return metric >= METRIC_REQUESTS && metric <= METRIC_RECOVERED;
}

static bool callers_ever_matter(const dataset *data) {
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (dataset_callers_matter(data, point))
            return true;
    return false;
}

GArray *summary_leading_metrics(const dataset *data) {
    static const unsigned leading[] = {
        METRIC_TIME_PER_OP, METRIC_CPU_PER_OP,   METRIC_THROUGHPUT,   METRIC_LATENCY_P50,
        METRIC_LATENCY_P99, METRIC_LOST_SHARE,   METRIC_GOODPUT,      METRIC_FAILED_SHARE,
        METRIC_RECOVERY,    METRIC_LARGEST_POOL, METRIC_CPU_PER_TASK,
    };
    GArray *metrics = index_list_new();
    bool callers = callers_ever_matter(data);
    for (size_t i = 0; i < G_N_ELEMENTS(leading); i++)
        if (is_of_callers(leading[i]) ? callers && dataset_measured(data, leading[i])
                                      : ever_above_zero(data, leading[i]))
            g_array_append_val(metrics, leading[i]);
    return metrics;
}

static void add_note(GString *notes, const char *note) {
    g_string_append_printf(notes, "%s%s", notes->len ? "; " : "", note);
}

char *summary_point_notes(const dataset *data, unsigned point) {
    point_outcome outcome = dataset_outcome(data, point);
    const char *skipped = manifest_point_at(data->manifest, point)->skipped;
    GString *notes = g_string_new(NULL);
    if (skipped)
        g_string_append_printf(notes, "skipped: %s", skipped);
    else if (outcome.sound + outcome.failed == 0)
        add_note(notes, "not run");
    if (outcome.simulated)
        add_note(notes, "simulated");
    if (outcome.overloaded)
        add_note(notes, "overloaded");
    if (outcome.late_generator)
        add_note(notes, "late generator");
    if (outcome.failure)
        add_note(notes, short_format("%u of %u %s", outcome.failed, outcome.failed + outcome.sound,
                                     trial_status_name(outcome.failure->status))
                            .text);
    return g_string_free(notes, FALSE);
}

char *summary_method(const dataset *data) {
    unsigned least = G_MAXUINT, most = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        unsigned sound = dataset_outcome(data, point).sound;
        least = sound ? MIN(least, sound) : least;
        most = MAX(most, sound);
    }
    if (most < 2)
        return g_strdup(most ? "one trial each, so no intervals" : "no sound trials");
    short_text trials =
        least == most ? short_format("%u", most) : short_format("%u to %u", least, most);
    return g_strdup_printf(
        "medians of %s trials with %s%.0f%% intervals", trials.text,
        least == most ? "" : "at least ",
        100 * fmin(statistics_median_confidence(MAX(least, 2)), STATISTICS_CONFIDENCE));
}

static bool in_times_group(metric_id metric) {
    return metric >= METRIC_LATENCY_MEAN && metric <= METRIC_SERVICE_MAX;
}

/* Each group of times is one row, with its statistics side by side. */
static void append_times(GString *out, const dataset *data, unsigned point) {
    g_autoptr(columns) table = columns_new();
    columns_left(table, "");
    for (size_t i = 0; i < TIME_STATISTIC_COUNT; i++)
        columns_right(table, time_statistics[i].name);
    columns_left(table, dataset_outcome(data, point).sound > 1 ? "interval of p99" : "");
    bool any = false;
    for (metric_id mean = METRIC_LATENCY_MEAN; in_times_group(mean); mean += TIME_STATISTIC_COUNT) {
        if (!dataset_point_measured(data, point, mean))
            continue;
        any = true;
        columns_end_row(table);
        columns_left(table, metric_table[mean].label + strlen("mean "));
        for (size_t i = 0; i < TIME_STATISTIC_COUNT; i++)
            columns_right(table,
                          quantity(dataset_estimate(data, point, mean + i).median, "ns").text);
        metric_id p99 = mean + METRIC_LATENCY_P99 - METRIC_LATENCY_MEAN;
        columns_left(table, quantity_interval(dataset_estimate(data, point, p99), "ns").text);
    }
    if (any) {
        g_string_append_c(out, '\n');
        columns_append_to(table, out);
    }
}

static bool deserves_row(const dataset *data, unsigned point, metric_id metric,
                         median_estimate estimate) {
    if (estimate.samples == 0 || in_times_group(metric) || metric == METRIC_RECOVERED)
        return false;
    if (is_of_callers(metric))
        return dataset_callers_matter(data, point);
    bool all_zero = estimate.median == 0 && !(estimate.high > 0);
    return !all_zero || metric <= METRIC_REJECTED || metric == METRIC_THROUGHPUT;
}

static void append_other_metrics(GString *out, const dataset *data, unsigned point) {
    size_t sound = dataset_outcome(data, point).sound;
    g_autoptr(columns) table = columns_new();
    if (sound > 1) {
        columns_left(table, "");
        columns_right(table, short_format("median of %zu", sound).text);
        columns_left(
            table, short_format("%.0f%% interval", 100 * statistics_median_confidence(sound)).text);
    }
    for (metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        median_estimate estimate = dataset_estimate(data, point, metric);
        if (!deserves_row(data, point, metric, estimate))
            continue;
        const char *unit = metric_table[metric].unit;
        columns_end_row(table);
        columns_left(table, metric_table[metric].label);
        columns_right(table, quantity(estimate.median, unit).text);
        columns_left(table,
                     estimate.low < estimate.high ? quantity_interval(estimate, unit).text : "");
    }
    columns_append_to(table, out);
}

char *summary_point_text(const dataset *data, unsigned point) {
    GString *out = g_string_new(NULL);
    append_other_metrics(out, data, point);
    append_times(out, data, point);
    summary_append_parts(out, data, point);
    g_autofree char *notes = summary_point_notes(data, point);
    if (*notes)
        g_string_append_printf(out, "%s%s\n", out->len ? "\n" : "", notes);
    return g_string_free(out, FALSE);
}

static void add_sweep_row(columns *table, const dataset *data, unsigned point, const GArray *axes,
                          const GArray *metrics) {
    columns_end_row(table);
    for (unsigned i = 0; i < axes->len; i++)
        columns_left(table, manifest_value(data->manifest, point, index_at(axes, i))->text);
    for (unsigned i = 0; i < metrics->len; i++) {
        metric_id metric = index_at(metrics, i);
        median_estimate estimate = dataset_estimate(data, point, metric);
        double spread = estimate_spread(estimate);
        columns_right(table, quantity(estimate.median, metric_table[metric].unit).text);
        if (metric_is_headline(metric))
            columns_right(table,
                          isfinite(spread) ? short_format("±%.0f%%", 100 * spread).text : "");
    }
    g_autofree char *notes = summary_point_notes(data, point);
    columns_left(table, notes);
}

char *summary_sweep_text(const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) axes = manifest_axes(manifest);
    g_autoptr(GArray) metrics = summary_leading_metrics(data);
    g_autoptr(columns) table = columns_new();
    for (unsigned i = 0; i < axes->len; i++)
        columns_left(table, manifest_setting_at(manifest, index_at(axes, i))->name);
    for (unsigned i = 0; i < metrics->len; i++) {
        columns_right(table, metric_table[index_at(metrics, i)].alias);
        if (metric_is_headline(index_at(metrics, i)))
            columns_right(table, "");
    }
    for (unsigned point = 0; point < manifest->points->len; point++)
        if (manifest_measures(manifest, point))
            add_sweep_row(table, data, point, axes, metrics);

    GString *out = g_string_new(NULL);
    columns_append_to(table, out);
    g_autofree char *method = summary_method(data);
    g_string_append_printf(out, "(%s)\n", method);
    g_autoptr(GPtrArray) skipped = summary_skipped(data);
    for (unsigned i = 0; i < skipped->len; i++)
        g_string_append_printf(out, "%s\n", (char *)skipped->pdata[i]);
    return g_string_free(out, FALSE);
}
