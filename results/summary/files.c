/* summary.csv, and beside it benchmark.json. */
#include "results/summary.h"

#include "results/formats/file.h"
#include "results/formats/quantity.h"
#include "results/google_benchmark.h"

/* A spreadsheet runs a cell that starts like a formula, quoted or not, unless it follows an
 * apostrophe. */
static void append_text_cell(GString *row, const char *text) {
    text = text ? text : "";
    const char *first = text + strspn(text, " \t\r\n");
    g_autoptr(GString) cell = g_string_new(*first && strchr("=+-@", *first) ? "'" : "");
    g_string_append(cell, text);
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(row, strpbrk(text, ",;\"\t\r\n") ? "\"%s\"," : "%s,", cell->str);
}

static void append_number_cell(GString *row, double value) {
    g_string_append(row, quantity_plain(value).text);
    g_string_append_c(row, ',');
}

static void append_header(GString *csv, const sweep_manifest *manifest, const GArray *metrics) {
    g_string_append(csv, "title,");
    for (unsigned i = 0; i < manifest->settings->len; i++)
        append_text_cell(csv, manifest_setting_at(manifest, i)->name);
    g_string_append(csv, "status,trials,confidence,overloaded,simulated,");
    for (unsigned i = 0; i < metrics->len; i++) {
        part_metric column = g_array_index(metrics, part_metric, i);
        g_autofree char *part =
            column.name ? g_strconcat(part_kind_names[column.kind], ".", column.name, ".", NULL)
                        : g_strdup("");
        for (const char *const *end = (const char *[]){"", ".low", ".high", NULL}; *end; end++) {
            g_autofree char *name = g_strconcat(part, metric_table[column.metric].name, *end, NULL);
            append_text_cell(csv, name);
        }
    }
    g_string_append(csv, "notes\n");
}

static void append_row(GString *csv, const dataset *data, unsigned point, const void *context) {
    const GArray *metrics = context;
    if (!manifest_measures(data->manifest, point))
        return;
    point_outcome outcome = dataset_outcome(data, point);
    append_text_cell(csv, data->manifest->title);
    for (unsigned i = 0; i < data->manifest->settings->len; i++)
        append_text_cell(csv, manifest_value(data->manifest, point, i)->text);
    append_text_cell(csv, dataset_status(data, point));
    append_number_cell(csv, outcome.sound);
    append_number_cell(csv, statistics_median_confidence(outcome.sound));
    append_text_cell(csv, outcome.overloaded ? "true" : "false");
    append_text_cell(csv, outcome.simulated ? "true" : "false");
    for (unsigned i = 0; i < metrics->len; i++) {
        median_estimate estimate =
            dataset_part_estimate(data, point, g_array_index(metrics, part_metric, i));
        append_number_cell(csv, estimate.median);
        append_number_cell(csv, estimate.low);
        append_number_cell(csv, estimate.high);
    }
    g_autofree char *notes = summary_point_notes(data, point);
    append_text_cell(csv, notes);
    csv->str[csv->len - 1] = '\n'; /* in place of the last comma */
}

static void add_measured(GArray *metrics, const dataset *data, part_kind kind, const char *name) {
    for (part_metric column = {kind, name, 0}; column.metric < METRIC_COUNT; column.metric++)
        if (dataset_part_measured(data, column))
            g_array_append_val(metrics, column);
}

bool summary_write_files(const dataset *data, const char *folder, GError **error) {
    g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(part_metric));
    add_measured(metrics, data, 0, NULL);
    for (part_kind kind = 0; kind < PART_KINDS; kind++) {
        g_autoptr(GPtrArray) names = dataset_part_names(data, 0, data->manifest->points->len, kind);
        if (names->len > MANIFEST_MAX_SETTINGS)
            return bad_input(error, "the trials are past the limit of %d %s", MANIFEST_MAX_SETTINGS,
                             part_kind_names[kind]);
        for (unsigned i = 0; i < names->len; i++)
            add_measured(metrics, data, kind, names->pdata[i]);
    }

    g_autoptr(GString) csv = g_string_new(NULL);
    append_header(csv, data->manifest, metrics);
    dataset_append_points(data, append_row, metrics, csv);
    g_autoptr(GString) benchmarks = google_benchmark_export(data);
    return file_write(folder, "summary.csv", csv, error) &&
           file_write(folder, "benchmark.json", benchmarks, error);
}
