/* The effects of one value of a setting on one metric, as sentences. */
#include "plots/findings/study.h"

#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

#include <math.h>

char *baseline_in_words(const study *self) {
    if (self->baseline->len == 1)
        return words_for_level(setting_of(self), index_at(self->baseline, 0));
    if (setting_level(setting_of(self), index_at(self->baseline, 0))->peer)
        return g_strdup_printf("the best of %u rival pools", self->baseline->len);
    g_autofree char *all = words_for_levels(setting_of(self), self->baseline);
    return g_strconcat("the best of ", all, NULL);
}

static const contrast_pair *end_of(const effect *group, bool highest) {
    return &g_array_index(group->pairs, contrast_pair, highest ? group->pairs->len - 1 : 0);
}

/* Pairs that disagree have a mean only as a suite of cases does. */
static bool is_range(const effect *group) {
    return group->mixed && group->cases == 1;
}

static double size_of(const effect *group) {
    return log(group->summary.mean.ratio);
}

static double weight_of(const effect *group) {
    if (is_range(group))
        return fmax(fabs(log(end_of(group, false)->ratio.ratio)),
                    fabs(log(end_of(group, true)->ratio.ratio)));
    /* Cases that clearly disagree are worth telling, wherever their mean falls. */
    return group->mixed                            ? fmax(fabs(size_of(group)), DBL_MIN)
           : ratio_is_notable(group->summary.mean) ? fabs(size_of(group))
                                                   : 0;
}

short_text ratio_number(double ratio) {
    short_text number = quantity_ratio((ratio_estimate){ratio, NAN, NAN});
    number.text[strcspn(number.text, "x")] = '\0';
    return number;
}

void ratio_span_add(ratio_span *span, ratio_estimate ratio) {
    span->least = fmin(span->least, ratio.low);
    span->most = fmax(span->most, ratio.high);
}

bool ratio_span_is_wide(ratio_span span) {
    static const double ratio_that_matters = 1.25;
    return fmax(span.most, 1 / span.least) > ratio_that_matters;
}

short_text ratio_span_in_words(ratio_span span) {
    return short_format("the ratio could be anywhere from %s to %s", ratio_number(span.least).text,
                        ratio_number(span.most).text);
}

/* "2.10", "between 1.33 and 2.14" */
static short_text ratio_of(const effect *group) {
    if (!is_range(group))
        return ratio_number(group->summary.mean.ratio);
    return short_format("between %s and %s", ratio_number(end_of(group, false)->ratio.ratio).text,
                        ratio_number(end_of(group, true)->ratio.ratio).text);
}

/* " (9.10 to 11.2, over 3 configurations, 2 of them overloaded)" */
static void put_evidence(GString *out, const effect *group, wording length) {
    contrast_summary summary = group->summary;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    if (!is_range(group) && isnan(summary.mean.low))
        lines_add(parts, "too few comparable trials to be sure");
    else if (!is_range(group) && length == IN_FULL)
        lines_add(parts, "%s to %s", ratio_number(summary.mean.low).text,
                  ratio_number(summary.mean.high).text);
    if (group->cases > 1)
        lines_add(parts, "as a geometric mean over %u cases", group->cases);
    else if (summary.count > 1 && length == IN_FULL)
        lines_add(parts, "over %u configurations", summary.count);
    if (summary.overloaded == summary.count)
        lines_add(parts, "under overload");
    else if (summary.overloaded > 0 && length == IN_BRIEF)
        lines_add(parts, "partly under overload");
    else if (summary.overloaded > 0)
        lines_add(parts, "%u under overload", summary.overloaded);
    /* After a name in brackets, one pair serves for both. */
    bool shares_brackets = parts->len > 0 && g_str_has_suffix(out->str, ")");
    g_string_truncate(out, out->len - shares_brackets);
    for (unsigned i = 0; i < parts->len; i++)
        g_string_append_printf(out, "%s%s%s",
                               i                 ? ", "
                               : shares_brackets ? "; "
                                                 : " (",
                               (char *)parts->pdata[i], i + 1 == parts->len ? ")" : "");
}

static char *conditions_of(const study *self, const effect *group) {
    return words_for_points(self->data->manifest, group->points, group->conditions);
}

static void put_case_range(GString *out, const study *self, const effect *group) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) dividing = dividing_axes(manifest, true);
    g_autoptr(GArray) machines = dividing_axes(manifest, false);
    g_autoptr(GArray) cases = list_without(dividing, machines);
    for (int highest = 0; highest <= 1; highest++) {
        const contrast_pair *pair = end_of(group, highest);
        g_autofree char *name = point_label(manifest, pair->point, cases);
        g_string_append_printf(out,
                               highest ? " to %s (%s)." : " By case, the ratio ranged from %s (%s)",
                               ratio_number(pair->ratio.ratio).text, name);
    }
}

/* Noise can hide what an effect depends on, and the mean must not pass for the rule. */
static void put_scatter(GString *out, const effect *group) {
    static const double notable_span = 3;
    double least = end_of(group, false)->ratio.ratio, most = end_of(group, true)->ratio.ratio;
    if (most > notable_span * least)
        g_string_append_printf(out,
                               " That is a mean of ratios from %s to %s, too noisy to tell what "
                               "they depend on.",
                               ratio_number(least).text, ratio_number(most).text);
}

/* The largest effect, and the clear one that is least like it; the rest lie between. */
typedef struct {
    const effect *largest, *other;
    unsigned clear;
} extremes;

static extremes extremes_of(const GPtrArray *effects) {
    extremes found = {0};
    for (unsigned i = 0; i < effects->len; i++) {
        const effect *one = effects->pdata[i];
        found.clear += weight_of(one) > 0;
        if (weight_of(one) > (found.largest ? weight_of(found.largest) : 0))
            found.largest = one;
    }
    double furthest = -1;
    for (unsigned i = 0; found.largest && i < effects->len; i++) {
        const effect *one = effects->pdata[i];
        double distance = fabs(size_of(one) - size_of(found.largest));
        if (one != found.largest && weight_of(one) > 0 && distance > furthest) {
            found.other = one;
            furthest = distance;
        }
    }
    return found;
}

/* "With locked counts", if that takes in no group that is clear; else "Elsewhere". */
static char *where_unclear(const study *self, const GPtrArray *effects) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) unclear = index_list_new();
    g_autoptr(GArray) clear = index_list_new();
    for (unsigned i = 0; i < effects->len; i++) {
        const effect *one = effects->pdata[i];
        g_array_append_vals(weight_of(one) > 0 ? clear : unclear, one->points->data,
                            one->points->len);
    }
    g_autoptr(GArray) axes = manifest_axes(manifest);
    for (unsigned i = 0; i < axes->len; i++) {
        g_autoptr(GArray) own = levels_among(manifest, unclear, index_at(axes, i));
        g_autoptr(GArray) others = levels_among(manifest, clear, index_at(axes, i));
        g_autoptr(GArray) only_own = list_without(own, others);
        if (only_own->len < own->len)
            continue;
        g_autofree char *words =
            words_for_levels(manifest_setting_at(manifest, index_at(axes, i)), own);
        return g_strconcat("With ", words, NULL);
    }
    return g_strdup("Elsewhere");
}

static void put_unclear(GString *out, const study *self, const GPtrArray *effects) {
    ratio_span span = RATIO_SPAN_EMPTY;
    for (unsigned i = 0; i < effects->len; i++) {
        const effect *one = effects->pdata[i];
        if (weight_of(one) == 0)
            ratio_span_add(&span, one->summary.mean);
    }
    g_autofree char *where = where_unclear(self, effects);
    if (ratio_span_is_wide(span))
        g_string_append_printf(out, " %s, the trials cannot tell: %s.", where,
                               ratio_span_in_words(span).text);
    else
        g_string_append_printf(out, " %s, there was no clear difference.", where);
}

/* " With mutex queues, the ratio was 2.10 (2.00 to 2.21)." */
static void put_lesser(GString *out, const study *self, const effect *group, wording length) {
    g_autofree char *where = conditions_of(self, group);
    g_string_append_printf(out, " %s%s, the ratio was %s", *where ? "With " : "Elsewhere", where,
                           ratio_of(group).text);
    put_evidence(out, group, length);
    g_string_append_c(out, '.');
}

static bool disagree(extremes ends) {
    return ends.other && size_of(ends.largest) * size_of(ends.other) < 0;
}

/* Where a lone effect was measured, if elsewhere there was nothing to compare: a pool deadlocked,
 * or the load fixed the metric. */
static char *coverage_of(const study *self, const effect *group) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) rows = contrast_row_axes(manifest, self->points, self->setting);
    g_autoptr(GArray) axes = without_simulation_switch(manifest, rows);
    g_autoptr(GArray) narrowed = narrowed_axes(manifest, self->points, group->points, axes);
    return group->cases > 1 || is_simulation_switch(setting_of(self))
               ? g_strdup("")
               : words_for_points(manifest, group->points, narrowed);
}

/* The largest share of tasks that one side lost, if it lost some in every pair and the other side
 * none; else 0. */
static double loss_of_one_side(const study *self, const effect *group, bool of_base) {
    double most = 0;
    for (unsigned i = 0; i < group->pairs->len; i++) {
        const contrast_pair *pair = &g_array_index(group->pairs, contrast_pair, i);
        unsigned sides[] = {pair->point, pair->base_point};
        double lost = dataset_estimate(self->data, sides[of_base], METRIC_LOST_SHARE).median;
        if (!(lost > 0) ||
            dataset_estimate(self->data, sides[!of_base], METRIC_LOST_SHARE).median != 0)
            return 0;
        most = fmax(most, lost);
    }
    return most;
}

/* Shedding load flatters latency, so the loss comes first. */
static void put_shedding(GString *out, const study *self, const effect *group, const char *subject,
                         const char *base) {
    const char *sides[] = {subject, base};
    for (int of_base = 0; of_base <= 1; of_base++) {
        double lost = loss_of_one_side(self, group, of_base);
        if (lost > 0)
            g_string_append_printf(
                out,
                "%s lost %s%s of the tasks, and %s lost none. Counting only the tasks that ran, ",
                sides[of_base], group->pairs->len > 1 ? "up to " : "", quantity(lost, "share").text,
                sides[!of_base]);
    }
}

static void put_comparison(GString *out, const study *self, unsigned level, metric_id metric,
                           const effect *group, wording length) {
    g_autofree char *subject = words_for_level(setting_of(self), level);
    g_autofree char *base = baseline_in_words(self);
    if (is_latency(metric))
        put_shedding(out, self, group, subject, base);
    if (metric == METRIC_THROUGHPUT && !setting_is_numeric(setting_of(self)) &&
        !is_simulation_switch(setting_of(self)))
        g_string_append_printf(out, "%s ran%s %s times as fast as %s", subject,
                               tasks_as_object(self->data->manifest, self->points),
                               ratio_of(group).text, base);
    else
        g_string_append_printf(out, "%s gave %s times the %s of %s", subject, ratio_of(group).text,
                               metric_table[metric].label, base);
    put_evidence(out, group, length);
}

static char *effects_in_words(const study *self, unsigned level, metric_id metric,
                              const GPtrArray *effects, extremes ends, wording length) {
    GString *out = g_string_new(NULL);
    g_autofree char *where =
        effects->len == 1 ? coverage_of(self, ends.largest) : conditions_of(self, ends.largest);
    bool is_only_there = effects->len > 1 && !ends.other;
    if (*where && !is_only_there)
        g_string_append_printf(out, "with %s, ", where);
    put_comparison(out, self, level, metric, ends.largest, length);
    if (*where && is_only_there)
        g_string_append_printf(out, ", but only with %s", where);
    g_string_append_c(out, '.');
    if (ends.largest->cases > 1 && ends.largest->mixed)
        put_case_range(out, self, ends.largest);
    else if (effects->len == 1 && !ends.largest->mixed)
        put_scatter(out, ends.largest);
    if (length == IN_BRIEF) {
        if (disagree(ends) && 2 * weight_of(ends.other) > weight_of(ends.largest))
            put_lesser(out, self, ends.other, length);
        else if (disagree(ends))
            g_string_append_printf(out, " At the other extreme, the ratio was %s.",
                                   ratio_of(ends.other).text);
        else if (ends.other)
            g_string_append(out, " Elsewhere the gap was smaller.");
        return g_string_free(out, FALSE);
    }
    for (unsigned i = 0; ends.clear == 3 && i < effects->len; i++) {
        const effect *one = effects->pdata[i];
        if (weight_of(one) > 0 && one != ends.largest && one != ends.other)
            put_lesser(out, self, one, length);
    }
    if (ends.other)
        put_lesser(out, self, ends.other, length);
    if (ends.clear > 3)
        g_string_append(out, " Other clear differences lay between those two.");
    if (ends.clear < effects->len)
        put_unclear(out, self, effects);
    return g_string_free(out, FALSE);
}

statement effects_statement(const study *self, unsigned level, metric_id metric,
                            const GPtrArray *effects, double *size) {
    extremes ends = extremes_of(effects);
    if (!ends.largest)
        return (statement){0};
    *size = size_of(ends.largest);
    return (statement){effects_in_words(self, level, metric, effects, ends, IN_FULL),
                       effects_in_words(self, level, metric, effects, ends, IN_BRIEF), metric,
                       weight_of(ends.largest),
                       .is_worse = *size * metric_table[metric].better < 0 && !disagree(ends)};
}
