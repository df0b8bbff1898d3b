/* Which combinations of two settings meet a target, or recover from an incident. */
#include "plots/kinds/kinds.h"

#include "plots/assets.h"

#include <math.h>

/* region.gp has a colour for each. */
enum { MEETS, MISSES, OVERLOADED, NEVER, DEADLOCKED };

/* Few enough digits for a cell. */
static short_text short_share(double share) {
    double step = share < 0.1 ? 0.001 : 0.01;
    return quantity_round(share < step ? share : round(share / step) * step, "share");
}

static short_text why_overloaded(const dataset *data, unsigned point) {
    bool callers = dataset_callers_matter(data, point);
    double share =
        dataset_estimate(data, point, callers ? METRIC_FAILED_SHARE : METRIC_LOST_SHARE).median;
    return share > 0 ? short_format("%s %s", short_share(share).text, callers ? "failed" : "lost")
                     : short_format("backlog");
}

/* Overload flatters a latency. These metrics measure the overload itself. */
static bool counts_failures(metric_id y) {
    metric_id metric = metric_source(y).metric;
    return metric == METRIC_RECOVERY || metric == METRIC_RECOVERED ||
           metric == METRIC_FAILED_SHARE || metric == METRIC_GOODPUT;
}

/* A median would hide a trial or two that never recovered. */
static int judge_recovery(const chart *figure, unsigned point, chart_mark *mark) {
    size_t count, recovered = 0;
    g_autofree double *times = dataset_samples(figure->data, point, METRIC_RECOVERY, &count);
    for (size_t i = 0; i < count; i++)
        recovered += isfinite(times[i]) != 0;
    if (recovered == 0)
        return NEVER;
    if (recovered < count)
        mark->label = short_format("%zu of %zu", recovered, count);
    else if (mark->value == 0)
        mark->label = short_format("at once");
    return recovered < count || mark->value > figure->target ? MISSES : MEETS;
}

static int judge(const chart *figure, unsigned point, chart_mark *mark) {
    if (point_deadlocked(figure->data, point))
        return DEADLOCKED;
    if (figure->y == METRIC_RECOVERY)
        return judge_recovery(figure, point, mark);
    if (mark->overloaded && !counts_failures(figure->y)) {
        mark->label = why_overloaded(figure->data, point);
        return OVERLOADED;
    }
    return (mark->value - figure->target) * metric_table[figure->y].better < 0 ? MISSES : MEETS;
}

static char *title_of(const chart *figure) {
    if (isnan(figure->target))
        return g_strdup("Where the service recovers, and how soon after the incident");
    return g_strdup_printf("Where %s meets %s", metric_table[figure->y].label,
                           quantity_round(figure->target, figure->unit).text);
}

static char *key_to_colours(const chart *figure) {
    bool deadlocks = false;
    for (unsigned i = 0; i < figure->points->len; i++)
        deadlocks |= point_deadlocked(figure->data, index_at(figure->points, i));
    return g_strconcat(isnan(figure->target) ? "blue: in every trial; orange: in some"
                                             : "blue: met; orange: missed",
                       figure->y == METRIC_RECOVERY ? "; red: not before the run ended"
                       : counts_failures(figure->y) ? ""
                                                    : "; grey: overloaded",
                       deadlocks ? "; black: deadlocked" : "", NULL);
}

static void region_fill(chart *figure, chart_panel *panel) {
    heatmap_kind.fill(figure, panel);
    for (unsigned i = 0; i < panel->marks->len; i++) {
        chart_mark *mark = &g_array_index(panel->marks, chart_mark, i);
        mark->value = mark->low = mark->high = judge(figure, index_at(panel->points, i), mark);
        mark->overloaded = false; /* its colour and label say so */
    }
    chart_set_text(&figure->title, title_of(figure));
    chart_set_text(&figure->method, key_to_colours(figure));
}

static bool region_check(const figure_spec *figure, GError **error) {
    return !isnan(figure->target) || figure->y == METRIC_RECOVERY ||
           bad_input(error, "a region needs a target, or y=recovery");
}

const figure_kind region_kind = {
    .name = "region",
    .script = REGION_GP,
    .layout = ALONG_GRID,
    .usual_metric = METRIC_LATENCY_P99,
    .fill = region_fill,
    .usual_x = "core",
    .check = region_check,
};
