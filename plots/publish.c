/* Writes a folder's derived files, and has gnuplot draw the figures. */
#include "plots/plots.h"

#include "plots/gnuplot/script.h"
#include "plots/report/report.h"
#include "results/formats/file.h"
#include "results/summary.h"

#include <glib/gstdio.h>

enum { LONGEST_NAME = 60 };

static const char *const drawn_formats[] = {"svg", "png", "pdf"};

bool plots_check(const sweep_manifest *manifest, GError **error) {
    for (unsigned i = 0; i < manifest->figures->len; i++) {
        g_autoptr(figure_spec) figure = figure_parse(manifest, manifest->figures->pdata[i], error);
        if (!figure)
            return false;
    }
    return true;
}

static char *path_of(const char *folder, const char *name, const char *extension) {
    return g_strdup_printf("%s/%s.%s", folder, name, extension);
}

/* "01-lines-throughput-by-core" */
static char *file_name(const chart *figure, unsigned number) {
    const char *x =
        figure->x < 0 ? NULL : manifest_setting_at(figure->data->manifest, figure->x)->name;
    char *name = g_strdup_printf(
        "%02u-%s-%s%s%.*s", number, figure->spec->kind->name,
        figure_is(figure->spec, "percentiles") ? "latency" : metric_table[figure->y].alias,
        x ? "-by-" : "", LONGEST_NAME, x ? x : "");
    return g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '-');
}

static bool run_gnuplot(const char *folder, const char *name, const char *format, GError **error) {
    g_autofree char *choice = g_strdup_printf("format='%s'", format);
    g_autofree char *script = g_strconcat(name, ".gp", NULL);
    /* The user's locale and ~/.gnuplot would change the bytes. */
    char *argv[] = {"gnuplot", "--default-settings", "-e", choice, script, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *complaint = NULL;
    g_autoptr(GError) problem = NULL;
    int status;
    if (!g_spawn_sync(folder, argv, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, &complaint, &status, &problem))
        return results_fail(error, RESULTS_ERROR_FAILED,
                            "cannot draw the figures: %s. The results are saved; install gnuplot "
                            "(Debian: gnuplot-nox), then run `poolbench plot` on the folder",
                            problem->message);
    return g_spawn_check_wait_status(status, NULL) ||
           results_fail(error, RESULTS_ERROR_FAILED,
                        "gnuplot failed on %s/%s (the results are saved): %s", folder, script,
                        g_strstrip(complaint));
}

/* A PNG or PDF from an earlier request is drawn again, so that it never shows older data. */
static char *draw(const char *folder, const char *name, plot_formats formats, GError **error) {
    for (unsigned i = 0; i < G_N_ELEMENTS(drawn_formats); i++) {
        g_autofree char *path = path_of(folder, name, drawn_formats[i]);
        bool wanted = i == 0 || formats & i || g_file_test(path, G_FILE_TEST_EXISTS);
        if (wanted && !run_gnuplot(folder, name, drawn_formats[i], error))
            return NULL;
    }
    g_autofree char *path = path_of(folder, name, "svg");
    g_autofree char *svg = NULL;
    /* gnuplot does not notice a full disk. */
    if (g_file_get_contents(path, &svg, NULL, NULL) && strstr(svg, "</svg>"))
        return g_steal_pointer(&svg);
    results_fail(error, RESULTS_ERROR_FAILED, "gnuplot left %s unfinished; is the disk full?",
                 path);
    return NULL;
}

static bool write_sources(const chart *figure, const char *folder, const char *name,
                          GError **error) {
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) data = g_string_new(NULL);
    g_autofree char *script_name = g_strconcat(name, ".gp", NULL);
    g_autofree char *data_name = g_strconcat(name, ".dat", NULL);
    script_write(figure, name, script, data);
    return file_write(folder, script_name, script, error) &&
           file_write(folder, data_name, data, error);
}

/* Ours is a script that still has the name it was written under; a renamed copy is the user's. */
static bool is_stale(const char *folder, const char *name, const GArray *current) {
    for (unsigned i = 0; i < current->len; i++)
        if (g_str_equal(name, g_array_index(current, report_figure, i).name))
            return false;
    g_autofree char *path = path_of(folder, name, "gp");
    g_autofree char *own_name = g_strdup_printf("] %s.gp\n", name);
    g_autofree char *script = NULL;
    return g_file_get_contents(path, &script, NULL, NULL) &&
           g_str_has_prefix(script, SCRIPT_MARK) && strstr(script, own_name);
}

static void remove_stale_figures(const char *folder, const GArray *current) {
    static const char *const extensions[] = {"svg", "png", "pdf", "dat", "gp"};
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(file, ".gp"))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(".gp"));
        if (!is_stale(folder, name, current))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
            g_autofree char *path = path_of(folder, name, extensions[i]);
            g_remove(path);
        }
    }
}

static void clear_figure(void *pointer) {
    report_figure *figure = pointer;
    g_free(figure->name);
    g_free(figure->title);
    g_free(figure->svg);
}

bool plots_publish(const dataset *data, const char *folder, plot_formats formats, GError **error) {
    g_autofree char *plots = g_build_filename(folder, "plots", NULL);
    g_autoptr(GPtrArray) specs = figures_for(data, error);
    if (!specs || !file_make_folder(plots, error) || !summary_write_files(data, folder, error))
        return false;

    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(report_figure));
    g_array_set_clear_func(figures, clear_figure);
    g_autoptr(GError) undrawn = NULL;
    for (unsigned i = 0; i < specs->len; i++) {
        g_autoptr(chart) figure = chart_new(data, specs->pdata[i]);
        if (!figure)
            continue;
        g_autofree char *name = file_name(figure, figures->len + 1);
        if (!write_sources(figure, plots, name, error))
            return false;
        report_figure shown = {g_strdup(name), g_strdup(figure->title),
                               undrawn ? NULL : draw(plots, name, formats, &undrawn)};
        g_array_append_val(figures, shown);
    }
    remove_stale_figures(plots, figures);

    g_autoptr(GString) html = report_html(data, figures);
    if (!file_write(folder, "report.html", html, error))
        return false;
    if (!undrawn)
        return true;
    g_propagate_error(error, g_steal_pointer(&undrawn));
    return false;
}
