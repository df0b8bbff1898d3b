/* Where a scenario deadlocks or fails to recover, which no ratio can tell. */
#include "plots/findings/study.h"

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
    g_autofree char *words = words_for_levels(manifest_setting_at(manifest, axis), fatal);
    lines_add(conditions, "with %s", words);
    unsigned kept = 0;
    for (unsigned i = 0; i < untold->len; i++)
        if (!list_has(fatal, level_of(manifest, index_at(untold, i), axis)))
            g_array_index(untold, unsigned, kept++) = index_at(untold, i);
    g_array_set_size(untold, kept);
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
    unsigned named = 0;
    for (; named < untold->len && conditions->len < MOST_CONDITIONS; named++) {
        g_autofree char *words = words_for_point(manifest, index_at(untold, named), axes);
        lines_add(conditions, "with %s", words);
    }
    if (named < untold->len)
        lines_add(conditions, "in %u more", untold->len - named);
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < conditions->len; i++)
        g_string_append_printf(out, "%s%s",
                               i == 0                    ? ""
                               : i + 1 < conditions->len ? "; "
                                                         : "; and ",
                               (char *)conditions->pdata[i]);
    return g_string_free(out, FALSE);
}

static short_text how_many(unsigned some, unsigned all) {
    return all == 1     ? (short_text){""}
           : some == 0  ? short_format(" in any of %u configurations", all)
           : some < all ? short_format(" in %u of %u configurations", some, all)
                        : short_format(" in all %u configurations", all);
}

static void put_deadlocks(GString *out, const dataset *data, const GArray *scope) {
    g_autoptr(GArray) bad = those_that(data, scope, point_deadlocked);
    g_autoptr(GArray) good = list_without(scope, bad);
    g_string_append_printf(out, "the service %s%s", bad->len ? "deadlocked" : "did not deadlock",
                           how_many(bad->len, scope->len).text);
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
    g_string_append_printf(out, "the service %s%s, and %s of requests failed.",
                           good->len ? "recovered" : did_not, how_many(good->len, scope->len).text,
                           most_failed(data, good->len ? good : bad).text);
    if (bad->len > 0 && good->len > 0) {
        g_autofree char *where = where_it_went_wrong(data->manifest, scope, good, bad);
        g_string_append_printf(out, " It %s %s. There, %s failed.", did_not, where,
                               most_failed(data, bad).text);
    }
}

typedef void verdict_writer(GString *out, const dataset *data, const GArray *scope);

/* Simulated and real points are counted apart, since the second usually repeat some of the first.
 */
static void tell(GPtrArray *lines, const dataset *data, const GArray *points, verdict_writer *put) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) axes = axes_among(manifest, points);
    g_autoptr(GArray) by = index_list_new();
    for (unsigned i = 0; i < axes->len; i++)
        if (is_simulation_switch(manifest_setting_at(manifest, index_at(axes, i))))
            list_add(by, index_at(axes, i));
    g_autoptr(GPtrArray) scopes = scopes_of(manifest, points);
    for (unsigned s = 0; s < scopes->len; s++) {
        g_autoptr(GPtrArray) parts = split_points(manifest, scopes->pdata[s], by);
        GString *text = g_string_new(NULL);
        for (unsigned i = 0; i < parts->len; i++) {
            const GArray *part = parts->pdata[i];
            bool simulated = dataset_outcome(data, index_at(part, 0)).simulated;
            if (by->len > 0 && i == 0)
                g_string_append(text, simulated ? "in simulation " : "on real threads ");
            else if (by->len > 0)
                g_string_append(text, simulated ? " In simulation " : " On real threads ");
            put(text, data, part);
        }
        add_about(lines, manifest, scopes->pdata[s], g_string_free(text, FALSE));
        if (s + 1 == MOST_SENTENCES && scopes->len > MOST_SENTENCES) {
            lines_add(lines, "The table has the rest.");
            return;
        }
    }
}

const char *tell_outcomes(GPtrArray *lines, const dataset *data) {
    g_autoptr(GArray) all = index_list_new();
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        list_add(all, point);
    g_autoptr(GArray) deadlocked = those_that(data, all, point_deadlocked);
    g_autoptr(GArray) stricken = those_that(data, all, has_verdict_on_recovery);
    if (deadlocked->len > 0) {
        g_autoptr(GArray) judged = those_that(data, all, has_verdict_on_deadlock);
        tell(lines, data, judged, put_deadlocks);
        const char *cause = dataset_outcome(data, index_at(deadlocked, 0)).failure->cause;
        g_autofree char *cycle = cause ? printable_text(cause) : NULL;
        if (cycle)
            lines_add(lines, "In the %sdeadlock, %s.", deadlocked->len > 1 ? "first " : "", cycle);
    }
    if (stricken->len > 0)
        tell(lines, data, stricken, put_recoveries);
    return deadlocked->len ? "Where does the service deadlock?"
           : stricken->len ? "Does the service recover from the incident?"
                           : NULL;
}
