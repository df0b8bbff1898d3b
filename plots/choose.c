#include "plots/specs.h"

#include "plots/chart/chart.h"
#include "plots/kinds/kinds.h"
#include "plots/rivals.h"
#include "plots/selection.h"
#include "results/summary.h"

#include <math.h>

enum { MOST_CURVES = 48, MOST_BENCHMARKS = 48, MOST_INCIDENTS = 4 };

static figure_spec *add(GPtrArray *figures, const figure_kind *kind, metric_id y) {
    figure_spec *figure = figure_new(kind);
    figure->y = y;
    g_ptr_array_add(figures, figure);
    return figure;
}

static bool is_axis(const sweep_manifest *manifest, const GArray *axes, const char *name) {
    int setting = manifest_find_setting(manifest, name);
    return setting >= 0 && list_has(axes, setting);
}

/* The first of the axes that is this setting, flat or of a pool; or -1. */
static int pool_axis(const sweep_manifest *manifest, const GArray *axes, const char *name) {
    g_autofree char *dotted = g_strconcat(".", name, NULL);
    for (unsigned i = 0; i < axes->len; i++) {
        const char *own = manifest_setting_at(manifest, index_at(axes, i))->name;
        if (g_str_equal(own, name) || g_str_has_suffix(own, dotted))
            return (int)index_at(axes, i);
    }
    return -1;
}

/* Over capacity and threads where they vary, and over any other two numbers where they do not. */
static void add_grid(const sweep_manifest *manifest, GPtrArray *figures, const figure_kind *kind,
                     metric_id y) {
    g_autoptr(GArray) axes = manifest_axes(manifest);
    unsigned numbers = 0;
    for (unsigned i = 0; i < axes->len; i++)
        numbers += setting_is_numeric(manifest_setting_at(manifest, index_at(axes, i)));
    if (numbers < 2)
        return;
    figure_spec *figure = add(figures, kind, y);
    figure->x = pool_axis(manifest, axes, "capacity");
    figure->rows = pool_axis(manifest, axes, "max");
    if (figure->rows < 0)
        figure->rows = pool_axis(manifest, axes, "core");
}

/* More than a few timelines cannot be told apart, so the two extremes then stand for them all. */
static void add_incident(const dataset *data, const GArray *sound, GPtrArray *figures) {
    figure_spec *figure = add(figures, &incident_kind, METRIC_GOODPUT);
    figure->only = index_list_new();
    unsigned best = 0, worst = 0;
    double least = INFINITY, most = -INFINITY;
    for (unsigned i = 0; i < sound->len; i++) {
        unsigned point = index_at(sound, i);
        if (!incident_kind.has_data(data, point))
            continue;
        list_add(figure->only, point);
        double failed = dataset_estimate(data, point, METRIC_FAILED_SHARE).median;
        best = failed < least ? point : best;
        worst = failed >= most ? point : worst;
        least = fmin(least, failed);
        most = fmax(most, failed);
    }
    if (figure->only->len > MOST_INCIDENTS) {
        g_array_set_size(figure->only, 0);
        list_add(figure->only, best);
        list_add(figure->only, worst);
        figure->title = g_strdup("Through the incident, with the fewest failures and the most");
    }
    g_autoptr(GArray) varying = axes_among(data->manifest, figure->only);
    g_autoptr(GArray) machines = dividing_axes(data->manifest, false);
    g_array_unref(figure->series);
    figure->series = list_without(varying, machines);
}

/* Rival cases share a panel: as lines along a number that they all vary, or else as rows. */
static void add_overview(const sweep_manifest *manifest, const GArray *points, GPtrArray *figures,
                         metric_id metric) {
    bool are_rivals = cases_are_rivals(manifest, points);
    g_autoptr(GArray) unshared = are_rivals ? rivals_own_axes(manifest, points) : index_list_new();
    int x = best_numeric_axis(manifest, points, unshared);
    figure_spec *figure = add(figures, x >= 0 ? &lines_kind : &dots_kind, metric);
    if (are_rivals && x >= 0) {
        figure->x = x;
        list_add(figure->series, manifest_find_setting(manifest, "case"));
    }
}

static void choose_for_sweep(const dataset *data, GPtrArray *figures) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) points = sound_points(data);
    g_autoptr(GArray) axes = axes_among(manifest, points);
    g_autoptr(GArray) categorical = categorical_axes(manifest, points);
    g_autoptr(GArray) metrics = summary_leading_metrics(data);
    bool incident = dataset_measured(data, METRIC_RECOVERY);

    if (incident) {
        add_grid(manifest, figures, &region_kind, METRIC_RECOVERY);
        add_incident(data, points, figures);
        add_overview(manifest, points, figures, METRIC_FAILED_SHARE);
    } else if (some_point_deadlocked(data)) {
        add_grid(manifest, figures, &heatmap_kind, METRIC_THROUGHPUT);
    }
    for (unsigned i = 0; i < metrics->len; i++) {
        metric_id metric = index_at(metrics, i);
        if (metric_is_headline(metric) || metric == METRIC_LOST_SHARE)
            add_overview(manifest, points, figures, metric);
    }
    for (unsigned i = 0; i < metrics->len; i++) {
        metric_id metric = index_at(metrics, i);
        if (metric_is_headline(metric) && is_axis(manifest, axes, "core") &&
            is_axis(manifest, axes, "max"))
            add(figures, &heatmap_kind, metric);
        if (metric_is_headline(metric) && categorical->len > 0)
            add(figures, &ratio_kind, metric);
    }
    if (points->len <= MOST_CURVES)
        add(figures, &percentiles_kind, METRIC_LATENCY_P99);
    if (points->len <= MOST_CURVES && !incident) {
        add(figures, &timeline_kind, METRIC_LARGEST_POOL);
        add(figures, &timeline_kind, METRIC_LARGEST_QUEUE);
    }
}

/* Micro-benchmarks share neither variants nor axes, so each has a figure of its own. */
static void choose_by_benchmark(const dataset *data, unsigned setting, GPtrArray *figures) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) points = sound_points(data);
    g_autoptr(GArray) by = index_list_new();
    list_add(by, setting);
    g_autoptr(GPtrArray) benchmarks = split_points(manifest, points, by);
    for (unsigned i = 0; i < MIN(benchmarks->len, MOST_BENCHMARKS); i++) {
        const GArray *own = benchmarks->pdata[i];
        bool numeric = best_numeric_axis(manifest, own, by) >= 0;
        figure_spec *figure = add(figures, numeric ? &lines_kind : &dots_kind, METRIC_TIME_PER_OP);
        figure_filter only = {setting, level_of(manifest, index_at(own, 0), setting)};
        g_array_append_val(figure->where, only);
        g_autofree char *name = point_label(manifest, index_at(own, 0), by);
        figure->title = g_strdup_printf("Time per operation: %s", name);
    }
}

static void choose(const dataset *data, GPtrArray *figures) {
    g_autoptr(GArray) axes = manifest_axes(data->manifest);
    if (is_axis(data->manifest, axes, "benchmark") && dataset_measured(data, METRIC_TIME_PER_OP))
        choose_by_benchmark(data, manifest_find_setting(data->manifest, "benchmark"), figures);
    else
        choose_for_sweep(data, figures);
}

GPtrArray *figures_for(const dataset *data, GError **error) {
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    const GPtrArray *named = data->manifest->figures;
    for (unsigned i = 0; i < named->len; i++) {
        figure_spec *figure = figure_parse(data->manifest, named->pdata[i], error);
        if (!figure)
            return NULL;
        g_ptr_array_add(figures, figure);
    }
    if (named->len == 0)
        choose(data, figures);
    return g_steal_pointer(&figures);
}
