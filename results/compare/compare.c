#include "results/compare.h"

#include "results/formats/columns.h"
#include "results/formats/quantity.h"

#include <math.h>

static const metric_id compared[] = {METRIC_THROUGHPUT, METRIC_LATENCY_P50, METRIC_LATENCY_P99,
                                     METRIC_TIME_PER_OP};

static void clear_row(void *row) {
    g_free(((comparison_row *)row)->name);
}

void comparison_free(comparison *result) {
    g_array_unref(result->rows);
    g_ptr_array_unref(result->notes);
    g_free(result);
}

G_GNUC_PRINTF(2, 3) static void note(comparison *result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(result->notes, printable_text(text));
}

static const char *text_or(const char *text, const char *fallback) {
    return text ? text : fallback;
}

/* Fills the two lists with the settings to match on, and notes the fixed ones that differ. */
static void pair_settings(comparison *result, const sweep_manifest *a, const sweep_manifest *b,
                          GArray *a_keys, GArray *b_keys) {
    for (unsigned i = 0; i < a->settings->len; i++) {
        const manifest_setting *mine = manifest_setting_at(a, i);
        int j = manifest_find_setting(b, mine->name);
        if (j < 0)
            continue;
        const manifest_setting *theirs = manifest_setting_at(b, j);
        if (setting_is_axis(mine) || setting_is_axis(theirs)) {
            g_array_append_val(a_keys, i);
            g_array_append_val(b_keys, j);
        } else if (mine->levels->len == 1 && theirs->levels->len == 1) {
            const char *was = setting_level(mine, 0)->text, *now = setting_level(theirs, 0)->text;
            if (g_strcmp0(was, now) != 0)
                note(result, "%s differs: %s in A, %s in B", mine->name, text_or(was, "unset"),
                     text_or(now, "unset"));
        }
    }
}

/* A point that has a value for an axis which the other side lacks then matches nothing. Returns the
 * name of one such axis, or NULL. */
static const char *add_own_axes(const sweep_manifest *own, const sweep_manifest *other,
                                GArray *keys) {
    const char *name = NULL;
    for (unsigned i = 0; i < own->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(own, i);
        if (setting_is_axis(setting) && manifest_find_setting(other, setting->name) < 0) {
            g_array_append_val(keys, i);
            name = setting->name;
        }
    }
    return name;
}

static void note_conditions(comparison *result, const dataset *before, const dataset *after) {
    const sweep_manifest *a = before->manifest, *b = after->manifest;
    if (g_strcmp0(a->machine_name, b->machine_name) != 0)
        note(result, "the machines differ: A ran on %s, B on %s",
             text_or(a->machine_name, "an unnamed one"),
             text_or(b->machine_name, "an unnamed one"));
    if (a->build && b->build && !json_equal(a->build, b->build))
        note(result, "the builds of poolbench differ");
    if (dataset_simulated(before))
        note(result, "A is simulated");
    if (dataset_simulated(after))
        note(result, "B is simulated");
}

static void add_rows(comparison *result, const dataset *before, unsigned a, const dataset *after,
                     unsigned b, const char *name) {
    point_outcome was = dataset_outcome(before, a), now = dataset_outcome(after, b);
    if (was.sound == 0) {
        note(result, "not compared, since it failed in A: %s", name);
        return;
    }
    bool broke = now.sound == 0;
    if (!broke && now.failed > was.failed)
        note(result, "%u of %u trials failed in B, and only the rest are compared%s%s", now.failed,
             now.failed + now.sound, *name ? ": " : "", name);
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        comparison_row row = {.before_point = a,
                              .after_point = b,
                              .metric = compared[i],
                              .before = dataset_estimate(before, a, compared[i]).median,
                              .after = dataset_estimate(after, b, compared[i]).median};
        if (isnan(row.before) || (isnan(row.after) && !broke))
            continue;
        row.name = g_strdup(name);
        g_array_append_val(result->rows, row);
        if (broke)
            return;
    }
}

/* Maps the name of each point that has trials to its index. NULL if two have one name. */
static GHashTable *points_by_name(const dataset *data, const GArray *keys) {
    g_autoptr(GHashTable) points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (dataset_trials(data, point)->len > 0 &&
            !g_hash_table_insert(points, manifest_describe(data->manifest, point, keys),
                                 g_memdup2(&point, sizeof point)))
            return NULL;
    return g_steal_pointer(&points);
}

static void pair_points(comparison *result, const dataset *before, const GArray *keys,
                        const dataset *after, GHashTable *unmatched) {
    /* Two sets of trials are compared once, however many duplicate points they stand for. */
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned only_a = 0;
    for (unsigned a = 0; a < before->manifest->points->len; a++) {
        if (dataset_trials(before, a)->len == 0)
            continue;
        g_autofree char *name = manifest_describe(before->manifest, a, keys);
        const unsigned *b = g_hash_table_lookup(unmatched, name);
        if (b && g_hash_table_add(done, g_strdup_printf("%u %u", dataset_original(before, a),
                                                        dataset_original(after, *b))))
            add_rows(result, before, a, after, *b, name);
        only_a += !g_hash_table_remove(unmatched, name);
    }
    unsigned only_b = g_hash_table_size(unmatched);
    if (only_a || only_b)
        note(result, "not compared: %u point%s only in A and %u only in B", only_a, plural(only_a),
             only_b);
}

static bool match_points(comparison *result, const dataset *before, const dataset *after,
                         GError **error) {
    g_autoptr(GArray) a_keys = index_list_new();
    g_autoptr(GArray) b_keys = index_list_new();
    pair_settings(result, before->manifest, after->manifest, a_keys, b_keys);
    const char *a_axis = add_own_axes(before->manifest, after->manifest, a_keys);
    const char *b_axis = add_own_axes(after->manifest, before->manifest, b_keys);

    g_autoptr(GHashTable) unmatched = points_by_name(after, b_keys);
    if (!unmatched)
        return results_fail(error, RESULTS_ERROR_INPUT,
                            "some points of B have the same settings, so they cannot be matched");
    pair_points(result, before, a_keys, after, unmatched);
    if (result->rows->len == 0 && (a_axis || b_axis))
        return results_fail(error, RESULTS_ERROR_INPUT,
                            "only %s has the setting '%s', so no points match", a_axis ? "A" : "B",
                            a_axis ? a_axis : b_axis);
    return result->rows->len > 0 ||
           results_fail(error, RESULTS_ERROR_INPUT,
                        "nothing to compare: no point has results for one metric in both A and B");
}

static comparison_verdict verdict_of(const comparison_row *row, double threshold) {
    bool higher_is_better = metric_table[row->metric].better == BETTER_HIGHER;
    if (isnan(row->after) || (higher_is_better && row->after == 0 && row->before > 0))
        return VERDICT_REGRESSION;
    if (isnan(row->ratio.low))
        return isnan(row->ratio.ratio) ? VERDICT_UNCLEAR : VERDICT_UNTESTED;
    if (!ratio_is_clear(row->ratio))
        return VERDICT_UNCLEAR;
    double loss = higher_is_better ? 1 - row->ratio.ratio : row->ratio.ratio - 1;
    return loss < 0 ? VERDICT_BETTER : loss > threshold ? VERDICT_REGRESSION : VERDICT_WORSE;
}

/* Whether the time for a task moved the same way as the distance between CPUs, and by no more than
 * the few crossings that a task makes could account for. */
static bool machine_explains(const comparison_row *row, const dataset *before,
                             const dataset *after) {
    const double clear_move = 1.5, most_crossings = 10;
    double was = dataset_estimate(before, row->before_point, METRIC_CPU_DISTANCE).median;
    double now = dataset_estimate(after, row->after_point, METRIC_CPU_DISTANCE).median;
    double slower_ns = row->metric == METRIC_THROUGHPUT ? 1e9 / row->after - 1e9 / row->before
                                                        : row->after - row->before;
    double crossings = slower_ns / (now - was);
    return fmax(now / was, was / now) > clear_move && crossings > 0 && crossings < most_crossings;
}

comparison *compare_datasets(const dataset *before, const dataset *after, double threshold,
                             GError **error) {
    g_autoptr(comparison) result = g_new(comparison, 1);
    *result = (comparison){g_array_new(FALSE, FALSE, sizeof(comparison_row)),
                           g_ptr_array_new_with_free_func(g_free), 0, threshold};
    g_array_set_clear_func(result->rows, clear_row);
    note_conditions(result, before, after);
    if (!match_points(result, before, after, error))
        return NULL;

    unsigned untested = 0, explained = 0;
    for (unsigned i = 0; i < result->rows->len; i++) {
        comparison_row *row = &g_array_index(result->rows, comparison_row, i);
        row->ratio = dataset_ratio(after, row->after_point, before, row->before_point, row->metric,
                                   result->rows->len);
        row->verdict = verdict_of(row, threshold);
        if (row->verdict >= VERDICT_BETTER && machine_explains(row, before, after))
            row->verdict = VERDICT_MACHINE;
        explained += row->verdict == VERDICT_MACHINE;
        result->regressions += row->verdict == VERDICT_REGRESSION;
        untested += row->verdict == VERDICT_UNTESTED;
    }
    if (explained)
        note(result,
             "%u of %u comparisons cannot show a regression, since the CPUs were nearer "
             "each other on one side; measure both again",
             explained, result->rows->len);
    if (untested)
        note(result,
             "%u of %u comparisons cannot show a regression, since a side "
             "has only one trial; measure with more repeats",
             untested, result->rows->len);
    return g_steal_pointer(&result);
}
