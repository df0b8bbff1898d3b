#include "plots/report/report.h"

#include "plots/assets.h"
#include "plots/plots.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"
#include "results/summary.h"

#include <math.h>

enum { MOST_TABLE_ROWS = 2000 };

static void put(GString *html, const char *before, const char *text, const char *after) {
    g_autofree char *printable = printable_text(text ? text : "-");
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append_printf(html, "%s%s%s", before, escaped, after);
}

static void put_list(GString *html, const char *heading, const GPtrArray *items, const char *none) {
    g_string_append_printf(html, "<h2>%s</h2>\n<ul>\n", heading);
    for (unsigned i = 0; i < items->len; i++)
        put(html, "<li>", items->pdata[i], "</li>\n");
    if (items->len == 0)
        put(html, "<li>", none, "</li>\n");
    g_string_append(html, "</ul>\n");
}

/* As images, so that no two drawings' element ids can clash and each can be copied out. */
static void put_figures(GString *html, const GArray *figures) {
    g_string_append(html, "<h2>Figures</h2>\n");
    for (unsigned i = 0; i < figures->len; i++) {
        const report_figure *figure = &g_array_index(figures, report_figure, i);
        if (!figure->svg) {
            put(html, "<p class=\"aside\">", figure->title,
                ": not drawn. With gnuplot installed, <code>poolbench plot</code> draws it.</p>\n");
            continue;
        }
        g_autofree char *encoded =
            g_base64_encode((const guchar *)figure->svg, strlen(figure->svg));
        put(html, "<figure><div class=\"scroll\" tabindex=\"0\"><img alt=\"", figure->title, "\"");
        g_string_append_printf(html,
                               " src=\"data:image/svg+xml;base64,%s\"></div>\n"
                               "<figcaption>Figure %u. plots/%s.svg</figcaption></figure>\n",
                               encoded, i + 1, figure->name);
    }
}

static void put_row(GString *html, const dataset *data, unsigned point, const GArray *axes,
                    const GArray *metrics) {
    g_string_append(html, "<tr>");
    for (unsigned i = 0; i < axes->len; i++) {
        const setting_value *value = manifest_value(data->manifest, point, index_at(axes, i));
        short_text open =
            short_format("<td data-value=\"%s\">", quantity_plain(value->number).text);
        put(html, isnan(value->number) ? "<td>" : open.text, value->text, "</td>");
    }
    for (unsigned i = 0; i < metrics->len; i++) {
        median_estimate estimate = dataset_estimate(data, point, index_at(metrics, i));
        const char *unit = metric_table[index_at(metrics, i)].unit;
        g_string_append_printf(
            html, "<td class=\"n\" data-value=\"%s\">%s<small>%s</small></td>",
            quantity_plain(estimate.median).text, quantity(estimate.median, unit).text,
            estimate.low < estimate.high ? quantity_interval(estimate, unit).text : "");
    }
    g_autofree char *notes = summary_point_notes(data, point);
    put(html, "<td>", notes, "</td></tr>\n");
}

static void put_table(GString *html, const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) axes = manifest_axes(manifest);
    g_autoptr(GArray) metrics = summary_leading_metrics(data);
    g_autofree char *method = summary_method(data);
    put(html, "<h2>Results</h2>\n<p class=\"aside\">Values are ", method,
        ". Choose a heading to sort by it.</p>\n"
        "<div class=\"scroll tall\" tabindex=\"0\"><table id=\"results\">\n<thead><tr>");
    for (unsigned i = 0; i < axes->len; i++)
        put(html, "<th><button>", manifest_setting_at(manifest, index_at(axes, i))->name,
            "</button></th>");
    for (unsigned i = 0; i < metrics->len; i++)
        put(html, "<th class=\"n\"><button>", metric_table[index_at(metrics, i)].label,
            "</button></th>");
    g_string_append(html, "<th><button>notes</button></th></tr></thead>\n<tbody>\n");
    unsigned rows = 0;
    for (unsigned point = 0; point < manifest->points->len; point++)
        if (manifest_measures(manifest, point) && rows++ < MOST_TABLE_ROWS)
            put_row(html, data, point, axes, metrics);
    g_string_append(html, "</tbody></table></div>\n");
    if (rows > MOST_TABLE_ROWS)
        g_string_append_printf(
            html, "<p>These are the first %d of %u points; summary.csv has them all.</p>\n",
            MOST_TABLE_ROWS, rows);
    g_autoptr(GPtrArray) skipped = summary_skipped(data);
    for (unsigned i = 0; i < skipped->len; i++)
        put(html, "<p class=\"aside\">", skipped->pdata[i], "</p>\n");
}

static void put_fact(GString *html, const char *name, const char *value) {
    g_autofree char *spaced = g_strdelimit(g_strdup(name), "_", ' ');
    put(html, "<div><dt>", spaced, "</dt>");
    put(html, "<dd>", value, "</dd></div>\n");
}

/* Nested facts are named by their path: "cache bytes, l2". Jansson bounds the depth.
 * NOLINTNEXTLINE(misc-no-recursion) */
static void put_value(GString *html, const char *key, json_t *value) {
    const char *inner_key;
    size_t i;
    json_t *inner;
    json_object_foreach(value, inner_key, inner) {
        g_autofree char *path = g_strconcat(key, *key ? ", " : "", inner_key, NULL);
        put_value(html, path, inner);
    }
    json_array_foreach(value, i, inner) {
        g_autofree char *path = g_strdup_printf("%s #%zu", key, i + 1);
        put_value(html, path, inner);
    }
    if (json_is_string(value))
        put_fact(html, key, json_string_value(value));
    else if (json_is_boolean(value))
        put_fact(html, key, json_is_true(value) ? "yes" : "no");
    else if (json_is_number(value) && strstr(key, "_bytes"))
        put_fact(html, key, quantity(json_number_value(value), "bytes").text);
    else if (json_is_number(value))
        put_fact(html, key, quantity_plain(json_number_value(value)).text);
}

static void put_provenance(GString *html, const sweep_manifest *manifest) {
    put(html, "<h2>Machine</h2>\n<p>", manifest->machine_name, "</p>\n<dl>\n");
    put_value(html, "", manifest->machine);
    put_value(html, "", manifest->build);
    g_string_append(html, "</dl>\n<h2>Repeat it</h2>\n");
    if (manifest->command)
        put(html, "<pre>", manifest->command, "</pre>\n");
    g_string_append(html, "<p class=\"aside\">Held fixed:</p>\n<dl>\n");
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        if (setting->levels->len == 1 && setting_level(setting, 0)->text)
            put_fact(html, setting->name, setting_level(setting, 0)->text);
    }
    g_string_append(html, "</dl>\n");
}

GString *report_html(const dataset *data, const GArray *figures) {
    const sweep_manifest *manifest = data->manifest;
    const char *title = manifest->title ? manifest->title : "poolbench results";
    GString *html =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width\">\n");
    put(html, "<title>", title,
        "</title>\n<style>\n" REPORT_CSS "</style>\n</head>\n<body>\n<main>\n");
    put(html, "<h1>", title, "</h1>\n");
    put(html, "<p class=\"aside\">", manifest->machine_name, " &middot; ");
    put(html, "", manifest->started, "</p>\n");
    if (dataset_simulated(data))
        g_string_append(html, "<p class=\"banner\">Results marked simulated are a model's "
                              "predictions, not measurements.</p>\n");

    g_autoptr(GPtrArray) findings = plots_findings(data);
    put_list(html, "Findings", findings, "There is nothing to compare.");
    put_figures(html, figures);
    put_table(html, data);
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    put_list(html, "Noise and warnings", warnings, "None.");
    put_provenance(html, manifest);
    return g_string_append(html, "</main>\n<script>\n" REPORT_JS "</script>\n</body>\n</html>\n");
}
