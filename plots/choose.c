#include "plots/specs.h"

#include "plots/kinds/kinds.h"
#include "plots/selection.h"
#include "results/summary.h"

enum { MOST_CURVES = 48, MOST_BENCHMARKS = 48 };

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

static void choose_for_sweep(const dataset *data, GPtrArray *figures) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) points = sound_points(data);
    g_autoptr(GArray) axes = axes_among(manifest, points);
    g_autoptr(GArray) categorical = categorical_axes(manifest, points);
    g_autoptr(GArray) metrics = summary_leading_metrics(data);
    g_autoptr(GArray) none = index_list_new();
    bool numeric = best_numeric_axis(manifest, points, none) >= 0;

    for (unsigned i = 0; i < metrics->len; i++) {
        metric_id metric = index_at(metrics, i);
        if (metric_is_headline(metric) || metric == METRIC_LOST_SHARE)
            add(figures, numeric ? &lines_kind : &dots_kind, metric);
    }
    for (unsigned i = 0; i < metrics->len; i++) {
        metric_id metric = index_at(metrics, i);
        if (metric_is_headline(metric) && is_axis(manifest, axes, "core") &&
            is_axis(manifest, axes, "max"))
            add(figures, &heatmap_kind, metric);
        if (metric_is_headline(metric) && categorical->len > 0)
            add(figures, &ratio_kind, metric);
    }
    if (points->len <= MOST_CURVES) {
        add(figures, &percentiles_kind, METRIC_LATENCY_P99);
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
