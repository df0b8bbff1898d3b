/* How the page of plots/verdict.h opens. A stored page may lack any member. */
#include "plots/report/parts.h"

#include "plots/verdict.h"
#include "results/formats/json.h"
#include "results/summary.h"

static GPtrArray *texts_of(const json_t *page, const char *list) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    json_add_texts(json_object_get(page, list), texts);
    return texts;
}

static void put_snippets(GString *html, const json_t *page) {
    size_t i;
    json_t *one;
    if (json_object_get(page, "snippets") || json_object_get(page, "omitted"))
        g_string_append(html, "<h2>To copy</h2>\n");
    json_array_foreach(json_object_get(page, "snippets"), i, one) {
        const char *text = json_member_text(one, "text");
        html_put(html, "<div class=\"snippet\"><h3>", json_member_text(one, "label"), "</h3>");
        html_put_code(html, text && g_str_has_prefix(text, "poolbench ") ? "command" : "settings",
                      text);
        g_string_append(html, "</div>\n");
    }
    json_array_foreach(json_object_get(page, "omitted"), i, one) {
        html_put(html, "<p class=\"aside\">Nothing for ", json_member_text(one, "label"), ": ");
        html_put(html, "", json_member_text(one, "text"), ".</p>\n");
    }
}

static void put_table(GString *html, const json_t *table) {
    size_t r, c;
    json_t *row, *cell;
    html_put(html, "<div class=\"summary\"><h3>", json_member_text(table, "title"),
             "</h3><table>\n");
    json_array_foreach(json_object_get(table, "rows"), r, row) {
        g_string_append(html, "<tr>");
        json_array_foreach(row, c, cell) {
            html_put(html, r ? "<td>" : "<th>", json_string_value(cell), r ? "</td>" : "</th>");
        }
        g_string_append(html, "</tr>\n");
    }
    g_string_append(html, "</table></div>\n");
}

void report_put_verdict(GString *html, const dataset *data, const GArray *figures) {
    const json_t *page = data->manifest->page;
    g_autoptr(GPtrArray) support = texts_of(page, "support");
    g_autoptr(GPtrArray) warnings = texts_of(page, "warnings");
    g_autoptr(GPtrArray) reasons = texts_of(page, "reasons");
    g_autoptr(GPtrArray) assumptions = texts_of(page, "assumptions");
    if (!verdict_source(data->manifest))
        g_ptr_array_extend_and_steal(warnings, summary_warnings(data));

    html_begin_answer(html, json_member_text(page, "tone"), json_member_text(page, "verdict"));
    for (unsigned i = 0; i < support->len; i++)
        html_put(html, "<p>", support->pdata[i], "</p>\n");
    html_end_answer(html, warnings, figures, 0);

    put_snippets(html, page);
    const json_t *tables = json_object_get(page, "tables");
    if (reasons->len > 0 || tables)
        g_string_append(html, "<h2>The evidence</h2>\n");
    html_put_list(html, "", reasons, "");
    for (size_t i = 0; i < json_array_size(tables); i++)
        put_table(html, json_array_get(tables, i));
    html_put_list(html, "<h2>Assumptions</h2>\n", assumptions, "");
    html_put_other_figures(html, figures, 0);
}
