/* Latency by percentile, on an axis that gives each further nine the same width. */
#include "plots/kinds/kinds.h"

#include "plots/assets.h"

#include <math.h>

static double nines(double percent) {
    return -log10(1 - percent / 100);
}

static bool percentiles_has_data(const dataset *data, unsigned point) {
    const trial_record *trial = dataset_middle_trial(data, point);
    return trial && !isnan(trial->curve[1]);
}

static median_estimate curve_estimate(const GPtrArray *trials, int step) {
    g_autofree double *samples = g_new(double, trials->len);
    size_t count = 0;
    for (unsigned i = 0; i < trials->len; i++)
        if (!isnan(trial_at(trials, i)->curve[step]))
            samples[count++] = trial_at(trials, i)->curve[step];
    return statistics_median(samples, count);
}

/* A curve ends where one of its trials has too few tasks to tell. */
static void add_curve(const chart *figure, chart_panel *panel, unsigned point) {
    point_outcome outcome = dataset_outcome(figure->data, point);
    /* Step 0 is the minimum, which would stretch the axis and says little. */
    for (int step = 1; step < CURVE_POINTS; step++) {
        median_estimate estimate = curve_estimate(dataset_trials(figure->data, point), step);
        if (estimate.samples < outcome.sound)
            break;
        double at = nines(curve_percentiles[step]);
        chart_add_mark(panel, (chart_mark){.series = figure->series_of_point[point],
                                           .at = at,
                                           .value = estimate.median,
                                           .low = estimate.low,
                                           .high = estimate.high,
                                           .overloaded = outcome.overloaded});
        panel->along.max = fmax(panel->along.max, at + 0.05);
    }
}

static void percentiles_fill(chart *figure, chart_panel *panel) {
    static const double ticks[] = {50, 90, 99, 99.9, 99.99, 99.999};
    for (unsigned i = 0; i < panel->points->len; i++)
        add_curve(figure, panel, index_at(panel->points, i));
    for (size_t i = 0; i < G_N_ELEMENTS(ticks) && nines(ticks[i]) < panel->along.max; i++)
        axis_add_tick(&panel->along, nines(ticks[i]), quantity_plain(ticks[i]).text);
    chart_set_text(&figure->title, g_strdup("latency by percentile"));
    chart_set_text(&figure->along_label, g_strdup("percentile"));
    chart_set_text(&figure->value_label, g_strdup("latency"));
    figure->unit = "ns";
}

const figure_kind percentiles_kind = {
    .name = "percentiles",
    .script = PERCENTILES_GP,
    .layout = ALONG_NOTHING,
    .usual_metric = METRIC_LATENCY_P99,
    .fill = percentiles_fill,
    .has_data = percentiles_has_data,
    .subject = "latency",
};
