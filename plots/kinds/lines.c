/* A metric against one setting, or as colour against two. */
#include "plots/kinds/kinds.h"

#include "plots/assets.h"
#include "plots/selection.h"
#include "plots/words/words.h"

#include <math.h>

static double *place_levels(chart_axis *axis, const chart *figure, const chart_panel *panel,
                            unsigned setting, bool evenly) {
    const sweep_manifest *manifest = figure->data->manifest;
    g_autoptr(GArray) levels = levels_among(manifest, panel->points, setting);
    return axis_of_levels(axis, manifest_setting_at(manifest, setting), levels, evenly);
}

/* Every point gets its cell, so that a grid's marks stay in step with its points. */
static void add_cell(const chart *figure, chart_panel *panel, unsigned point, chart_mark mark,
                     double row) {
    mark.row = row;
    if (point_deadlocked(figure->data, point))
        mark =
            (chart_mark){mark.series, mark.at, row, NAN, .label = {"deadlock"}, .note = mark.note};
    if (!isfinite(mark.value))
        mark.value = mark.low = mark.high = NAN;
    g_array_append_val(panel->marks, mark);
}

static bool some_cell_has_no_value(const chart *figure) {
    for (unsigned p = 0; p < figure->panels->len; p++) {
        const GArray *marks = ((chart_panel *)figure->panels->pdata[p])->marks;
        for (unsigned i = 0; i < marks->len; i++)
            if (isnan(g_array_index(marks, chart_mark, i).value))
                return true;
    }
    return false;
}

static void fill(chart *figure, chart_panel *panel, bool grid) {
    const sweep_manifest *manifest = figure->data->manifest;
    g_autofree double *at = place_levels(&panel->along, figure, panel, figure->x, grid);
    g_autofree double *row =
        grid ? place_levels(&panel->rows, figure, panel, figure->rows, true) : NULL;
    for (unsigned i = 0; i < panel->points->len; i++) {
        unsigned point = index_at(panel->points, i);
        chart_mark mark = chart_mark_of(figure, point);
        mark.at = at[level_of(manifest, point, figure->x)];
        if (grid)
            add_cell(figure, panel, point, mark, row[level_of(manifest, point, figure->rows)]);
        else
            chart_add_mark(panel, mark);
    }
    const manifest_setting *x = manifest_setting_at(manifest, figure->x);
    chart_set_text(&figure->along_label, g_strdup(x->label));
    g_autofree char *along = label_in_sentence(x);
    g_autofree char *rows =
        grid ? label_in_sentence(manifest_setting_at(manifest, figure->rows)) : NULL;
    chart_set_text(&figure->title, g_strconcat(metric_table[figure->y].label, " by ", along,
                                               grid ? " and " : NULL, rows, NULL));
}

/* Series are nudged apart, so that no interval hides another. */
static void lines_fill(chart *figure, chart_panel *panel) {
    fill(figure, panel, false);
    const chart_axis *axis = &panel->along;
    double step = fmin(0.012, 0.06 / figure->series->len);
    for (unsigned i = 0; i < panel->marks->len; i++) {
        chart_mark *mark = &g_array_index(panel->marks, chart_mark, i);
        double nudge = step * (mark->series - (figure->series->len - 1) / 2.0);
        mark->row = axis->log ? mark->at * pow(axis->max / axis->min, nudge)
                              : mark->at + nudge * (axis->max - axis->min);
    }
}

static void heatmap_fill(chart *figure, chart_panel *panel) {
    fill(figure, panel, true);
    /* Where max only follows core, the map would be a diagonal. */
    if (panel->marks->len == panel->along.ticks->len && panel->marks->len == panel->rows.ticks->len)
        g_array_set_size(panel->marks, 0);
    chart_set_text(&figure->method, g_strdup(some_cell_has_no_value(figure)
                                                 ? "medians; a white cell has no number"
                                                 : "medians; a blank cell was not measured"));
}

const figure_kind lines_kind = {
    .name = "lines",
    .script = LINES_GP,
    .layout = ALONG_SETTING,
    .usual_metric = METRIC_COUNT,
    .fill = lines_fill,
};

const figure_kind load_kind = {
    .name = "load",
    .script = LINES_GP,
    .layout = ALONG_SETTING,
    .usual_metric = METRIC_LATENCY_P99,
    .fill = lines_fill,
    .usual_x = "rate",
};

const figure_kind heatmap_kind = {
    .name = "heatmap",
    .script = HEATMAP_GP,
    .layout = ALONG_GRID,
    .usual_metric = METRIC_COUNT,
    .fill = heatmap_fill,
    .usual_x = "core",
};
