#include "plots/report/parts.h"

#include "plots/assets.h"
#include "plots/verdict.h"

GString *report_html(const dataset *data, const GArray *figures) {
    const sweep_manifest *manifest = data->manifest;
    const char *title = manifest->title ? manifest->title : "poolbench results";
    const char *source = verdict_source(manifest);
    GString *html =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width\">\n");
    html_put(html, "<title>", title,
             "</title>\n<style>\n" REPORT_CSS "</style>\n</head>\n<body>\n<main>\n");
    html_put(html, "<h1>", title, "</h1>\n");
    html_put(html, "<p class=\"aside\">", source ? source : manifest->machine_name, " &middot; ");
    html_put(html, "", manifest->started, "");
    if (dataset_simulated(data))
        g_string_append(html,
                        " &middot; <strong>Results marked simulated are a model's predictions, "
                        "not measurements.</strong>");
    g_string_append(html, "</p>\n");

    (manifest->page ? report_put_verdict : report_put_findings)(html, data, figures);
    if (!source)
        report_put_table(html, data);
    report_put_provenance(html, manifest);
    return g_string_append(html, "</main>\n<script>\n" REPORT_JS "</script>\n</body>\n</html>\n");
}
