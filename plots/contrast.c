#include "plots/contrast.h"

#include "plots/selection.h"

#include <math.h>

static bool is_named(char **named, const char *text) {
    for (; text && *named; named++)
        if (g_ascii_strcasecmp(*named, text) == 0)
            return true;
    return false;
}

GArray *contrast_baseline(const sweep_manifest *manifest, const GArray *points, unsigned setting,
                          char **named) {
    g_autoptr(GArray) levels = levels_among(manifest, points, setting);
    GArray *baseline = index_list_new();
    for (unsigned i = 0; i < levels->len; i++) {
        const setting_value *value =
            setting_level(manifest_setting_at(manifest, setting), index_at(levels, i));
        if (named ? is_named(named, value->text) : value->peer)
            list_add(baseline, index_at(levels, i));
    }
    if (!named && (baseline->len == 0 || baseline->len == levels->len))
        list_add(g_array_set_size(baseline, 0), index_at(levels, 0));
    return baseline;
}

static int best_in_baseline(const dataset *data, const GArray *row, unsigned setting,
                            const GArray *baseline, metric_id metric) {
    int best = -1;
    double best_merit = -INFINITY;
    for (unsigned i = 0; i < row->len; i++) {
        unsigned point = index_at(row, i);
        if (!list_has(baseline, level_of(data->manifest, point, setting)))
            continue;
        double merit = dataset_estimate(data, point, metric).median * metric_table[metric].better;
        if (merit > best_merit) {
            best = (int)point;
            best_merit = merit;
        }
    }
    return best;
}

GArray *contrast_pairs(const dataset *data, const GArray *points, unsigned setting,
                       const GArray *baseline, metric_id metric) {
    g_autoptr(GArray) given = dividing_axes(data->manifest, true);
    unsigned dividing = given->len;
    list_add(given, setting);
    g_autoptr(GArray) others = axes_needed(data->manifest, points, given);
    for (unsigned i = 0; i < dividing; i++)
        if (index_at(given, i) != setting)
            list_add(others, index_at(given, i));
    g_autoptr(GPtrArray) rows = split_points(data->manifest, points, others);

    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(contrast_pair));
    for (unsigned r = 0; r < rows->len; r++) {
        const GArray *row = rows->pdata[r];
        int base = best_in_baseline(data, row, setting, baseline, metric);
        for (unsigned i = 0; base >= 0 && i < row->len; i++) {
            unsigned point = index_at(row, i);
            if (list_has(baseline, level_of(data->manifest, point, setting)) ||
                dataset_original(data, point) == dataset_original(data, base))
                continue;
            contrast_pair pair = {point, base, r,
                                  dataset_ratio(data, point, data, base, metric, 1)};
            if (!isnan(pair.ratio.ratio))
                g_array_append_val(pairs, pair);
        }
    }
    return pairs;
}

contrast_summary contrast_summarise(const dataset *data, const GArray *pairs, unsigned setting,
                                    unsigned level) {
    contrast_summary summary = {.least = INFINITY};
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(ratio_estimate));
    /* A pair of duplicates repeats another pair's trials, and is no further evidence. */
    g_autofree unsigned *last_base = g_new0(unsigned, data->manifest->points->len);
    for (unsigned i = 0; i < pairs->len; i++) {
        contrast_pair pair = g_array_index(pairs, contrast_pair, i);
        unsigned *last = &last_base[dataset_original(data, pair.point)];
        unsigned base = dataset_original(data, pair.base_point) + 1;
        if (level_of(data->manifest, pair.point, setting) != level || *last == base)
            continue;
        *last = base;
        g_array_append_val(ratios, pair.ratio);
        summary.least = fmin(summary.least, pair.ratio.ratio);
        summary.most = fmax(summary.most, pair.ratio.ratio);
    }
    summary.count = ratios->len;
    summary.mean = ratios->len == 1 ? g_array_index(ratios, ratio_estimate, 0)
                                    : statistics_geometric_mean((void *)ratios->data, ratios->len);
    return summary;
}

char *contrast_baseline_name(const sweep_manifest *manifest, unsigned setting,
                             const GArray *baseline) {
    GString *name = g_string_new(baseline->len > 1 ? "the best of " : "");
    for (unsigned i = 0; i < baseline->len; i++) {
        const char *text =
            setting_level(manifest_setting_at(manifest, setting), index_at(baseline, i))->text;
        g_string_append_printf(name, "%s%s", i ? ", " : "", text ? text : "none");
    }
    return g_string_free(name, FALSE);
}
