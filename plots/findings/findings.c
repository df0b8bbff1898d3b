/* Which sentences answer the sweep's question, and which follow. */
#include "plots/findings/findings.h"

#include "plots/effects.h"
#include "plots/findings/study.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

#include <math.h>

enum { MOST_IN_ANSWER = 4, MOST_OTHER_CONTRASTS = 6, MOST_DETAILS = 3, MOST_SCOPES = 8 };

/* Those of `axes` in which the points have fewer values than all of `scope`. */
static GArray *narrowed_axes(const sweep_manifest *manifest, const GArray *scope,
                             const GArray *points, const GArray *axes) {
    GArray *narrowed = index_list_new();
    for (unsigned i = 0; i < axes->len; i++) {
        g_autoptr(GArray) all = levels_among(manifest, scope, index_at(axes, i));
        g_autoptr(GArray) own = levels_among(manifest, points, index_at(axes, i));
        if (own->len < all->len)
            list_add(narrowed, index_at(axes, i));
    }
    return narrowed;
}

/* " By class, that was none of “page” and 65.8% of “report”." */
static void put_classes(GString *text, const dataset *data, unsigned point, metric_id metric) {
    enum { MOST_CLASSES = 6 };
    g_autoptr(GPtrArray) names = dataset_part_names(data, point, 1, PART_CLASS);
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < names->len; i++) {
        part_metric wanted = {PART_CLASS, names->pdata[i], metric};
        double share = dataset_part_estimate(data, point, wanted).median;
        if (!isnan(share))
            lines_add(shares, "%s of “%s”",
                      share > 0 ? quantity_round(share, "share").text : "none", wanted.name);
    }
    if (shares->len < 2 || shares->len > MOST_CLASSES)
        return;
    g_autofree char *joined = words_joined(shares, "and");
    g_string_append_printf(text, " By class, that was %s.", joined);
}

static void tell_overload(GPtrArray *lines, const dataset *data, const GArray *scope,
                          const GArray *axes) {
    g_autoptr(GArray) overloaded = index_list_new();
    double most_lost = 0;
    unsigned worst = 0;
    bool callers = false;
    for (unsigned i = 0; i < scope->len; i++)
        callers |= dataset_callers_matter(data, index_at(scope, i));
    metric_id loss = callers ? METRIC_FAILED_SHARE : METRIC_LOST_SHARE;
    for (unsigned i = 0; i < scope->len; i++) {
        unsigned point = index_at(scope, i);
        if (!dataset_outcome(data, point).overloaded)
            continue;
        list_add(overloaded, point);
        double lost = dataset_estimate(data, point, loss).median;
        worst = lost > most_lost ? point : worst;
        most_lost = fmax(most_lost, lost);
    }
    if (overloaded->len == 0)
        return;
    g_autoptr(GArray) narrowed = narrowed_axes(data->manifest, scope, overloaded, axes);
    g_autofree char *where = words_for_points(data->manifest, overloaded, narrowed);
    bool several = overloaded->len > 1;
    GString *text = g_string_new("the pool was overloaded");
    if (scope->len > 1)
        g_string_append_printf(text, " in %u of %u configurations", overloaded->len, scope->len);
    if (*where)
        g_string_append_printf(text, ", %swith %s", several ? "all " : "", where);
    if (most_lost > 0) {
        g_string_append_printf(
            text, callers ? ". It failed %s%s of its requests." : ". It lost %s%s of its tasks.",
            several ? "up to " : "", quantity_round(most_lost, "share").text);
        put_classes(text, data, worst, loss);
    } else {
        g_string_append(text, callers ? "." : ". It fell ever further behind.");
    }
    add_about(lines, data->manifest, scope, g_string_free(text, FALSE));
}

static char *best_in_words(const dataset *data, unsigned point, metric_id id, const GArray *axes,
                           bool left_some_out) {
    const metric_info *metric = &metric_table[id];
    median_estimate estimate = dataset_estimate(data, point, id);
    short_text value = quantity(estimate.median, metric->unit);
    if (estimate.low < estimate.high)
        value = short_format("%s (%s)", value.text, quantity_interval(estimate, metric->unit).text);
    g_autofree char *where = words_for_point(data->manifest, point, axes);
    if (!*where)
        return g_strdup_printf("the %s was %s.", metric->label, value.text);
    return g_strdup_printf("the %s %s%s was %s, with %s.",
                           metric->better == BETTER_HIGHER ? "highest" : "lowest", metric->label,
                           left_some_out ? " without overload" : "", value.text, where);
}

/* Latency where there is any, and then only where the pool kept up: refusing work is quick. */
static void tell_best(GPtrArray *lines, const dataset *data, const GArray *scope,
                      const GArray *axes) {
    bool callers = dataset_callers_matter(data, index_at(scope, 0));
    const metric_id telling[] = {METRIC_LATENCY_P99, callers ? METRIC_GOODPUT : METRIC_THROUGHPUT,
                                 METRIC_TIME_PER_OP};
    for (size_t m = 0; m < G_N_ELEMENTS(telling); m++) {
        g_autoptr(GArray) among = index_list_new();
        for (unsigned i = 0; i < scope->len; i++) {
            unsigned point = index_at(scope, i);
            if (telling[m] == METRIC_LATENCY_P99 ? !dataset_outcome(data, point).overloaded
                                                 : !is_fixed_by_load(data, point, telling[m]))
                list_add(among, point);
        }
        int best = best_point(data, among, telling[m]);
        if (best >= 0) {
            add_about(lines, data->manifest, scope,
                      best_in_words(data, best, telling[m], axes, among->len < scope->len));
            return;
        }
    }
}

static void tell_scopes(GPtrArray *overloads, GPtrArray *bests, const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) sound = sound_points(data);
    g_autoptr(GArray) cases = dividing_axes(manifest, true);
    g_autoptr(GPtrArray) scopes = scopes_of(manifest, sound);
    for (unsigned i = 0; i < MIN(scopes->len, MOST_SCOPES); i++) {
        const GArray *scope = scopes->pdata[i];
        g_autoptr(GArray) axes = axes_needed(manifest, scope, cases);
        g_autoptr(GArray) varying = axes_among(manifest, scope);
        g_autoptr(GArray) within_case = list_without(varying, cases);
        bool one_case = within_case->len == varying->len;
        /* An incident is meant to overload the pool. */
        if (!dataset_point_measured(data, index_at(scope, 0), METRIC_RECOVERY))
            tell_overload(overloads, data, scope, one_case ? axes : varying);
        if (one_case || within_case->len == 0)
            tell_best(bests, data, scope, one_case ? axes : varying);
    }
}

/* "CAS counts ran twice as fast" is plainer than its inverse, if no figure has chosen a side. */
static GArray *statements_of(study *self) {
    GArray *statements = study_statements(self);
    g_autoptr(GArray) levels = levels_among(self->data->manifest, self->points, self->setting);
    const manifest_setting *setting = manifest_setting_at(self->data->manifest, self->setting);
    if (self->figure || levels->len != 2 || setting_is_numeric(setting) ||
        is_simulation_switch(setting) || statements->len == 0 ||
        !g_array_index(statements, statement, 0).is_worse)
        return statements;
    g_array_unref(statements);
    GArray *other = list_without(levels, self->baseline);
    g_array_unref(self->baseline);
    self->baseline = other;
    return study_statements(self);
}

/* The same comparison, of points that the first study's figure leaves out or in the same figure. */
static bool continues(const study *first, const study *other) {
    return other->setting == first->setting && (!other->figure || other->figure == first->figure);
}

/* Its ratio figure, or else the first that draws the metric for these points. */
static unsigned figure_for(const study *self, metric_id metric, const GPtrArray *charts) {
    int found = -1;
    for (unsigned i = 0; i < charts->len; i++) {
        const chart *figure = charts->pdata[i];
        if (figure->y != metric || !lists_meet(self->points, figure->points))
            continue;
        if (figure->spec->kind->has_baseline && list_has(figure->series_settings, self->setting))
            return i;
        found = found < 0 ? (int)i : found;
    }
    return MAX(found, 0);
}

static void tell_studies(sweep_findings *findings, GPtrArray *details, const dataset *data,
                         const GPtrArray *charts) {
    g_autoptr(GPtrArray) studies = studies_of(data, charts);
    const study *first = NULL;
    /* An outcome is the answer, unless a ratio is what the first figure asks for. */
    bool answered = findings->question &&
                    !(charts->len && ((chart *)charts->pdata[0])->spec->kind->has_baseline);
    unsigned most_in_answer = findings->answer->len + MOST_IN_ANSWER;
    for (unsigned s = 0; s < studies->len && findings->others->len < MOST_OTHER_CONTRASTS; s++) {
        study *one = studies->pdata[s];
        g_autoptr(GArray) statements = statements_of(one);
        for (unsigned i = 0; i < statements->len; i++) {
            const statement *said = &g_array_index(statements, statement, i);
            if (!first && !answered) {
                first = one;
                g_free(findings->question);
                findings->question = study_question(one);
                findings->figure = figure_for(one, said->metric, charts);
            }
            bool answers = first && continues(first, one) && findings->answer->len < most_in_answer;
            g_ptr_array_add(!said->is_first ? details
                            : answers       ? findings->answer
                                            : findings->others,
                            g_strdup(said->text));
        }
    }
}

sweep_findings *findings_new(const dataset *data, const GPtrArray *charts) {
    sweep_findings *findings = g_new0(sweep_findings, 1);
    findings->answer = g_ptr_array_new_with_free_func(g_free);
    findings->others = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *details = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *overloads = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *bests = g_ptr_array_new_with_free_func(g_free);
    findings->question = g_strdup(tell_outcomes(findings->answer, data));
    tell_studies(findings, details, data, charts);
    tell_scopes(overloads, bests, data);

    bool compares = findings->answer->len > 0;
    g_ptr_array_set_size(details, (int)MIN(details->len, MOST_DETAILS));
    g_ptr_array_extend_and_steal(compares ? findings->others : findings->answer, bests);
    g_ptr_array_extend_and_steal(findings->answer, overloads);
    g_ptr_array_extend_and_steal(findings->others, details);
    if (findings->answer->len == 0)
        lines_add(findings->answer,
                  "There is nothing to compare; the table has what was measured.");

    const char *title = data->manifest->title;
    g_autofree char *asked = g_steal_pointer(&findings->question);
    findings->question = printable_text(title && g_str_has_suffix(title, "?") ? title
                                        : asked                               ? asked
                                                : "What was measured?");
    return findings;
}

void findings_free(sweep_findings *findings) {
    g_free(findings->question);
    g_ptr_array_unref(findings->answer);
    g_ptr_array_unref(findings->others);
    g_free(findings);
}
