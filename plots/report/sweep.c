/* How a sweep's report opens: its answer, its other findings and its cases. */
#include "plots/report/parts.h"

#include "plots/plots.h"
#include "results/summary.h"

void report_put_findings(GString *html, const dataset *data, const GArray *figures) {
    g_autoptr(GPtrArray) findings = plots_findings(data);
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    g_string_append(html, "<section class=\"opening\"><div>\n");
    html_put_list(html, "<h2>Findings</h2>\n", findings, "");
    html_put_warnings(html, warnings);
    g_string_append(html, "</div>\n");
    html_put_figure(html, figures, 0);
    g_string_append(html, "</section>\n");
    html_put_other_figures(html, figures, 0);
}
