#include "plots/effects.h"

#include "plots/selection.h"

#include <math.h>

/* A sentence can carry this many conditions. */
enum { MOST_DIVISIONS = 3 };

/* Two ratios differ if their logarithms do by this much, and by this many times their 95% margin,
 * which is widened because the best of several divisions is taken. */
static const double least_gap = 0.1, margins = 1.3;

/* Stand in for the margin of a pair with one trial a side, and of one across states. */
static const double unknown_margin = 0.15, unlike_margin = 0.7;

bool ratio_is_notable(ratio_estimate ratio) {
    static const double least = 0.02, least_unsure = 0.1;
    double size = fabs(log(ratio.ratio));
    return isnan(ratio.low) ? size >= least_unsure : ratio_is_clear(ratio) && size >= least;
}

bool has_open_load(const sweep_manifest *manifest, unsigned point) {
    return manifest_named_value(manifest, point, "rate").text ||
           manifest_named_value(manifest, point, "log").text;
}

bool is_fixed_by_load(const dataset *data, unsigned point, metric_id metric) {
    metric_id whole = metric_source(metric).metric;
    bool all_arrive = whole == METRIC_THROUGHPUT ||
                      (whole == METRIC_GOODPUT &&
                       !(dataset_estimate(data, point, METRIC_FAILED_SHARE).median > 0));
    return all_arrive && has_open_load(data->manifest, point) &&
           !dataset_outcome(data, point).overloaded;
}

GArray *pairs_that_tell(const dataset *data, const GArray *pairs, unsigned setting, unsigned level,
                        metric_id metric) {
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(contrast_pair));
    for (unsigned i = 0; i < pairs->len; i++) {
        contrast_pair pair = g_array_index(pairs, contrast_pair, i);
        if (level_of(data->manifest, pair.point, setting) == level &&
            !(is_fixed_by_load(data, pair.point, metric) &&
              is_fixed_by_load(data, pair.base_point, metric)))
            g_array_append_val(kept, pair);
    }
    return kept;
}

static const contrast_pair *pair_at(const effect *group, unsigned i) {
    return &g_array_index(group->pairs, contrast_pair, i);
}

static double margin_of(const contrast_pair *pair) {
    if (isnan(pair->ratio.low))
        return pair->unlike ? unlike_margin : unknown_margin;
    return log(pair->ratio.high / pair->ratio.low) / 2;
}

static effect *effect_new(const GArray *conditions) {
    effect *made = g_new(effect, 1);
    *made = (effect){.pairs = g_array_new(FALSE, FALSE, sizeof(contrast_pair)),
                     .points = index_list_new(),
                     .conditions = index_list_new()};
    if (conditions)
        g_array_append_vals(made->conditions, conditions->data, conditions->len);
    return made;
}

static void effect_free(effect *self) {
    g_array_unref(self->pairs);
    g_array_unref(self->points);
    g_array_unref(self->conditions);
    g_free(self);
}

static void effect_add(effect *self, const contrast_pair *pair) {
    g_array_append_vals(self->pairs, pair, 1);
    list_add(self->points, pair->point);
}

static bool is_mixed(const effect *group) {
    double highest_low = -INFINITY, lowest_high = INFINITY;
    for (unsigned i = 0; i < group->pairs->len; i++) {
        const contrast_pair *pair = pair_at(group, i);
        highest_low = fmax(highest_low, log(pair->ratio.ratio) - margins * margin_of(pair));
        lowest_high = fmin(lowest_high, log(pair->ratio.ratio) + margins * margin_of(pair));
    }
    return highest_low - lowest_high > least_gap;
}

/* Sums over some pairs. */
typedef struct {
    double count, logs, squared_margins;
} tally;

static tally tally_plus(tally a, tally b, double sign) {
    return (tally){a.count + sign * b.count, a.logs + sign * b.logs,
                   a.squared_margins + sign * b.squared_margins};
}

/* One side of a division: a word, or the numbers up to and with one. */
typedef struct {
    unsigned axis, level;
    double explained; /* the sum of squares between the sides; negative if there is no division */
    bool is_clear;
} division;

static division division_of(unsigned axis, unsigned level, tally side, tally all) {
    tally rest = tally_plus(all, side, -1);
    double gap = fabs(side.logs / side.count - rest.logs / rest.count);
    double margin = sqrt(side.squared_margins / (side.count * side.count) +
                         fmax(rest.squared_margins, 0) / (rest.count * rest.count));
    return (division){axis, level, gap * gap * side.count * rest.count / all.count,
                      gap > least_gap && gap > margins * margin};
}

static void try_axis(const sweep_manifest *manifest, const effect *group, unsigned axis,
                     division *best) {
    const manifest_setting *setting = manifest_setting_at(manifest, axis);
    g_autofree tally *by_level = g_new0(tally, setting->levels->len);
    tally all = {0}, side = {0};
    for (unsigned i = 0; i < group->pairs->len; i++) {
        const contrast_pair *pair = pair_at(group, i);
        tally one = {1, log(pair->ratio.ratio), pow(margin_of(pair), 2)};
        tally *own = &by_level[level_of(manifest, pair->point, axis)];
        *own = tally_plus(*own, one, 1);
        all = tally_plus(all, one, 1);
    }
    g_autoptr(GArray) levels = levels_among(manifest, group->points, axis);
    bool ordered = setting_is_numeric(setting);
    for (unsigned i = 0; i + ordered < levels->len; i++) {
        side = tally_plus(ordered ? side : (tally){0}, by_level[index_at(levels, i)], 1);
        division tried = division_of(axis, index_at(levels, i), side, all);
        /* A tie goes to the earlier setting, which later ones may only follow. */
        if (tried.is_clear != best->is_clear ? tried.is_clear
                                             : tried.explained > best->explained + 1e-9)
            *best = tried;
    }
}

typedef struct {
    const dataset *data;
    unsigned setting;
    metric_id metric;
    GArray *cases; /* the settings that name them */
    GPtrArray *found;
} search;

static int by_ratio(const void *a, const void *b) {
    double x = ((const contrast_pair *)a)->ratio.ratio, y = ((const contrast_pair *)b)->ratio.ratio;
    return (x > y) - (x < y);
}

static int by_index(const void *a, const void *b) {
    return (int)*(const unsigned *)a - (int)*(const unsigned *)b;
}

static unsigned count_cases(const search *self, const effect *group) {
    unsigned count;
    g_free(manifest_group(self->data->manifest, group->points, self->cases, &count));
    return count;
}

/* Takes the group. NOLINTNEXTLINE(misc-no-recursion) */
static void divide(search *self, effect *group, unsigned divisions_left) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) varying = axes_among(manifest, group->points);
    g_autoptr(GArray) axes = list_without(varying, self->cases);
    division best = {.explained = -1};
    for (unsigned i = 0; divisions_left > 0 && i < axes->len; i++)
        try_axis(manifest, group, index_at(axes, i), &best);
    group->cases = count_cases(self, group);
    group->mixed = is_mixed(group);
    /* Two settings may matter only together, so that neither divides clearly by itself. */
    if (best.explained < 0 || !(best.is_clear || (group->mixed && group->cases == 1))) {
        unsigned level = level_of(manifest, index_at(group->points, 0), self->setting);
        group->summary =
            contrast_summarise(self->data, group->pairs, self->setting, level, self->metric);
        g_array_sort(group->pairs, by_ratio);
        g_array_sort(group->conditions, by_index);
        g_ptr_array_add(self->found, group);
        return;
    }

    const manifest_setting *axis = manifest_setting_at(manifest, best.axis);
    g_autoptr(GArray) levels = levels_among(manifest, group->points, best.axis);
    g_autofree bool *in_side = g_new0(bool, axis->levels->len);
    for (unsigned i = 0; setting_is_numeric(axis) && index_at(levels, i) != best.level; i++)
        in_side[index_at(levels, i)] = true;
    in_side[best.level] = true;
    if (!list_has(group->conditions, best.axis))
        list_add(group->conditions, best.axis);
    effect *side = effect_new(group->conditions), *rest = effect_new(group->conditions);
    for (unsigned i = 0; i < group->pairs->len; i++)
        effect_add(in_side[level_of(manifest, pair_at(group, i)->point, best.axis)] ? side : rest,
                   pair_at(group, i));
    effect_free(group);
    divide(self, side, divisions_left - 1);
    divide(self, rest, divisions_left - 1);
}

GPtrArray *effects_of(const dataset *data, const GArray *pairs, unsigned setting, metric_id metric,
                      const GArray *apart) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) cases = dividing_axes(manifest, true);
    search self = {data, setting, metric, cases,
                   g_ptr_array_new_with_free_func((GDestroyNotify)effect_free)};
    effect *whole = effect_new(NULL);
    for (unsigned i = 0; i < pairs->len; i++)
        effect_add(whole, &g_array_index(pairs, contrast_pair, i));
    g_autoptr(GArray) varying = axes_among(manifest, whole->points);
    bool few_cases = count_cases(&self, whole) <= MOST_CASES_APART;
    for (unsigned i = 0; i < varying->len; i++) {
        unsigned axis = index_at(varying, i);
        if ((apart && list_has(apart, axis)) || (few_cases && list_has(cases, axis)))
            list_add(whole->conditions, axis);
    }

    unsigned count;
    g_autofree unsigned *part = manifest_group(manifest, whole->points, whole->conditions, &count);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    while (parts->len < count)
        g_ptr_array_add(parts, effect_new(whole->conditions));
    for (unsigned i = 0; i < pairs->len; i++)
        effect_add(parts->pdata[part[i]], pair_at(whole, i));
    effect_free(whole);
    for (unsigned i = 0; i < parts->len; i++)
        divide(&self, parts->pdata[i], MOST_DIVISIONS);
    return self.found;
}
