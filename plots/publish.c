/* Writes a folder's derived files. */
#include "plots/plots.h"

#include "plots/added.h"
#include "plots/effects.h"
#include "plots/gnuplot/draw.h"
#include "plots/report/report.h"
#include "plots/specs.h"
#include "results/folder.h"
#include "results/formats/file.h"
#include "results/summary.h"

enum { LONGEST_NAME = 60 };

bool plots_check(const sweep_manifest *manifest, GError **error) {
    for (unsigned i = 0; i < manifest->figures->len; i++) {
        g_autoptr(figure_spec) figure = figure_parse(manifest, manifest->figures->pdata[i], error);
        if (!figure)
            return false;
    }
    return true;
}

static bool has_any_open_load(const sweep_manifest *manifest) {
    for (unsigned point = 0; point < manifest->points->len; point++)
        if (has_open_load(manifest, point))
            return true;
    return false;
}

static bool refuse_unmeasured(const dataset *data, const char *text, metric_id metric,
                              GError **error) {
    bool lacks_rate = metric >= METRIC_LATENCY_MEAN && metric <= METRIC_LATENCY_MAX &&
                      !dataset_measured(data, METRIC_LATENCY_P50) &&
                      dataset_measured(data, METRIC_THROUGHPUT) &&
                      !has_any_open_load(data->manifest);
    return bad_input(
        error, "figure '%s' would be empty: no point measured %s%s", text,
        metric_table[metric].label,
        lacks_rate ? ", because a flood has no latency; sweep with --rate to measure it" : "");
}

bool plots_check_drawable(const dataset *data, const GPtrArray *figures, GError **error) {
    for (unsigned i = 0; i < figures->len; i++) {
        const char *text = figures->pdata[i];
        g_autoptr(figure_spec) spec = figure_parse(data->manifest, text, error);
        if (!spec)
            return false;
        g_autoptr(chart) figure = chart_new(data, spec);
        if (!figure && spec->y < METRIC_COUNT && !dataset_measured(data, spec->y))
            return refuse_unmeasured(data, text, spec->y, error);
        if (!figure)
            return bad_input(error,
                             "figure '%s' would be empty: no point has its metric and passes its "
                             "filters, or no setting varies as this kind of figure needs",
                             text);
    }
    return true;
}

sweep_findings *plots_findings(const dataset *data) {
    g_autoptr(GPtrArray) specs = figures_for(data, NULL);
    g_autoptr(GPtrArray) charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_free);
    for (unsigned i = 0; specs && i < specs->len; i++) {
        chart *figure = chart_new(data, specs->pdata[i]);
        if (figure)
            g_ptr_array_add(charts, figure);
    }
    return findings_new(data, charts);
}

/* "01-lines-throughput-by-core", which is safe within quotes in a script. */
static char *file_name(const chart *figure, unsigned number) {
    const figure_kind *kind = figure->spec->kind;
    const char *x =
        figure->x < 0 ? NULL : manifest_setting_at(figure->data->manifest, figure->x)->name;
    char *name = g_strdup_printf("%02u-%s-%.*s%s%.*s", number, kind->name, LONGEST_NAME,
                                 kind->subject ? kind->subject : metric_table[figure->y].alias,
                                 x ? "-by-" : "", LONGEST_NAME, x ? x : "");
    return g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '-');
}

static void clear_figure(void *pointer) {
    report_figure *figure = pointer;
    g_free(figure->name);
    chart_free(figure->drawn);
    g_free(figure->numbers);
    g_free(figure->svg);
}

/* Returns their names, which stay the figures'. */
static GPtrArray *add_figures(const dataset *data, const GPtrArray *specs, GArray *figures) {
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < specs->len; i++) {
        chart *figure = chart_new(data, specs->pdata[i]);
        if (!figure)
            continue;
        report_figure added = {figure, file_name(figure, figures->len + 1), NULL, NULL};
        g_array_append_val(figures, added);
        g_ptr_array_add(names, added.name);
    }
    return names;
}

static bool write_scripts(const char *folder, GArray *figures, GError **error) {
    for (unsigned i = 0; i < figures->len; i++) {
        report_figure *figure = &g_array_index(figures, report_figure, i);
        figure->numbers = draw_write_sources(folder, figure->name, figure->drawn, error);
        if (!figure->numbers)
            return false;
    }
    return true;
}

static bool draw(const char *folder, GArray *figures, const GPtrArray *names, plot_formats formats,
                 GError **error) {
    if (!draw_figures(folder, names, "svg", true, error))
        return false;
    for (unsigned i = 0; i < figures->len; i++) {
        report_figure *figure = &g_array_index(figures, report_figure, i);
        g_autofree char *path = g_strdup_printf("%s/%s.svg", folder, figure->name);
        if (!g_file_get_contents(path, &figure->svg, NULL, error))
            return false;
    }
    return draw_figures(folder, names, "png", formats & PLOT_PNG, error) &&
           draw_figures(folder, names, "pdf", formats & PLOT_PDF, error);
}

bool plots_publish(const dataset *data, const char *folder, plot_formats formats, char **shelter,
                   GError **error) {
    g_autofree char *plots = g_build_filename(folder, "plots", NULL);
    g_autoptr(GPtrArray) specs = figures_for(data, error);
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(report_figure));
    g_array_set_clear_func(figures, clear_figure);
    if (!specs || !added_figures_read(data->manifest, folder, specs, error) ||
        !file_make_folder(plots, error) || !summary_write_files(data, folder, error))
        return false;
    g_autoptr(GPtrArray) names = add_figures(data, specs, figures);
    g_autofree char *unreported = NULL;
    if (!draw_make_room(plots, names, shelter ? shelter : &unreported, error) ||
        !write_scripts(plots, figures, error))
        return false;

    /* The report is written even if the figures cannot be drawn. */
    g_autoptr(GError) undrawn = NULL;
    bool drawn = draw(plots, figures, names, formats, &undrawn);
    g_autoptr(GString) html = report_html(data, figures);
    if (!file_write(folder, "report.html", html, error))
        return false;
    if (!drawn)
        g_propagate_error(error, g_steal_pointer(&undrawn));
    return drawn;
}

bool plots_store(const dataset *data, const char *folder, plot_formats formats, GError **error) {
    g_autoptr(dataset) stored =
        folder_write(folder, data, error) ? folder_read(folder, error) : NULL;
    return stored && plots_publish(stored, folder, formats, NULL, error);
}
