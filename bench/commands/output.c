#include "bench/commands/output.h"

#include "bench/support/error.h"
#include "plots/plots.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"
#include "results/summary.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void print_json(json_t *json) {
    json_dumpf(json, stdout, JSON_INDENT(2) | RECORD_JSON_FLAGS);
    putchar('\n');
    json_decref(json);
}

void print_text(char *text) {
    fputs(text, stdout);
    g_free(text);
}

static void append_items(GString *out, const GPtrArray *items) {
    for (unsigned i = 0; i < items->len; i++)
        list_item_append(out, items->pdata[i]);
}

void print_answer(const dataset *data, answer_length length) {
    enum { MOST_ROWS = 16 };
    unsigned rows = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        rows += manifest_measures(data->manifest, point);
    bool shows_table = length == ANSWER_WHOLE || (length == ANSWER_FITTED && rows <= MOST_ROWS);
    g_autofree char *table = shows_table ? summary_sweep_text(data) : NULL;
    GString *out = g_string_new(table);
    g_autoptr(sweep_findings) findings = plots_findings(data);
    paragraph_append(g_string_append_c(out, '\n'), findings->question);
    append_items(out, shows_table ? findings->answer : findings->brief);
    if (length != ANSWER_WHOLE)
        g_ptr_array_set_size(findings->others, shows_table && findings->others->len > 0);
    if (findings->others->len > 0)
        append_items(g_string_append(out, "Also:\n"), findings->others);
    if (!shows_table && dataset_simulated(data))
        g_string_append(out, "This rests on simulated trials, which the report marks.\n");
    if (!shows_table)
        g_string_append_printf(out, "The report has the intervals, and all %u configurations%s.\n",
                               rows, length == ANSWER_BRIEF ? "" : "; --table prints them");
    print_text(g_string_free(out, FALSE));
}

void print_warnings(const dataset *data) {
    fflush(stdout);
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    for (unsigned i = 0; i < warnings->len; i++)
        warn("%s", (const char *)g_ptr_array_index(warnings, i));
}

void print_warning_count(const dataset *data) {
    fflush(stdout);
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    if (warnings->len > 0)
        warn("read these numbers with care; the report gives %u reason%s.", warnings->len,
             plural(warnings->len));
}

void print_report_path(const char *folder) {
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    fprintf(stderr, "Report: %s\n", report);
}

bool publish_folder(const dataset *data, const char *folder, plot_formats formats, GError **error) {
    g_autofree char *shelter = NULL;
    bool published = plots_publish(data, folder, formats, &shelter, error);
    if (shelter)
        warn("figures that were edited, or that an older version wrote, are now in %s; run gnuplot "
             "there to draw them",
             shelter);
    return published;
}

bool page_prepare_folder(const char *path, GError **error) {
    if (g_mkdir_with_parents(path, 0777) != 0 || access(path, W_OK) != 0)
        return bad_input(error, "--out: cannot write to %s: %s", path, g_strerror(errno));
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (folder && g_dir_read_name(folder))
        return bad_input(error, "--out: %s is not empty; choose another folder", path);
    return folder;
}

bool page_write(dataset *data, const char *title, const char *command_line, const char *path,
                GError **error) {
    fflush(stdout);
    data->manifest->command = g_strdup(command_line);
    if (!data->manifest->title)
        data->manifest->title = g_strdup(title);
    if (!plots_store(data, path, PLOT_SVG, error))
        return false;
    print_report_path(path);
    return true;
}
