/* A labelled row for each configuration, with a dot for each series: values, or ratios. */
#include "plots/kinds/kinds.h"

#include "plots/assets.h"
#include "plots/effects.h"
#include "plots/selection.h"
#include "plots/words/words.h"

#include <math.h>

/* The settings that label the rows: cases first, then whatever else tells the points apart. */
static GArray *row_settings(const chart *figure, const GArray *points) {
    const sweep_manifest *manifest = figure->data->manifest;
    g_autoptr(GArray) varying = axes_among(manifest, points);
    g_autoptr(GArray) dividing = dividing_axes(manifest, true);
    g_autoptr(GArray) given = g_array_copy(figure->series_settings);
    GArray *settings = index_list_new();
    for (unsigned i = 0; i < dividing->len; i++)
        if (list_has(varying, index_at(dividing, i)) && !list_has(given, index_at(dividing, i)))
            list_add(settings, index_at(dividing, i));
    g_array_append_vals(given, settings->data, settings->len);
    g_autoptr(GArray) rest = axes_needed(manifest, points, given);
    return g_array_append_vals(settings, rest->data, rest->len);
}

static unsigned row_count(const chart_panel *panel) {
    return panel->along.ticks ? panel->along.ticks->len : 0;
}

static bool add_row(chart *figure, chart_panel *panel, const GArray *settings, unsigned point) {
    if (row_count(panel) == CHART_MOST_ROWS) {
        figure->cut_short = true;
        return false;
    }
    g_autofree char *label = point_label(figure->data->manifest, point, settings);
    axis_add_tick(&panel->along, row_count(panel), label);
    return true;
}

/* Rows run downwards, and the series that share a row are fanned out within it. */
static void arrange_rows(chart_panel *panel) {
    unsigned slot[CHART_MOST_SERIES] = {0}, slots = 0;
    chart_mark *marks = (chart_mark *)panel->marks->data;
    for (unsigned i = 0; i < panel->marks->len; i++)
        if (!slot[marks[i].series])
            slot[marks[i].series] = ++slots;
    for (unsigned i = 0; i < panel->marks->len; i++)
        marks[i].at += (slot[marks[i].series] - (slots + 1) / 2.0) / (slots + 0.6);
    panel->along.min = row_count(panel) - 0.5;
    panel->along.max = -0.5;
}

static void dots_fill(chart *figure, chart_panel *panel) {
    g_autoptr(GArray) settings = row_settings(figure, panel->points);
    g_autoptr(GPtrArray) rows = split_points(figure->data->manifest, panel->points, settings);
    for (unsigned r = 0; r < rows->len; r++) {
        const GArray *row = rows->pdata[r];
        if (!add_row(figure, panel, settings, index_at(row, 0)))
            break;
        for (unsigned i = 0; i < row->len; i++) {
            chart_mark mark = chart_mark_of(figure, index_at(row, i));
            mark.at = r;
            chart_add_mark(panel, mark);
        }
    }
    arrange_rows(panel);
}

static void add_ratio(const chart *figure, chart_panel *panel, unsigned row, unsigned point,
                      ratio_estimate ratio, bool overloaded) {
    ratio_estimate bare = {ratio.ratio, NAN, NAN};
    chart_add_mark(panel, (chart_mark){.series = figure->series_of_point[point],
                                       .at = row,
                                       .value = ratio.ratio,
                                       .low = ratio.low,
                                       .high = ratio.high,
                                       .overloaded = overloaded,
                                       .label = quantity_ratio(bare)});
}

/* Series share the row of a mean with the same label. */
static void add_mean(const chart *figure, chart_panel *panel, const char *label, unsigned point,
                     contrast_summary summary) {
    unsigned row = 0;
    while (row < row_count(panel) &&
           !g_str_equal(g_array_index(panel->along.ticks, axis_tick, row).label, label))
        row++;
    if (row == row_count(panel))
        axis_add_tick(&panel->along, row, label);
    add_ratio(figure, panel, row, point, summary.mean, summary.overloaded > 0);
}

/* In the findings' words, unless the axis would cut them short. */
static char *conditions_that_fit(const sweep_manifest *manifest, const effect *group) {
    enum { LONGEST = 50 };
    g_autofree char *words = words_for_points(manifest, group->points, group->conditions);
    return g_utf8_strlen(words, -1) <= LONGEST
               ? g_steal_pointer(&words)
               : points_label(manifest, group->points, group->conditions);
}

/* One mean, unless the ratio depends on a setting: then one for each group that agrees. */
static void add_means_of(const chart *figure, chart_panel *panel, const GArray *pairs,
                         unsigned point) {
    const sweep_manifest *manifest = figure->data->manifest;
    unsigned setting = index_at(figure->series_settings, 0);
    unsigned level = level_of(manifest, point, setting);
    g_autoptr(GArray) telling = pairs_that_tell(figure->data, pairs, setting, level, figure->y);
    g_autoptr(GPtrArray) effects = effects_of(figure->data, telling, setting, figure->y, NULL);
    g_autoptr(GArray) cases = dividing_axes(manifest, true);
    bool depends = false;
    for (unsigned i = 0; i < effects->len; i++) {
        const effect *group = effects->pdata[i];
        g_autoptr(GArray) settings = list_without(group->conditions, cases);
        depends |= settings->len > 0;
        g_autofree char *words = conditions_that_fit(manifest, group);
        g_autofree char *label = g_strconcat("mean with ", words, NULL);
        if (*words && group->pairs->len > 1 && !(group->mixed && group->cases == 1))
            add_mean(figure, panel, label, point, group->summary);
    }
    if (!depends)
        add_mean(figure, panel, figure->cut_short ? "geometric mean of all" : "geometric mean",
                 point,
                 contrast_summarise(figure->data, telling->len ? telling : pairs, setting, level,
                                    figure->y));
}

static void add_means(const chart *figure, chart_panel *panel, const GArray *pairs) {
    g_autoptr(GArray) paired = index_list_new();
    for (unsigned i = 0; i < pairs->len; i++)
        list_add(paired, g_array_index(pairs, contrast_pair, i).point);
    g_autoptr(GPtrArray) levels =
        split_points(figure->data->manifest, paired, figure->series_settings);
    for (unsigned i = 0; i < levels->len && i < CHART_MOST_SERIES; i++)
        add_means_of(figure, panel, pairs, index_at(levels->pdata[i], 0));
}

static void name_ratio(chart *figure, unsigned setting, const GArray *baseline) {
    const metric_info *metric = &metric_table[figure->y];
    g_autofree char *base = contrast_baseline_name(figure->data->manifest, setting, baseline);
    bool accuracy = is_simulation_switch(manifest_setting_at(figure->data->manifest, setting));
    const char *better = accuracy                          ? " (1x is ideal)"
                         : metric->better == BETTER_HIGHER ? " (higher is better)"
                         : metric->better == BETTER_LOWER  ? " (lower is better)"
                                                           : "";
    chart_set_text(&figure->title, g_strdup_printf("%s relative to %s", metric->label, base));
    chart_set_text(&figure->value_label, g_strdup_printf("ratio of %s%s", metric->label, better));
    chart_set_text(&figure->method,
                   g_strdup_printf("ratios of medians with 95%% intervals; 1x is %s", base));
    figure->unit = "x";
    figure->scale = SCALE_LOG;
    figure->target = 1;
}

static void ratio_fill(chart *figure, chart_panel *panel) {
    if (figure->series_settings->len == 0)
        return;
    unsigned setting = index_at(figure->series_settings, 0);
    g_autoptr(GArray) baseline =
        contrast_baseline(figure->data->manifest, figure->points, setting, figure->spec->against);
    g_autoptr(GArray) pairs =
        contrast_pairs(figure->data, panel->points, setting, baseline, figure->y);
    const contrast_pair *pair = (const contrast_pair *)pairs->data;
    g_autoptr(GArray) paired = index_list_new();
    for (unsigned i = 0; i < pairs->len; i++)
        list_add(paired, pair[i].point);
    g_autoptr(GArray) settings = row_settings(figure, paired);
    for (unsigned i = 0; i < pairs->len; i++) {
        if ((i == 0 || pair[i].row != pair[i - 1].row) &&
            !add_row(figure, panel, settings, pair[i].point))
            break;
        add_ratio(figure, panel, row_count(panel) - 1, pair[i].point, pair[i].ratio,
                  pair[i].overloaded);
    }
    if (row_count(panel) > 1)
        add_means(figure, panel, pairs);
    arrange_rows(panel);
    name_ratio(figure, setting, baseline);
}

const figure_kind dots_kind = {
    .name = "dots",
    .script = DOTS_GP,
    .layout = ALONG_REST,
    .usual_metric = METRIC_COUNT,
    .fill = dots_fill,
};

const figure_kind ratio_kind = {
    .name = "ratio",
    .script = DOTS_GP,
    .layout = ALONG_REST,
    .usual_metric = METRIC_COUNT,
    .fill = ratio_fill,
    .has_baseline = true,
};
