#include "plots/chart/chart.h"

#include "plots/rivals.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/summary.h"

#include <math.h>

enum { MOST_CHOSEN_SERIES = 10 };

void chart_set_text(char **member, char *text) {
    g_free(*member);
    *member = text;
}

void chart_add_mark(chart_panel *panel, chart_mark mark) {
    if (isfinite(mark.value) && mark.series < CHART_MOST_SERIES)
        g_array_append_val(panel->marks, mark);
}

bool point_deadlocked(const dataset *data, unsigned point) {
    return dataset_outcome(data, point).deadlocked;
}

bool some_point_deadlocked(const dataset *data) {
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (point_deadlocked(data, point))
            return true;
    return false;
}

chart_mark chart_mark_of(const chart *figure, unsigned point) {
    median_estimate estimate = dataset_estimate(figure->data, point, figure->y);
    return (chart_mark){.series = figure->series_of_point[point],
                        .value = estimate.median,
                        .low = estimate.low,
                        .high = estimate.high,
                        .overloaded = dataset_outcome(figure->data, point).overloaded,
                        .label = quantity(estimate.median, figure->unit),
                        .note = manifest_point_at(figure->data->manifest, point)->mark};
}

static void free_panel(void *pointer) {
    chart_panel *panel = pointer;
    g_free(panel->title);
    g_array_unref(panel->points);
    g_array_unref(panel->marks);
    axis_clear(&panel->along);
    axis_clear(&panel->rows);
    axis_clear(&panel->values);
    g_free(panel);
}

void chart_free(chart *figure) {
    for (unsigned i = 0; i < figure->series->len; i++)
        g_free(g_array_index(figure->series, chart_series, i).name);
    g_array_unref(figure->series);
    g_array_unref(figure->points);
    g_array_unref(figure->series_settings);
    g_ptr_array_unref(figure->panels);
    g_free(figure->series_of_point);
    g_free(figure->title);
    g_free(figure->subtitle);
    g_free(figure->along_label);
    g_free(figure->value_label);
    g_free(figure->method);
    g_free(figure);
}

/* The settings that already have a role. */
static GArray *taken_settings(const chart *figure) {
    GArray *taken = g_array_copy(figure->series_settings);
    if (figure->x >= 0)
        list_add(taken, figure->x);
    if (figure->rows >= 0)
        list_add(taken, figure->rows);
    return g_array_append_vals(taken, figure->spec->panels->data, figure->spec->panels->len);
}

/* The setting called `preferred` if it varies and is free, else the best there is. */
static int choose_axis(const chart *figure, const char *preferred) {
    const sweep_manifest *manifest = figure->data->manifest;
    g_autoptr(GArray) taken = taken_settings(figure);
    g_autoptr(GArray) varying = axes_among(manifest, figure->points);
    g_autoptr(GArray) machine = dividing_axes(manifest, false);
    g_array_append_vals(taken, machine->data, machine->len);
    g_autoptr(GArray) free_axes = list_without(varying, taken);
    int setting = preferred ? manifest_find_setting(manifest, preferred) : -1;
    if (setting < 0 || !list_has(free_axes, setting))
        setting = best_numeric_axis(manifest, figure->points, taken);
    return setting < 0 && free_axes->len > 0 ? (int)index_at(free_axes, 0) : setting;
}

static void choose_series(chart *figure) {
    const sweep_manifest *manifest = figure->data->manifest;
    g_autoptr(GArray) taken = taken_settings(figure);
    /* What only some rivals vary is part of their rows. */
    if (figure->spec->kind->layout == ALONG_REST && !figure->spec->kind->has_baseline &&
        cases_are_rivals(manifest, figure->points)) {
        g_autoptr(GArray) own = rivals_own_axes(manifest, figure->points);
        g_array_append_vals(taken, own->data, own->len);
    }
    g_autoptr(GArray) categorical = categorical_axes(manifest, figure->points);
    g_autoptr(GArray) candidates = list_without(categorical, taken);
    int numeric = best_numeric_axis(manifest, figure->points, taken);
    if (candidates->len == 0 && numeric >= 0)
        list_add(candidates, numeric);
    unsigned combinations = 1;
    for (unsigned i = 0; i < candidates->len; i++) {
        g_autoptr(GArray) levels = levels_among(manifest, figure->points, index_at(candidates, i));
        combinations *= levels->len;
        if (combinations > MOST_CHOSEN_SERIES || (i > 0 && figure->spec->kind->has_baseline))
            break;
        list_add(figure->series_settings, index_at(candidates, i));
    }
}

static bool settle_roles(chart *figure) {
    figure_layout layout = figure->spec->kind->layout;
    bool has_x = layout == ALONG_SETTING || layout == ALONG_GRID;
    figure->x = has_x ? figure->spec->x : -1;
    figure->rows = layout == ALONG_GRID ? figure->spec->rows : -1;
    if (layout == ALONG_GRID)
        g_array_set_size(figure->series_settings, 0);
    if (has_x && figure->x < 0)
        figure->x = choose_axis(figure, figure->spec->kind->usual_x);
    if (layout == ALONG_GRID && figure->rows < 0)
        figure->rows = choose_axis(figure, "max");
    if (layout != ALONG_GRID && figure->series_settings->len == 0)
        choose_series(figure);
    return (!has_x || figure->x >= 0) && (layout != ALONG_GRID || figure->rows >= 0);
}

/* False once the figure is full. */
static bool add_panel(chart *figure, GArray *points, const GArray *named_by, unsigned group,
                      unsigned facet) {
    if (figure->panels->len == CHART_MOST_PANELS) {
        figure->cut_short = true;
        return false;
    }
    chart_panel *panel = g_new(chart_panel, 1);
    *panel = (chart_panel){point_label(figure->data->manifest, index_at(points, 0), named_by),
                           g_array_ref(points), group,
                           .marks = g_array_new(FALSE, FALSE, sizeof(chart_mark)), .facet = facet};
    g_ptr_array_add(figure->panels, panel);
    figure->spec->kind->fill(figure, panel);
    if (panel->marks->len == 0)
        g_ptr_array_remove_index(figure->panels, figure->panels->len - 1);
    return true;
}

/* Every setting without another role splits the figure into small multiples, so that no mark ever
 * stands for two configurations. Cases come first, since each may vary different settings. */
static void make_panels(chart *figure) {
    const sweep_manifest *manifest = figure->data->manifest;
    bool gathers = figure->spec->kind->layout == ALONG_REST;
    unsigned facets = MAX(figure->spec->kind->facets, 1);
    g_autoptr(GArray) taken = taken_settings(figure);
    g_autoptr(GArray) all_dividing = dividing_axes(manifest, !gathers);
    g_autoptr(GArray) dividing = list_without(all_dividing, taken);
    g_autoptr(GPtrArray) groups = split_points(manifest, figure->points, dividing);
    for (unsigned g = 0; g < groups->len; g++) {
        g_autoptr(GArray) by = g_array_copy(dividing);
        g_array_append_vals(by, figure->spec->panels->data, figure->spec->panels->len);
        if (!gathers) {
            g_autoptr(GArray) rest = axes_needed(manifest, groups->pdata[g], taken);
            g_array_append_vals(by, rest->data, rest->len);
        }
        g_autoptr(GPtrArray) panels = split_points(manifest, groups->pdata[g], by);
        for (unsigned i = 0; i < panels->len; i++)
            for (unsigned f = 0; f < facets; f++)
                if (!add_panel(figure, panels->pdata[i], by, g * facets + f, f))
                    return;
    }
}

static void fit_values(const chart *figure, chart_panel *fitted) {
    bool intervals = figure->spec->kind->layout != ALONG_GRID;
    double least = figure->target, most = figure->target;
    for (unsigned p = 0; p < figure->panels->len; p++) {
        const chart_panel *panel = figure->panels->pdata[p];
        for (unsigned i = 0; panel->group == fitted->group && i < panel->marks->len; i++) {
            const chart_mark *mark = &g_array_index(panel->marks, chart_mark, i);
            least = fmin(least, mark->value);
            most = fmax(most, mark->value);
            /* One wild interval may run off the panel rather than flatten everything else. */
            if (intervals && !isnan(mark->low)) {
                least = fmin(least, fmax(mark->low, mark->value / 3));
                most = fmax(most, fmin(mark->high, mark->value > 0 ? mark->value * 3 : INFINITY));
            }
        }
    }
    axis_fit(&fitted->values, least, most, fitted->unit ? fitted->unit : figure->unit,
             figure->scale);
    /* Colour is no length, so it need not start at zero; but noise should not fill its range. */
    if (!intervals && !fitted->values.log)
        fitted->values.min = fmin(least, 0.7 * most);
}

static metric_id first_leading_metric(const dataset *data) {
    g_autoptr(GArray) leading = summary_leading_metrics(data);
    return leading->len ? index_at(leading, 0) : METRIC_THROUGHPUT;
}

/* What all the points share and others in the sweep do not, their tasks, and the sweep. */
static char *subtitle_of(const chart *figure) {
    const sweep_manifest *manifest = figure->data->manifest;
    if (manifest->page)
        return g_strdup("");
    g_autoptr(GArray) all = manifest_axes(manifest);
    g_autoptr(GArray) varying = axes_among(manifest, figure->points);
    g_autoptr(GArray) shared = list_without(all, varying);
    g_autofree char *own = words_for_points(manifest, figure->points, shared);
    g_autofree char *tasks = sentence_on_tasks(manifest, figure->points);
    g_autofree char *load = sentence_on_load(manifest, figure->points);
    GString *out = g_string_new(NULL);
    if (*own)
        g_string_append_printf(out, "%s.", capitalise(own));
    g_string_append_printf(out, "%s%s%s%s", *tasks ? " " : "", tasks, *load ? " " : "", load);
    if (manifest->title)
        g_string_append_printf(out, " Sweep: %.200s", manifest->title);
    return g_strchug(g_string_free(out, FALSE));
}

static bool has_something_to_show(const chart *figure, unsigned point) {
    const figure_kind *kind = figure->spec->kind;
    if (kind->has_data)
        return kind->has_data(figure->data, point);
    return dataset_point_measured(figure->data, point, figure->y) ||
           (kind->layout == ALONG_GRID && point_deadlocked(figure->data, point));
}

/* A grid has a cell for these. Elsewhere the worst outcomes would vanish without a word. */
static void tell_what_has_no_mark(chart *figure) {
    if (figure->spec->kind->layout == ALONG_GRID)
        return;
    unsigned deadlocked = 0, endless = 0;
    for (unsigned point = 0; point < figure->data->manifest->points->len; point++) {
        if (!figure_admits(figure->spec, figure->data->manifest, point))
            continue;
        deadlocked +=
            point_deadlocked(figure->data, point) && !has_something_to_show(figure, point);
        endless += figure->y == METRIC_RECOVERY &&
                   isinf(dataset_estimate(figure->data, point, figure->y).median);
    }
    if (endless)
        chart_set_text(&figure->method, g_strdup_printf("%s; not drawn: %u that never recovered",
                                                        figure->method, endless));
    if (deadlocked)
        chart_set_text(&figure->method, g_strdup_printf("%s; not drawn: %u that deadlocked",
                                                        figure->method, deadlocked));
}

chart *chart_new(const dataset *data, const figure_spec *spec) {
    metric_id y = spec->y == METRIC_COUNT ? first_leading_metric(data) : spec->y;
    g_autoptr(chart) figure = g_new(chart, 1);
    *figure = (chart){.data = data,
                      .spec = spec,
                      .points = index_list_new(),
                      .y = y,
                      .series_settings = g_array_copy(spec->series),
                      .title = g_strdup(metric_table[y].label),
                      .value_label = g_strdup(metric_table[y].label),
                      .method = data->manifest->page ? g_strdup("medians") : summary_method(data),
                      .unit = metric_table[y].unit,
                      .scale = spec->scale,
                      .target = spec->target,
                      .series = g_array_new(FALSE, FALSE, sizeof(chart_series)),
                      .panels = g_ptr_array_new_with_free_func(free_panel)};
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (figure_admits(spec, data->manifest, point) && has_something_to_show(figure, point))
            list_add(figure->points, point);
    if (figure->points->len == 0 || !settle_roles(figure))
        return NULL;
    chart_make_series(figure);
    make_panels(figure);
    tell_what_has_no_mark(figure);
    /* A page's cases only sort its records. */
    if (data->manifest->page && figure->panels->len == 1)
        ((chart_panel *)figure->panels->pdata[0])->title[0] = '\0';
    for (unsigned i = 0; i < figure->panels->len; i++)
        fit_values(figure, figure->panels->pdata[i]);
    figure->subtitle = subtitle_of(figure);
    capitalise(figure->title);
    capitalise(figure->along_label);
    capitalise(figure->value_label);
    if (spec->label)
        chart_set_text(&figure->value_label, g_strdup(spec->label));
    if (spec->title)
        chart_set_text(&figure->title, g_strdup(spec->title));
    return figure->panels->len ? g_steal_pointer(&figure) : NULL;
}
