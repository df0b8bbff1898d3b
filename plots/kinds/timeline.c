/* Pool size, queue length or rejections through one trial. */
#include "plots/kinds/kinds.h"

#include "plots/assets.h"

#include <math.h>

static bool timeline_check(const figure_spec *figure, GError **error) {
    return figure->y == METRIC_LARGEST_POOL || figure->y == METRIC_LARGEST_QUEUE ||
           figure->y == METRIC_REJECTED ||
           bad_input(error, "a timeline's y is threads, backlog or rejected");
}

/* The middle trial, unless only some other one was sampled. */
static const trial_record *sampled_trial(const dataset *data, unsigned point) {
    const trial_record *trial = dataset_middle_trial(data, point);
    const GPtrArray *trials = dataset_trials(data, point);
    for (unsigned i = 0; trial && !trial->timeline && i < trials->len; i++)
        trial = trial_at(trials, i);
    return trial && trial->timeline && trial->timeline_step_ns > 0 ? trial : NULL;
}

static bool timeline_has_data(const dataset *data, unsigned point) {
    return sampled_trial(data, point) != NULL;
}

static void timeline_fill(chart *figure, chart_panel *panel) {
    bool pool = figure->y == METRIC_LARGEST_POOL, queue = figure->y == METRIC_LARGEST_QUEUE;
    double end = 0;
    for (unsigned p = 0; p < panel->points->len; p++) {
        unsigned point = index_at(panel->points, p);
        const trial_record *trial = sampled_trial(figure->data, point);
        for (unsigned i = 0; i < trial->timeline->len; i++) {
            timeline_sample sample = g_array_index(trial->timeline, timeline_sample, i);
            double at = (i + 1) * trial->timeline_step_ns;
            double value = pool    ? sample.pool_size
                           : queue ? sample.queue_length
                                   : sample.rejected * 1e9 / trial->timeline_step_ns;
            chart_add_mark(panel, (chart_mark){figure->series_of_point[point], at, 0, value,
                                               .low = NAN, .high = NAN});
            end = fmax(end, at);
        }
    }
    axis_fit(&panel->along, 0, end, "ns", SCALE_LINEAR);
    const char *what = pool ? "pool size" : queue ? "queue length" : "rejections";
    chart_set_text(&figure->title, g_strconcat(what, " over time", NULL));
    chart_set_text(&figure->value_label, g_strdup(what));
    chart_set_text(&figure->along_label, g_strdup("time"));
    chart_set_text(&figure->method, g_strdup("one trial of each"));
    figure->unit = pool || queue ? "" : "/s";
}

const figure_kind timeline_kind = {
    .name = "timeline",
    .script = TIMELINE_GP,
    .layout = ALONG_NOTHING,
    .usual_metric = METRIC_LARGEST_POOL,
    .fill = timeline_fill,
    .has_data = timeline_has_data,
    .check = timeline_check,
};
