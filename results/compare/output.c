/* A comparison as a table, and as JSON. */
#include "results/compare.h"

#include "results/formats/columns.h"
#include "results/formats/json.h"
#include "results/formats/quantity.h"

#include <math.h>

static const char *const verdict_names[] = {
    [VERDICT_UNCLEAR] = "no clear difference",
    [VERDICT_UNTESTED] = "too few trials",
    [VERDICT_BETTER] = "better",
    [VERDICT_WORSE] = "worse, within threshold",
    [VERDICT_MACHINE] = "the machine changed",
    [VERDICT_DEFINITION] = "the definition changed",
    [VERDICT_SUSPECTED] = "suspected regression",
    [VERDICT_REGRESSION] = "regression",
};

char *comparison_text(const comparison *result) {
    g_autoptr(columns) table = columns_new();
    columns_left(table, "point");
    columns_left(table, "metric");
    columns_right(table, "A");
    columns_right(table, "B");
    columns_left(table, "B/A (interval)");
    for (unsigned i = 0; i < result->rows->len; i++) {
        const comparison_row *row = &g_array_index(result->rows, comparison_row, i);
        const metric_info *metric = &metric_table[row->metric];
        columns_end_row(table);
        columns_left(table, row->name);
        columns_left(table, metric->alias);
        columns_right(table, quantity(row->before.median, metric->unit).text);
        columns_right(table,
                      row->broke ? "failed" : quantity(row->after.median, metric->unit).text);
        columns_left(table, quantity_ratio(row->ratio).text);
        columns_left(table, verdict_names[row->verdict]);
    }
    GString *out = g_string_new(NULL);
    columns_append_to(table, out);
    g_string_append_c(out, '\n');
    for (unsigned i = 0; i < result->notes->len; i++)
        g_string_append_printf(out, "note: %s\n", (char *)result->notes->pdata[i]);
    g_string_append_printf(out,
                           "%u of %u comparisons are clearly worse by more than %s; the "
                           "intervals hold together at 95%%\n",
                           result->regressions - result->suspected, result->rows->len,
                           quantity_round(result->threshold, "share").text);
    if (result->suspected)
        g_string_append_printf(out,
                               "%u more cannot pass: every trial is worse by that much, though "
                               "there are too few to be sure\n",
                               result->suspected);
    return g_string_free(out, FALSE);
}

json_t *comparison_json(const comparison *result) {
    json_t *rows = json_array();
    for (unsigned i = 0; i < result->rows->len; i++) {
        const comparison_row *row = &g_array_index(result->rows, comparison_row, i);
        json_array_append_new(
            rows,
            json_pack("{so ss so so so so so ss}", "point", json_from_text(row->name), "metric",
                      metric_table[row->metric].name, "a", json_from_number(row->before.median),
                      "b", json_from_number(row->after.median), "ratio",
                      json_from_number(row->ratio.ratio), "low", json_from_number(row->ratio.low),
                      "high", json_from_number(row->ratio.high), "verdict",
                      verdict_names[row->verdict]));
    }
    return json_pack("{si sf so so}", "regressions", (int)result->regressions, "threshold",
                     result->threshold, "notes", json_from_texts(result->notes), "comparisons",
                     rows);
}
