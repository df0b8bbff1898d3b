/* The table of every configuration. */
#include "plots/report/parts.h"

#include "plots/commands.h"
#include "plots/selection.h"
#include "results/formats/quantity.h"
#include "results/summary.h"

#include <math.h>

enum { MOST_ROWS = 2000 };

typedef struct {
    const dataset *data;
    GArray *axes, *metrics;
    bool has_notes, has_commands;
} table;

/* First in the row, where no screen or paper can cut it off. */
static void put_notes(GString *html, const dataset *data, unsigned point) {
    g_autofree char *all = summary_point_notes(data, point);
    g_auto(GStrv) notes = g_strsplit(all, "; ", -1);
    const char *mark = manifest_point_at(data->manifest, point)->mark;
    double lost = dataset_estimate(data, point, METRIC_LOST_SHARE).median;
    g_string_append(html, "<td class=\"notes\">");
    if (mark)
        html_put(html, "<strong class=\"mark\">", mark, "</strong> ");
    for (char **note = notes; *note; note++) {
        if (!g_str_equal(*note, "overloaded"))
            html_put(html, "<span>", *note, "</span> ");
        else if (lost > 0)
            html_put(html, "<strong class=\"overload\">overloaded</strong> <span>",
                     quantity_round(lost, "share").text, " lost</span> ");
        else
            g_string_append(html, "<strong class=\"overload\">overloaded</strong> ");
    }
    g_string_append(html, "</td>");
}

static void open_cell(GString *html, const char *class, const char *name, double number) {
    g_string_append_printf(html, "<td class=\"%s\"", class);
    html_put(html, " data-name=\"", name, "\"");
    if (!isnan(number))
        html_put(html, " data-value=\"", quantity_plain(number).text, "\"");
    g_string_append_c(html, '>');
}

static void put_row(GString *html, const table *self, unsigned point) {
    const dataset *data = self->data;
    g_string_append(html, dataset_outcome(data, point).overloaded ? "<tr class=\"overloaded\">"
                          : manifest_point_at(data->manifest, point)->mark ? "<tr class=\"marked\">"
                                                                           : "<tr>");
    if (self->has_notes)
        put_notes(html, data, point);
    for (unsigned i = 0; i < self->axes->len; i++) {
        unsigned axis = index_at(self->axes, i);
        const setting_value *value = manifest_value(data->manifest, point, axis);
        open_cell(html, "s", manifest_setting_at(data->manifest, axis)->name, value->number);
        html_put(html, "", value->text, "</td>");
    }
    for (unsigned i = 0; i < self->metrics->len; i++) {
        const metric_info *metric = &metric_table[index_at(self->metrics, i)];
        median_estimate estimate = dataset_estimate(data, point, index_at(self->metrics, i));
        open_cell(html, "n", metric->label, estimate.median);
        g_string_append_printf(
            html, "%s<small>%s</small></td>", quantity(estimate.median, metric->unit).text,
            estimate.low < estimate.high ? quantity_interval(estimate, metric->unit).text : "");
    }
    if (self->has_commands) {
        g_autofree char *command = command_for_point(data->manifest, point);
        g_string_append(html, "<td class=\"again\"><details><summary>command</summary>");
        html_put_code(html, "command", command);
        g_string_append(html, "</details></td>");
    }
    g_string_append(html, "</tr>\n");
}

static void put_headings(GString *html, const table *self) {
    g_string_append(html, "<div class=\"scroll\" tabindex=\"0\"><table id=\"results\">\n");
    g_string_append(html,
                    self->has_notes ? "<thead><tr><th><button>notes</button></th>" : "<thead><tr>");
    for (unsigned i = 0; i < self->axes->len; i++) {
        const manifest_setting *setting =
            manifest_setting_at(self->data->manifest, index_at(self->axes, i));
        html_put(html, "<th class=\"s\" title=\"", setting->label, "\">");
        html_put(html, "<button>", setting->name, "</button></th>");
    }
    for (unsigned i = 0; i < self->metrics->len; i++)
        html_put(html, "<th class=\"n\"><button>", metric_table[index_at(self->metrics, i)].label,
                 "</button></th>");
    g_string_append(html, self->has_commands ? "<th class=\"again\">run again</th>" : "");
    g_string_append(html, "</tr></thead>\n<tbody>\n");
}

/* A page's own runs differ in their number of trials, and so in what their ranges are worth. */
static void put_introduction(GString *html, const dataset *data) {
    g_autofree char *method = data->manifest->page
                                  ? g_strdup("medians, over the range of the trials if several")
                                  : summary_method(data);
    g_string_append_printf(html, "<h2>%s</h2>\n",
                           data->manifest->page ? "Every run behind this page" : "All results");
    html_put(html, "<p class=\"aside\">Values are ", method, ".");
    if (dataset_measured(data, METRIC_LATENCY_P99))
        g_string_append(html, " An overloaded pool lost tasks or fell ever further behind, so its "
                              "latency looks better than it is.");
    g_string_append(html, "</p>\n");
}

void report_put_table(GString *html, const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) all_axes = manifest_axes(manifest);
    g_autoptr(GArray) axes = without_simulation_switch(manifest, all_axes); /* the notes tell */
    g_autoptr(GArray) metrics = summary_leading_metrics(data);
    g_autofree char *command = manifest->points->len ? command_for_point(manifest, 0) : NULL;
    table self = {data, axes, metrics, .has_commands = command != NULL};
    g_autoptr(GArray) rows = index_list_new();
    unsigned total = 0;
    for (unsigned point = 0; point < manifest->points->len; point++) {
        if (!manifest_measures(manifest, point) || total++ >= MOST_ROWS)
            continue;
        g_autofree char *notes = summary_point_notes(data, point);
        self.has_notes |= *notes || manifest_point_at(manifest, point)->mark;
        list_add(rows, point);
    }
    put_introduction(html, data);
    put_headings(html, &self);
    for (unsigned i = 0; i < rows->len; i++)
        put_row(html, &self, index_at(rows, i));
    g_string_append(html, "</tbody></table></div>\n");
    if (total > MOST_ROWS)
        g_string_append_printf(
            html, "<p>These are the first %d of %u points; summary.csv has them all.</p>\n",
            MOST_ROWS, total);
    g_autoptr(GPtrArray) skipped = summary_skipped(data);
    for (unsigned i = 0; i < skipped->len; i++)
        html_put(html, "<p class=\"aside\">", skipped->pdata[i], "</p>\n");
}
