/* How a sweep's report opens: its answer, its other findings and its cases. */
#include "plots/report/parts.h"

#include "plots/findings/findings.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"
#include "results/summary.h"

enum { MOST_CASES = 100 };

/* The evidence in brackets is set faint, so that the eye can pass over it. */
static void put_sentences(GString *html, const char *text) {
    g_autoptr(GRegex) evidence = g_regex_new(
        "\\((?:[\\w-]+; )?(?:[\\d.]+ to |over \\d|under overload|too few )[^()]*\\)", 0, 0, NULL);
    g_autoptr(GString) escaped = g_string_new(NULL);
    html_put(escaped, "", text, "");
    g_autofree char *marked =
        g_regex_replace(evidence, escaped->str, -1, 0, "<span class=\"aside\">\\0</span>", 0, NULL);
    g_string_append(html, marked);
}

/* A finding's first sentence is its claim, and stands out from what qualifies it. */
static void put_findings(GString *html, const char *tag, const GPtrArray *findings) {
    for (unsigned i = 0; i < findings->len; i++) {
        const char *text = findings->pdata[i], *stop = strstr(text, ". ");
        g_autofree char *claim = stop ? g_strndup(text, stop + 1 - text) : g_strdup(text);
        g_string_append_printf(html, "<%s><span class=\"claim\">", tag);
        put_sentences(html, claim);
        g_string_append(html, "</span>");
        put_sentences(html, text + strlen(claim));
        g_string_append_printf(html, "</%s>\n", tag);
    }
}

static void put_cases(GString *html, const sweep_manifest *manifest) {
    g_autoptr(GArray) points = all_points(manifest);
    g_autoptr(GArray) by = case_axis(manifest);
    g_autoptr(GPtrArray) cases = split_points(manifest, points, by);
    g_string_append(html, "<h2>What was measured</h2>\n");
    for (unsigned i = 0; i < MIN(cases->len, MOST_CASES); i++) {
        g_autofree char *name = point_label(manifest, index_at(cases->pdata[i], 0), by);
        g_autofree char *meaning = sentences_on_case(manifest, cases->pdata[i]);
        g_string_append(html, "<p class=\"case\">");
        if (*name)
            html_put(html, "<strong>", name, ".</strong> ");
        html_put(html, "", meaning, "</p>\n");
    }
}

static void put_terms(GString *html, const dataset *data) {
    g_autoptr(GPtrArray) terms = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) axes = manifest_axes(data->manifest);
    for (unsigned i = 0; i < axes->len; i++) {
        const manifest_setting *setting = manifest_setting_at(data->manifest, index_at(axes, i));
        for (unsigned level = 0; level < setting->levels->len; level++) {
            const char *meaning = meaning_of_level(setting, level);
            g_autofree char *words = meaning ? words_for_level(setting, level) : NULL;
            if (meaning)
                lines_add(terms, "%s %s", capitalise(words), meaning);
        }
    }
    if (manifest_find_setting(data->manifest, "core") >= 0)
        lines_add(terms, "A pool keeps its core threads even when idle, and may add more, up to "
                         "its limit (max). Capacity is how many tasks its queue holds.");
    if (dataset_measured(data, METRIC_THROUGHPUT))
        lines_add(terms, "Throughput is the number of tasks finished in a second.");
    if (dataset_measured(data, METRIC_RECOVERY))
        lines_add(terms, "Goodput counts only the answers that came in time. A service has "
                         "recovered once requests succeed as they did before the incident, and "
                         "“never” means not before the run ended.");
    if (dataset_measured(data, METRIC_LATENCY_P99))
        lines_add(terms, "Latency runs from when a task was due until it is done. Half of the "
                         "tasks take longer than p50, and one in a hundred longer than p99.");
    lines_add(terms, "A range in brackets is the interval of the number before it. A difference is "
                     "clear if the 95%% interval of its ratio leaves out 1.");
    html_put_list(html, "<div class=\"aside\">", terms, "</div>");
}

void report_put_findings(GString *html, const dataset *data, const GArray *figures) {
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    for (unsigned i = 0; i < figures->len; i++) {
        chart *drawn = g_array_index(figures, report_figure, i).drawn;
        if (!drawn->spec->is_added)
            g_ptr_array_add(charts, drawn);
    }
    g_autoptr(sweep_findings) findings = findings_new(data, charts);
    g_autoptr(GPtrArray) warnings = summary_warnings(data);

    bool is_title = g_strcmp0(findings->question, data->manifest->title) == 0;
    html_begin_answer(html, NULL, is_title ? "The answer" : findings->question);
    put_findings(html, "p", findings->answer);
    html_end_answer(html, warnings, figures, findings->figure);

    put_cases(html, data->manifest);
    put_terms(html, data);
    if (findings->others->len > 0) {
        g_string_append(html, "<h2>More findings</h2>\n<ul>\n");
        put_findings(html, "li", findings->others);
        g_string_append(html, "</ul>\n");
    }
    html_put_other_figures(html, figures, findings->figure);
}
