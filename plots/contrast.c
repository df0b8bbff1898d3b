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

/* By ratios, since a median may owe its rank to the state that its trials happened to meet. */
static bool is_better(const dataset *data, unsigned point, unsigned rival, metric_id metric) {
    pair_estimate pair =
        dataset_compare((dataset_point){data, point}, (dataset_point){data, rival}, metric, 1);
    return (pair.other.median - pair.base.median) * metric_table[metric].better > 0;
}

static int best_in_baseline(const dataset *data, const GArray *row, unsigned setting,
                            const GArray *baseline, metric_id metric) {
    int best = -1;
    for (unsigned i = 0; i < row->len; i++) {
        unsigned point = index_at(row, i);
        if (list_has(baseline, level_of(data->manifest, point, setting)) &&
            dataset_point_measured(data, point, metric) &&
            (best < 0 || is_better(data, point, best, metric)))
            best = (int)point;
    }
    return best;
}

static contrast_pair pair_of(const dataset *data, unsigned point, unsigned base, unsigned row,
                             metric_id metric) {
    pair_estimate estimate =
        dataset_compare((dataset_point){data, point}, (dataset_point){data, base}, metric, 1);
    contrast_pair pair = {
        .point = point,
        .base_point = base,
        .row = row,
        .ratio = estimate.ratio,
        .overloaded =
            dataset_outcome(data, point).overloaded || dataset_outcome(data, base).overloaded,
        .unlike = estimate.likeness == PAIR_UNLIKE,
    };
    if (pair.unlike)
        pair.ratio.low = pair.ratio.high = NAN;
    return pair;
}

GArray *contrast_row_axes(const sweep_manifest *manifest, const GArray *points, unsigned setting) {
    g_autoptr(GArray) given = dividing_axes(manifest, true);
    unsigned dividing = given->len;
    list_add(given, setting);
    GArray *others = axes_needed(manifest, points, given);
    for (unsigned i = 0; i < dividing; i++)
        if (index_at(given, i) != setting)
            list_add(others, index_at(given, i));
    return others;
}

GArray *contrast_pairs(const dataset *data, const GArray *points, unsigned setting,
                       const GArray *baseline, metric_id metric) {
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(contrast_pair));
    if (!dataset_measured(data, metric))
        return pairs;
    g_autoptr(GArray) others = contrast_row_axes(data->manifest, points, setting);
    g_autoptr(GPtrArray) rows = split_points(data->manifest, points, others);

    for (unsigned r = 0; r < rows->len; r++) {
        const GArray *row = rows->pdata[r];
        int base = best_in_baseline(data, row, setting, baseline, metric);
        for (unsigned i = 0; base >= 0 && i < row->len; i++) {
            unsigned point = index_at(row, i);
            if (list_has(baseline, level_of(data->manifest, point, setting)) ||
                dataset_original(data, point) == dataset_original(data, base))
                continue;
            contrast_pair pair = pair_of(data, point, base, r, metric);
            if (!isnan(pair.ratio.ratio))
                g_array_append_val(pairs, pair);
        }
    }
    return pairs;
}

contrast_summary contrast_summarise(const dataset *data, const GArray *pairs, unsigned setting,
                                    unsigned level, metric_id metric) {
    contrast_summary summary = {0};
    unsigned unlike = 0;
    g_autofree point_pair *distinct = g_new(point_pair, pairs->len);
    /* A pair of duplicates repeats another pair's trials, and would count twice in the mean. */
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < pairs->len; i++) {
        contrast_pair pair = g_array_index(pairs, contrast_pair, i);
        if (level_of(data->manifest, pair.point, setting) != level ||
            !g_hash_table_add(seen, g_strdup_printf("%u %u", dataset_original(data, pair.point),
                                                    dataset_original(data, pair.base_point))))
            continue;
        distinct[summary.count++] = (point_pair){pair.point, pair.base_point};
        summary.overloaded += pair.overloaded;
        unlike += pair.unlike;
    }
    summary.mean = dataset_mean_ratio(data, distinct, summary.count, metric);
    /* A few such pairs err either way and leave a mean much as it was. */
    if (4 * unlike > summary.count)
        summary.mean.low = summary.mean.high = NAN;
    return summary;
}

char *contrast_baseline_name(const sweep_manifest *manifest, unsigned setting,
                             const GArray *baseline) {
    GString *name = g_string_new(baseline->len > 1 ? "the best of " : "");
    append_setting_name(name, manifest_setting_at(manifest, setting));
    for (unsigned i = 0; i < baseline->len; i++) {
        const char *text =
            level_word(manifest_setting_at(manifest, setting), index_at(baseline, i));
        g_string_append_printf(name, "%s%s", i ? ", " : "", text ? text : "none");
    }
    return g_string_free(name, FALSE);
}
