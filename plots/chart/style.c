/* Series, and colours that stay with a variant from figure to figure and sweep to sweep. */
#include "plots/chart/chart.h"

#include "plots/selection.h"

/* Okabe and Ito's colours and three of Paul Tol's, which colour-blind readers can tell apart. Each
 * has its own symbol too, for print in grey. */
static const struct {
    const char *colour;
    int symbol;
    const char *variants[8];
} palette[] = {
    {"#0072B2", 7, {"faithful", "mutex", "cas", "array", "park", "queue-first", "abort"}},
    {"#D55E00", 5, {"fast", "lock-free", "locked", "linked", "spin", "threads-first", "discard"}},
    {"#009E73", 9, {"numa", "synchronous", "adaptive", "discard-oldest"}},
    {"#CC79A7", 13, {"jdk", "priority", "caller-runs"}},
    {"#E69F00", 11, {"forkjoin"}},
    {"#56B4E9", 15, {"tbb"}},
    {"#332288", 6, {"glib"}},
    {"#999933", 4, {"asio"}},
    {"#000000", 8, {"thread-per-task"}},
    {"#882255", 12, {NULL}},
};

static int reserved_colour(const char *text) {
    for (size_t i = 0; text && i < G_N_ELEMENTS(palette); i++)
        if (g_strv_contains(palette[i].variants, text))
            return (int)i;
    return -1;
}

/* Other values take the colours that are left, in the sweep's order. */
static unsigned colour_of(const manifest_setting *setting, unsigned level) {
    unsigned taken = 0, ahead = 0;
    for (unsigned i = 0; i < setting->levels->len; i++) {
        int reserved = reserved_colour(setting_level(setting, i)->text);
        if (reserved >= 0 && !(taken & 1U << reserved)) {
            if (i == level)
                return reserved;
            taken |= 1U << reserved;
        } else {
            ahead += i < level;
        }
    }
    for (unsigned colour = 0; colour < G_N_ELEMENTS(palette); colour++)
        if (!(taken & 1U << colour) && ahead-- == 0)
            return colour;
    return level % G_N_ELEMENTS(palette);
}

/* The first series setting gives the colour, and the others the dash and the symbol. */
void chart_make_series(chart *figure) {
    const sweep_manifest *manifest = figure->data->manifest;
    const GArray *settings = figure->series_settings;
    g_autoptr(GArray) others = g_array_copy(figure->series_settings);
    g_array_remove_range(others, 0, MIN(others->len, 1));
    unsigned count;
    g_autofree unsigned *variation = manifest_group(manifest, figure->points, others, &count);
    g_autofree unsigned *group = manifest_group(manifest, figure->points, settings, &count);

    figure->series_of_point = g_new0(unsigned, manifest->points->len);
    for (unsigned i = 0; i < figure->points->len; i++) {
        unsigned point = index_at(figure->points, i);
        figure->series_of_point[point] = group[i];
        if (group[i] < figure->series->len || group[i] >= CHART_MOST_SERIES)
            continue;
        unsigned colour = 0;
        if (settings->len > 0)
            colour = colour_of(manifest_setting_at(manifest, index_at(settings, 0)),
                               level_of(manifest, point, index_at(settings, 0)));
        int symbol = palette[(colour + variation[i] / 2) % G_N_ELEMENTS(palette)].symbol;
        /* gnuplot's symbols come in pairs, hollow and then filled. */
        chart_series series = {point_label(manifest, point, settings), palette[colour].colour,
                               1 + (int)variation[i] % 5, symbol ^ (int)(variation[i] % 2)};
        g_array_append_val(figure->series, series);
    }
    figure->cut_short |= count > CHART_MOST_SERIES;
}
