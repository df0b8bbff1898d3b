/* A study's effects as sentences. */
#include "plots/findings/study.h"

#include "plots/effects.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

#include <math.h>

enum { MOST_LEVELS = 12 };

/* As logarithms. A smaller effect is not worth a sentence, however clear; without an interval it
 * takes more. */
static const double least_effect = 0.02, least_unsure_effect = 0.1;

static const manifest_setting *setting_of(const study *self) {
    return manifest_setting_at(self->data->manifest, self->setting);
}

/* ---- What a sentence is about ---- */

static char *opening_for(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GArray) varying = axes_among(manifest, points);
    g_autoptr(GArray) machines = dividing_axes(manifest, false);
    g_autoptr(GArray) dividing = dividing_axes(manifest, true);
    g_autoptr(GArray) shared = list_without(dividing, varying);
    g_autoptr(GArray) cases = list_without(shared, machines);
    g_autofree char *machine = point_label(manifest, index_at(points, 0), machines);
    g_autofree char *name = point_label(manifest, index_at(points, 0), cases);
    const char *tasks = words_for_tasks(manifest, points);
    GString *out = g_string_new(NULL);
    if (*machine)
        g_string_append_printf(out, "on %s, ", machine);
    if (tasks && *name)
        g_string_append_printf(out, "for %s (%s), ", tasks, name);
    else if (tasks)
        g_string_append_printf(out, "for %s, ", tasks);
    else if (*name)
        g_string_append_printf(out, "in the case “%s”, ", name);
    return g_string_free(out, FALSE);
}

static char *sentence_about(const sweep_manifest *manifest, const GArray *points,
                            const char *text) {
    g_autofree char *opening = opening_for(manifest, points);
    g_autofree char *whole = g_strconcat(opening, text, NULL);
    return capitalise(printable_text(whole));
}

void add_about(GPtrArray *lines, const sweep_manifest *manifest, const GArray *points, char *text) {
    g_ptr_array_add(lines, sentence_about(manifest, points, text));
    g_free(text);
}

/* "with the fast pool, ", where the study's figure leaves out the others. */
static char *filter_of(const study *self) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) cases = dividing_axes(manifest, true);
    g_autoptr(GArray) filtered = index_list_new();
    for (unsigned i = 0; self->figure && i < self->figure->spec->where->len; i++) {
        unsigned setting = g_array_index(self->figure->spec->where, figure_filter, i).setting;
        if (setting != self->setting && !list_has(cases, setting) && !list_has(filtered, setting))
            list_add(filtered, setting);
    }
    g_autofree char *words = words_for_points(manifest, self->points, filtered);
    return *words ? g_strconcat("with ", words, ", ", NULL) : g_strdup("");
}

static char *baseline_of(const study *self) {
    if (self->baseline->len == 1)
        return words_for_level(setting_of(self), index_at(self->baseline, 0));
    if (setting_level(setting_of(self), index_at(self->baseline, 0))->peer)
        return g_strdup_printf("the best of %u rival pools", self->baseline->len);
    g_autofree char *all = words_for_levels(setting_of(self), self->baseline);
    return g_strconcat("the best of ", all, NULL);
}

/* Of a range of numbers, the ends and any turn between them are told, unless a figure draws each
 * ratio. */
static bool is_told_by_ends(const study *self) {
    return setting_is_numeric(setting_of(self)) && !self->figure;
}

static GArray *levels_to_tell(const study *self) {
    g_autoptr(GArray) all = levels_among(self->data->manifest, self->points, self->setting);
    GArray *levels = list_without(all, self->baseline);
    if (levels->len > 1 && is_told_by_ends(self))
        g_array_remove_range(levels, 0, levels->len - 1);
    return g_array_set_size(levels, MIN(levels->len, MOST_LEVELS));
}

char *study_question(const study *self) {
    if (is_simulation_switch(setting_of(self)))
        return g_strdup("How close does the simulator come to real runs?");
    g_autoptr(GArray) levels = levels_to_tell(self);
    g_autofree char *others = words_for_levels(setting_of(self), levels);
    g_autofree char *base = baseline_of(self);
    g_autofree char *label = label_in_sentence(setting_of(self));
    return levels->len == 1 ? g_strdup_printf("What changes with %s, in place of %s?", others, base)
                            : g_strdup_printf("Which %s does best?", label);
}

/* ---- Effects ---- */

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
    if (group->mixed)
        return fmax(fabs(log(end_of(group, false)->ratio.ratio)),
                    fabs(log(end_of(group, true)->ratio.ratio)));
    bool counts = isnan(group->summary.mean.low)
                      ? fabs(size_of(group)) >= least_unsure_effect
                      : ratio_is_clear(group->summary.mean) && fabs(size_of(group)) >= least_effect;
    return counts ? fabs(size_of(group)) : 0;
}

/* With the digits that a figure gives it. */
static short_text number_of(double ratio) {
    short_text number = quantity_ratio((ratio_estimate){ratio, NAN, NAN});
    number.text[strcspn(number.text, "x")] = '\0';
    return number;
}

static short_text times_of(const effect *group) {
    if (!is_range(group))
        return short_format("%s times", number_of(group->summary.mean.ratio).text);
    return short_format("between %s and %s times",
                        number_of(end_of(group, false)->ratio.ratio).text,
                        number_of(end_of(group, true)->ratio.ratio).text);
}

/* " (9.10 to 11.2, over 3 configurations, 2 of them overloaded)" */
static void put_evidence(GString *out, const effect *group) {
    contrast_summary summary = group->summary;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    if (!is_range(group) && isnan(summary.mean.low))
        lines_add(parts, "too few like trials to be sure");
    else if (!is_range(group))
        lines_add(parts, "%s to %s", number_of(summary.mean.low).text,
                  number_of(summary.mean.high).text);
    if (group->cases > 1)
        lines_add(parts, "as a geometric mean over %u cases", group->cases);
    else if (summary.count > 1)
        lines_add(parts, "over %u configurations", summary.count);
    if (summary.overloaded == summary.count)
        lines_add(parts, "under overload");
    else if (summary.overloaded > 0)
        lines_add(parts, "%u under overload", summary.overloaded);
    for (unsigned i = 0; i < parts->len; i++)
        g_string_append_printf(out, "%s%s%s", i ? ", " : " (", (char *)parts->pdata[i],
                               i + 1 == parts->len ? ")" : "");
}

static void put_conditions(GString *out, const char *before, const study *self,
                           const effect *group) {
    g_autofree char *words =
        words_for_points(self->data->manifest, group->points, group->conditions);
    if (*words)
        g_string_append_printf(out, "%s %s", before, words);
}

static void put_case_range(GString *out, const study *self, const effect *group) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) dividing = dividing_axes(manifest, true);
    g_autoptr(GArray) machines = dividing_axes(manifest, false);
    g_autoptr(GArray) cases = list_without(dividing, machines);
    for (int highest = 0; highest <= 1; highest++) {
        const contrast_pair *pair = end_of(group, highest);
        g_autofree char *name = point_label(manifest, pair->point, cases);
        g_string_append_printf(out, highest ? " to %s (%s)." : " The cases range from %s (%s)",
                               number_of(pair->ratio.ratio).text, name);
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
                               number_of(least).text, number_of(most).text);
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

static char *effects_in_words(const study *self, unsigned level, metric_id metric,
                              const GPtrArray *effects, extremes ends) {
    g_autofree char *subject = words_for_level(setting_of(self), level);
    g_autofree char *base = baseline_of(self);
    GString *out = g_string_new(subject);
    bool as_fast = metric == METRIC_THROUGHPUT && !setting_is_numeric(setting_of(self)) &&
                   !is_simulation_switch(setting_of(self));
    if (as_fast)
        g_string_append_printf(out, " ran tasks %s as fast as %s", times_of(ends.largest).text,
                               base);
    else
        g_string_append_printf(out, " gave %s the %s of %s", times_of(ends.largest).text,
                               metric_table[metric].label, base);
    put_conditions(out, ends.other ? ", but that was with" : ", but only with", self, ends.largest);
    put_evidence(out, ends.largest);
    g_string_append_c(out, '.');
    if (ends.largest->cases > 1 && ends.largest->mixed)
        put_case_range(out, self, ends.largest);
    else if (effects->len == 1 && !ends.largest->mixed)
        put_scatter(out, ends.largest);
    if (ends.other) {
        put_conditions(out, " With", self, ends.other);
        g_string_append_printf(out, " it was %s", times_of(ends.other).text);
        put_evidence(out, ends.other);
        g_string_append_c(out, '.');
    }
    if (ends.clear > 2)
        g_string_append(out, " Other clear differences lay in between.");
    g_autofree char *rest = ends.clear < effects->len ? where_unclear(self, effects) : NULL;
    if (rest)
        g_string_append_printf(out, " %s there was no clear difference.", rest);
    return g_string_free(out, FALSE);
}

/* Where the effect is not uniform, by its figure's panels, so that each mean is a row there. */
static GPtrArray *effects_for(const study *self, const GArray *all_pairs, unsigned level,
                              metric_id metric) {
    g_autoptr(GArray) pairs = pairs_that_tell(self->data, all_pairs, self->setting, level, metric);
    GPtrArray *effects = effects_of(self->data, pairs, self->setting, metric, NULL);
    if (effects->len < 2 || !self->figure || self->figure->spec->panels->len == 0)
        return effects;
    g_ptr_array_unref(effects);
    return effects_of(self->data, pairs, self->setting, metric, self->figure->spec->panels);
}

/* ---- Statements ---- */

typedef struct {
    const study *of;
    GArray *statements;
    GPtrArray *pairs; /* of GArray *, for each of the study's metrics */
    /* The values without a clear effect, and what they were tested on. */
    GArray *unclear, *tested;
    bool is_slight, is_unsure;
} telling;

/* Takes the statement's text. */
static void add_statement(telling *self, statement said) {
    g_autofree char *filter = filter_of(self->of);
    g_autofree char *text = g_strconcat(filter, said.text, NULL);
    g_free(said.text);
    said.text = sentence_about(self->of->data->manifest, self->of->points, text);
    g_array_append_val(self->statements, said);
}

static bool is_latency(metric_id metric) {
    return metric >= METRIC_LATENCY_MEAN && metric <= METRIC_LATENCY_MAX;
}

static void note_unclear(telling *self, metric_id metric, const GPtrArray *effects) {
    if (!list_has(self->tested, metric))
        list_add(self->tested, metric);
    for (unsigned i = 0; i < effects->len; i++) {
        ratio_estimate mean = ((const effect *)effects->pdata[i])->summary.mean;
        self->is_slight |= ratio_is_clear(mean);
        self->is_unsure |= isnan(mean.low);
    }
}

static void tell_level(telling *self, unsigned level, bool is_only) {
    const study *of = self->of;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    bool told = false;
    double latency_size = NAN;
    for (unsigned i = 0; i < of->metrics->len; i++) {
        metric_id metric = index_at(of->metrics, i);
        GPtrArray *effects = effects_for(of, self->pairs->pdata[i], level, metric);
        g_ptr_array_add(found, effects);
        extremes ends = extremes_of(effects);
        /* A second percentile is news only if it moves differently. */
        if (!ends.largest ||
            (is_latency(metric) && fabs(size_of(ends.largest) - latency_size) < 0.5))
            continue;
        latency_size = is_latency(metric) ? size_of(ends.largest) : latency_size;
        double better = metric_table[metric].better;
        add_statement(self, (statement){effects_in_words(of, level, metric, effects, ends), metric,
                                        weight_of(ends.largest), !told,
                                        size_of(ends.largest) * better < 0 &&
                                            (!ends.other || size_of(ends.other) * better < 0)});
        told = true;
    }
    /* The metric that the figure draws was asked about, so it is answered even if only another
     * moved. Several values share one such sentence, which might then be untrue of some. */
    bool unanswered = told && is_only && of->figure && !extremes_of(found->pdata[0]).largest;
    unsigned to_note = !told ? found->len : unanswered ? 1 : 0;
    for (unsigned i = 0; i < to_note; i++) {
        /* Only a few overloaded pairs would speak for a throughput that the load offers. */
        bool offered = metric_source(index_at(of->metrics, i)).metric == METRIC_THROUGHPUT &&
                       has_open_load(of->data->manifest, index_at(of->points, 0));
        if (offered || ((GPtrArray *)found->pdata[i])->len == 0)
            continue;
        note_unclear(self, index_at(of->metrics, i), found->pdata[i]);
        if (!list_has(self->unclear, level))
            list_add(self->unclear, level);
    }
}

static void tell_unclear(telling *self) {
    if (self->unclear->len == 0)
        return;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (unsigned i = 0; i < self->tested->len; i++)
        g_ptr_array_add(labels, (char *)metric_table[index_at(self->tested, i)].label);
    g_autofree char *metrics = words_joined(labels, "or");
    g_autofree char *subject = words_for_levels(setting_of(self->of), self->unclear);
    g_autofree char *base = baseline_of(self->of);
    char *text = g_strdup_printf("%s made no clear difference%s to %s, compared with %s%s.",
                                 subject, self->is_slight ? " above 2%" : "", metrics, base,
                                 self->is_unsure ? " (too few like trials to be sure)" : "");
    add_statement(self, (statement){text, index_at(self->tested, 0), 0, true, false});
}

/* Percentiles turn together, so one speaks for them all. */
static void tell_turns(telling *self) {
    for (int sign = -1; sign <= 1; sign += 2) {
        bool told_latency = false;
        for (unsigned i = 0; i < self->of->metrics->len; i++) {
            metric_id metric = index_at(self->of->metrics, i);
            if (told_latency && is_latency(metric))
                continue;
            statement said = study_turn(self->of, metric, sign);
            if (!said.text)
                continue;
            add_statement(self, said);
            told_latency |= is_latency(metric);
        }
    }
}

static int by_weight(const void *a, const void *b) {
    const statement *x = a, *y = b;
    if (x->is_first != y->is_first)
        return y->is_first - x->is_first;
    /* What wins comes before what loses. */
    if (x->weight > 0 && y->weight > 0 && x->is_worse != y->is_worse)
        return x->is_worse - y->is_worse;
    return (x->weight < y->weight) - (x->weight > y->weight);
}

static void clear_statement(void *said) {
    g_free(((statement *)said)->text);
}

GArray *study_statements(const study *self) {
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) unclear = index_list_new();
    g_autoptr(GArray) tested = index_list_new();
    g_autoptr(GArray) none = index_list_new();
    telling state = {self, g_array_new(FALSE, FALSE, sizeof(statement)), pairs, unclear,
                     .tested = tested};
    g_array_set_clear_func(state.statements, clear_statement);
    /* That more load or shorter tasks give more throughput is no finding. */
    static const char *const loads[] = {"rate", "log-speed", "cpu", "block", NULL};
    bool is_load = !self->figure && g_strv_contains(loads, setting_of(self)->name);
    for (unsigned i = 0; i < self->metrics->len; i++) {
        metric_id metric = index_at(self->metrics, i);
        g_ptr_array_add(pairs, is_load && metric == METRIC_THROUGHPUT
                                   ? g_array_ref(none)
                                   : contrast_pairs(self->data, self->points, self->setting,
                                                    self->baseline, metric));
    }
    g_autoptr(GArray) levels = levels_to_tell(self);
    for (unsigned i = 0; i < levels->len; i++)
        tell_level(&state, index_at(levels, i), levels->len == 1);
    tell_unclear(&state);
    if (is_told_by_ends(self))
        tell_turns(&state);
    g_array_sort(state.statements, by_weight);
    return state.statements;
}
