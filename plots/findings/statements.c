/* What is worth saying of a study. */
#include "plots/findings/study.h"

#include "plots/selection.h"
#include "plots/words/words.h"

#include <math.h>

enum { MOST_LEVELS = 12 };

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
    g_autofree char *base = baseline_in_words(self);
    g_autofree char *label = label_in_sentence(setting_of(self));
    if (is_told_by_ends(self))
        return g_strdup_printf("What is the effect of %s?", label);
    return levels->len == 1 ? g_strdup_printf("Which does better: %s or %s?", others, base)
                            : g_strdup_printf("Which %s does best?", label);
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

typedef struct {
    const study *of;
    GArray *statements;
    GPtrArray *pairs; /* of GArray *, for each of the study's metrics */
    /* The values without a clear effect, and what they were tested on. */
    GArray *unclear, *tested;
    bool is_slight, is_unsure;
    ratio_span span;
} telling;

static void prefix(char **text, const char *words) {
    g_autofree char *bare = *text;
    *text = bare ? g_strconcat(words, bare, NULL) : NULL;
}

/* Takes the statement's texts. */
static void add_statement(telling *self, statement said) {
    g_autofree char *filter = filter_of(self->of);
    prefix(&said.text, filter);
    prefix(&said.brief, filter);
    add_about(self->statements, self->of->data->manifest, self->of->points, said);
}

static void note_unclear(telling *self, metric_id metric, const GPtrArray *effects) {
    if (!list_has(self->tested, metric))
        list_add(self->tested, metric);
    for (unsigned i = 0; i < effects->len; i++) {
        ratio_estimate mean = ((const effect *)effects->pdata[i])->summary.mean;
        self->is_slight |= ratio_is_clear(mean);
        self->is_unsure |= isnan(mean.low);
        ratio_span_add(&self->span, mean);
    }
}

static void tell_level(telling *self, unsigned level, bool is_only) {
    const study *of = self->of;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    bool told = false, first_is_clear = false;
    double latency_size = NAN;
    for (unsigned i = 0; i < of->metrics->len; i++) {
        metric_id metric = index_at(of->metrics, i);
        GPtrArray *effects = effects_for(of, self->pairs->pdata[i], level, metric);
        g_ptr_array_add(found, effects);
        double size;
        statement said = effects_statement(of, level, metric, effects, &size);
        first_is_clear |= i == 0 && said.text;
        /* A second percentile is news only if it moves differently. */
        if (!said.text || (is_latency(metric) && fabs(size - latency_size) < 0.5)) {
            g_free(said.text);
            g_free(said.brief);
            continue;
        }
        latency_size = is_latency(metric) ? size : latency_size;
        said.is_first = !told;
        add_statement(self, said);
        told = true;
    }
    /* The metric that the figure draws was asked about, so it is answered even if only another
     * moved. Several values share one such sentence, which might then be untrue of some. */
    bool unanswered = told && is_only && of->figure && !first_is_clear;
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

/* Several percentiles are just "latency". */
static char *metrics_in_words(const GArray *metrics) {
    unsigned latencies = 0;
    for (unsigned i = 0; i < metrics->len; i++)
        latencies += is_latency(index_at(metrics, i));
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (unsigned i = 0; i < metrics->len; i++)
        if (latencies < 2 || !is_latency(index_at(metrics, i)))
            g_ptr_array_add(labels, (char *)metric_table[index_at(metrics, i)].label);
    if (latencies >= 2)
        g_ptr_array_add(labels, "latency");
    return words_joined(labels, "or");
}

static void tell_unclear(telling *self) {
    if (self->unclear->len == 0)
        return;
    g_autofree char *metrics = metrics_in_words(self->tested);
    g_autofree char *subject = words_for_levels(setting_of(self->of), self->unclear);
    g_autofree char *base = baseline_in_words(self->of);
    const char *slight = self->is_slight ? " above 2%" : "";
    const char *doubt = self->is_unsure ? " (too few comparable trials to be sure)" : "";
    statement said = {.metric = index_at(self->tested, 0), .is_first = true};
    if (ratio_span_is_wide(self->span)) {
        said.text = g_strdup_printf("the trials cannot tell %s from %s in %s: %s.", subject, base,
                                    metrics, ratio_span_in_words(self->span).text);
    } else if (is_simulation_switch(setting_of(self->of))) {
        said.text =
            g_strdup_printf("the simulator and real runs showed no clear difference%s in %s%s.",
                            slight, metrics, doubt);
    } else {
        g_autofree char *claim =
            g_strdup_printf("%s%s made no clear difference%s to %s",
                            self->unclear->len > 1 ? "using " : "", subject, slight, metrics);
        said.text = g_strdup_printf("%s, compared with %s%s.", claim, base, doubt);
        said.brief = g_strdup_printf("%s%s.", claim, doubt);
    }
    add_statement(self, said);
}

static void tell_plateau(telling *self) {
    for (unsigned i = 0; i < self->of->metrics->len; i++) {
        statement said = study_plateau(self->of, index_at(self->of->metrics, i));
        if (said.text) {
            said.weight = INFINITY; /* it says all that the ends do, and where to stop */
            add_statement(self, said);
            return;
        }
    }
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

GArray *study_statements(const study *self) {
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) unclear = index_list_new();
    g_autoptr(GArray) tested = index_list_new();
    g_autoptr(GArray) none = index_list_new();
    telling state = {self,    statements_new(), pairs,
                     unclear, .tested = tested, .span = RATIO_SPAN_EMPTY};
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
    if (is_told_by_ends(self)) {
        tell_plateau(&state);
        tell_turns(&state);
    }
    g_array_sort(state.statements, by_weight);
    return state.statements;
}
