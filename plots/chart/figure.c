#include "plots/chart/figure.h"

#include "plots/selection.h"

#include <math.h>

figure_spec *figure_new(const figure_kind *kind) {
    figure_spec *figure = g_new(figure_spec, 1);
    *figure = (figure_spec){.kind = kind,
                            .y = kind->usual_metric,
                            .x = -1,
                            .rows = -1,
                            .series = index_list_new(),
                            .panels = index_list_new(),
                            .where = g_array_new(FALSE, FALSE, sizeof(figure_filter)),
                            .target = NAN};
    return figure;
}

void figure_free(figure_spec *figure) {
    g_array_unref(figure->series);
    g_array_unref(figure->panels);
    g_array_unref(figure->where);
    if (figure->only)
        g_array_unref(figure->only);
    g_strfreev(figure->against);
    g_free(figure->title);
    g_free(figure->label);
    g_free(figure);
}

bool figure_admits(const figure_spec *figure, const sweep_manifest *manifest, unsigned point) {
    const GArray *where = figure->where;
    const figure_filter *filters = (const figure_filter *)where->data;
    for (unsigned i = 0; i < where->len; i++) {
        bool allowed = false;
        for (unsigned j = 0; j < where->len; j++)
            allowed |= filters[j].setting == filters[i].setting &&
                       filters[j].level == level_of(manifest, point, filters[j].setting);
        if (!allowed)
            return false;
    }
    return !figure->only || list_has(figure->only, point);
}
