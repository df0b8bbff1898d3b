/* Which combinations of two settings meet a target. */
#include "plots/kinds/kinds.h"

#include "plots/assets.h"

#include <math.h>

/* region.gp has a colour for each. */
enum { MEETS, MISSES, OVERLOADED };

/* Few enough digits for a cell. */
static short_text short_share(double share) {
    double step = share < 0.1 ? 0.001 : 0.01;
    return quantity_round(share < step ? share : round(share / step) * step, "share");
}

static void region_fill(chart *figure, chart_panel *panel) {
    heatmap_kind.fill(figure, panel);
    for (unsigned i = 0; i < panel->marks->len; i++) {
        chart_mark *mark = &g_array_index(panel->marks, chart_mark, i);
        unsigned point = index_at(panel->points, i);
        bool misses = (mark->value - figure->target) * metric_table[figure->y].better < 0;
        double lost = dataset_estimate(figure->data, point, METRIC_LOST_SHARE).median;
        mark->value = misses ? MISSES : MEETS;
        if (mark->overloaded) {
            mark->overloaded = false; /* its colour and label say so */
            mark->value = OVERLOADED;
            mark->label = lost > 0 ? short_format("%s lost", short_share(lost).text)
                                   : short_format("backlog");
        }
        mark->low = mark->high = mark->value;
    }
    chart_set_text(&figure->title,
                   g_strdup_printf("Where %s meets %s", metric_table[figure->y].label,
                                   quantity_round(figure->target, figure->unit).text));
    chart_set_text(&figure->method, g_strdup("blue: met; orange: missed; grey: overloaded"));
}

static bool region_check(const figure_spec *figure, GError **error) {
    return !isnan(figure->target) || bad_input(error, "a region needs a target");
}

const figure_kind region_kind = {
    .name = "region",
    .script = REGION_GP,
    .layout = ALONG_GRID,
    .usual_metric = METRIC_LATENCY_P99,
    .fill = region_fill,
    .usual_x = "core",
    .check = region_check,
};
