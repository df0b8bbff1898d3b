/* Where a scenario deadlocks or fails to recover, which no ratio can tell. */
#include "plots/findings/study.h"

#include "plots/rivals.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

#include <math.h>

enum { MOST_SENTENCES = 8, MOST_CONDITIONS = 4 };

typedef bool point_test(const dataset *data, unsigned point);

static bool has_verdict_on_deadlock(const dataset *data, unsigned point) {
    return dataset_outcome(data, point).sound > 0 || point_deadlocked(data, point);
}

static bool has_verdict_on_recovery(const dataset *data, unsigned point) {
    return dataset_point_measured(data, point, METRIC_RECOVERY) && !point_deadlocked(data, point);
}

static bool some_trial_never_recovered(const dataset *data, unsigned point) {
    size_t count;
    g_autofree double *times = dataset_samples(data, point, METRIC_RECOVERY, &count);
    for (size_t i = 0; i < count; i++)
        if (isinf(times[i]))
            return true;
    return false;
}

static GArray *those_that(const dataset *data, const GArray *points, point_test *test) {
    GArray *found = index_list_new();
    for (unsigned i = 0; i < points->len; i++)
        if (test(data, index_at(points, i)))
            list_add(found, index_at(points, i));
    return found;
}

/* Names the values at which no point of the scope is good, and takes their points from `untold`. */
static void add_fatal_levels(GPtrArray *conditions, const sweep_manifest *manifest, unsigned axis,
                             const GArray *good, GArray *untold) {
    g_autoptr(GArray) own = levels_among(manifest, untold, axis);
    g_autoptr(GArray) harmless = levels_among(manifest, good, axis);
    g_autoptr(GArray) fatal = list_without(own, harmless);
    if (fatal->len == 0)
        return;
    const manifest_setting *setting = manifest_setting_at(manifest, axis);
    g_autofree char *words = words_for_levels(setting, fatal);
    lines_add(conditions, "%s %s", g_str_equal(setting->name, "case") ? "in" : "with", words);
    unsigned kept = 0;
    for (unsigned i = 0; i < untold->len; i++)
        if (!list_has(fatal, level_of(manifest, index_at(untold, i), axis)))
            g_array_index(untold, unsigned, kept++) = index_at(untold, i);
    g_array_set_size(untold, kept);
}

/* Points that differ in only one setting can be named together. */
static GPtrArray *fewest_groups(const sweep_manifest *manifest, const GArray *points,
                                GArray *axes) {
    GPtrArray *fewest = split_points(manifest, points, axes);
    for (unsigned i = 0; i < axes->len; i++) {
        g_autoptr(GArray) rest = g_array_remove_index(g_array_copy(axes), i);
        g_autoptr(GPtrArray) groups = split_points(manifest, points, rest);
        if (groups->len < fewest->len) {
            g_ptr_array_unref(fewest);
            fewest = g_steal_pointer(&groups);
        }
    }
    return fewest;
}

/* "with a queue of 256; with a limit of 64 threads and a queue of 128; and in 3 more" */
static char *where_it_went_wrong(const sweep_manifest *manifest, const GArray *scope,
                                 const GArray *good, const GArray *bad) {
    g_autoptr(GArray) none = index_list_new();
    g_autoptr(GArray) axes = axes_needed(manifest, scope, none);
    g_autoptr(GArray) untold = index_list_new();
    g_array_append_vals(untold, bad->data, bad->len);
    g_autoptr(GPtrArray) conditions = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < axes->len; i++)
        add_fatal_levels(conditions, manifest, index_at(axes, i), good, untold);
    g_autoptr(GPtrArray) groups = fewest_groups(manifest, untold, axes);
    unsigned left = untold->len;
    for (unsigned i = 0; i < groups->len && conditions->len < MOST_CONDITIONS; i++) {
        g_ptr_array_add(conditions, words_for_where(manifest, groups->pdata[i], axes));
        left -= ((GArray *)groups->pdata[i])->len;
    }
    if (left > 0)
        lines_add(conditions, "in %u more", left);
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < conditions->len; i++)
        g_string_append_printf(out, "%s%s",
                               i == 0                    ? ""
                               : i + 1 < conditions->len ? "; "
                                                         : "; and ",
                               (char *)conditions->pdata[i]);
    return g_string_free(out, FALSE);
}

static void put_deadlocks(GString *out, const dataset *data, const GArray *scope) {
    g_autoptr(GArray) bad = those_that(data, scope, point_deadlocked);
    g_autoptr(GArray) good = list_without(scope, bad);
    g_string_append_printf(out, "the service %s%s", bad->len ? "deadlocked" : "did not deadlock",
                           in_how_many(bad->len, scope->len, "configurations").text);
    if (bad->len > 0 && good->len > 0) {
        g_autofree char *where = where_it_went_wrong(data->manifest, scope, good, bad);
        g_string_append_printf(out, ": %s", where);
    }
    g_string_append_c(out, '.');
}

static short_text most_failed(const dataset *data, const GArray *points) {
    double most = 0;
    for (unsigned i = 0; i < points->len; i++)
        most = fmax(most, dataset_estimate(data, index_at(points, i), METRIC_FAILED_SHARE).median);
    return short_format("%s%s", points->len > 1 && most > 0 ? "up to " : "",
                        quantity(most, "share").text);
}

static void put_recoveries(GString *out, const dataset *data, const GArray *scope) {
    g_autoptr(GArray) bad = those_that(data, scope, some_trial_never_recovered);
    g_autoptr(GArray) good = list_without(scope, bad);
    bool wavers = false;
    for (unsigned i = 0; i < bad->len; i++) {
        size_t count;
        g_autofree double *times = dataset_samples(data, index_at(bad, i), METRIC_RECOVERY, &count);
        for (size_t t = 0; t < count; t++)
            wavers |= isfinite(times[t]) != 0;
    }
    const char *did_not = wavers ? "did not always recover" : "did not recover";
    g_string_append_printf(out, "the service %s%s, with %s of requests failing.",
                           good->len ? "recovered" : did_not,
                           in_how_many(good->len, scope->len, "configurations").text,
                           most_failed(data, good->len ? good : bad).text);
    if (bad->len > 0 && good->len > 0) {
        g_autofree char *where = where_it_went_wrong(data->manifest, scope, good, bad);
        g_string_append_printf(out, " It %s %s. There, %s failed.", did_not, where,
                               most_failed(data, bad).text);
    }
}

typedef struct {
    point_test *went_wrong;
    void (*put)(GString *out, const dataset *data, const GArray *scope);
    const char *always_well, *most_often_well;
} outcome_kind;

static const outcome_kind deadlock = {point_deadlocked, put_deadlocks, "never deadlocked",
                                      "deadlocked least often"};
static const outcome_kind recovery = {some_trial_never_recovered, put_recoveries,
                                      "always recovered", "recovered most often"};

static bool is_simulated(const dataset *data, unsigned point) {
    return dataset_outcome(data, point).simulated;
}

/* Whether each real point has a simulated twin, which fared as it did. */
static bool confirm(const dataset *data, const GArray *real, const GArray *simulated,
                    point_test *went_wrong) {
    g_autoptr(GArray) all_axes = manifest_axes(data->manifest);
    g_autoptr(GArray) axes = without_simulation_switch(data->manifest, all_axes);
    for (unsigned i = 0; i < real->len; i++) {
        g_autoptr(GArray) twins = points_like(data->manifest, simulated, index_at(real, i), axes);
        if (twins->len == 0 ||
            went_wrong(data, index_at(twins, 0)) != went_wrong(data, index_at(real, i)))
            return false;
    }
    return true;
}

/* Simulated and real points are counted apart, since the second usually repeat some of the first.
 */
static char *verdict_on(const dataset *data, const GArray *scope, const outcome_kind *kind) {
    g_autoptr(GArray) simulated = those_that(data, scope, is_simulated);
    g_autoptr(GArray) real = list_without(scope, simulated);
    GString *text = g_string_new(NULL);
    if (simulated->len == 0 || real->len == 0) {
        kind->put(text, data, scope);
    } else if (confirm(data, real, simulated, kind->went_wrong)) {
        kind->put(text, data, simulated);
        g_string_append_printf(
            text, " That is simulated; real threads %sagreed.",
            real->len == simulated->len
                ? ""
                : short_format("ran %u of the %u, and ", real->len, simulated->len).text);
    } else {
        kind->put(g_string_append(text, "in simulation "), data, simulated);
        kind->put(g_string_append(text, " On real threads "), data, real);
    }
    return g_string_free(text, FALSE);
}

/* Names the one case that went wrong least often, if it never did or the cases are rivals. */
static void tell_safest(GArray *statements, const dataset *data, const GArray *points,
                        const outcome_kind *kind) {
    g_autoptr(GPtrArray) cases = split_by_case(data->manifest, points);
    double least = INFINITY, next = INFINITY;
    const char *name = NULL;
    for (unsigned i = 0; i < cases->len; i++) {
        /* Real runs are chosen to lie on a boundary, so they would tilt the count. */
        g_autoptr(GArray) simulated = those_that(data, cases->pdata[i], is_simulated);
        g_autoptr(GArray) all_bad = those_that(data, cases->pdata[i], kind->went_wrong);
        const GArray *own = simulated->len > 0 ? simulated : cases->pdata[i];
        g_autoptr(GArray) bad = those_that(data, own, kind->went_wrong);
        double share = (bad->len > 0 ? bad : all_bad)->len / (double)own->len;
        next = fmin(next, fmax(share, least));
        if (share < least)
            name = case_name_of(data->manifest, index_at(own, 0));
        least = fmin(least, share);
    }
    if (cases->len < 2 || cases->len == points->len || least == next)
        return;
    if (least == 0)
        add_plain(statements, g_strdup_printf("Only the case “%s” %s.", name, kind->always_well));
    else if (cases_are_rivals(data->manifest, points))
        add_plain(statements, g_strdup_printf("The case “%s” %s.", name, kind->most_often_well));
}

static void tell(GArray *statements, const dataset *data, const GArray *points,
                 const outcome_kind *kind) {
    tell_safest(statements, data, points, kind);
    g_autoptr(GPtrArray) scopes = scopes_of(data->manifest, points);
    for (unsigned s = 0; s < MIN(scopes->len, MOST_SENTENCES); s++)
        add_about(statements, data->manifest, scopes->pdata[s],
                  (statement){.text = verdict_on(data, scopes->pdata[s], kind)});
    if (scopes->len > MOST_SENTENCES)
        add_plain(statements, g_strdup("The table has the rest."));
}

const char *tell_outcomes(GArray *statements, const dataset *data) {
    g_autoptr(GArray) all = all_points(data->manifest);
    g_autoptr(GArray) deadlocked = those_that(data, all, point_deadlocked);
    g_autoptr(GArray) stricken = those_that(data, all, has_verdict_on_recovery);
    if (deadlocked->len > 0) {
        g_autoptr(GArray) judged = those_that(data, all, has_verdict_on_deadlock);
        tell(statements, data, judged, &deadlock);
        const char *cause = dataset_outcome(data, index_at(deadlocked, 0)).failure->cause;
        if (cause)
            add_plain(statements, g_strdup_printf("In the %sdeadlock, %s.",
                                                  deadlocked->len > 1 ? "first " : "", cause));
    }
    if (stricken->len > 0)
        tell(statements, data, stricken, &recovery);
    return deadlocked->len ? "Where does the service deadlock?"
           : stricken->len ? "Does the service recover from the incident?"
                           : NULL;
}
