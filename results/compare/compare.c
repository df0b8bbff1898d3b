#include "results/compare.h"

#include "results/compare/format1.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"
#include "results/states.h"

#include <math.h>

/* A metric with another that it stands in for is compared only where that one cannot be. */
static const struct {
    metric_id metric, stands_in_for;
    const char *why_not; /* against format 1 */
} compared[] = {
    {METRIC_THROUGHPUT, METRIC_COUNT, "format 1 defined it differently for a rate or clients"},
    {METRIC_COMPLETED, METRIC_THROUGHPUT, NULL},
    {METRIC_GOODPUT, METRIC_COUNT, NULL},
    {METRIC_LATENCY_P50, METRIC_COUNT, "format 1's trials were too short for the queue to settle"},
    {METRIC_LATENCY_P99, METRIC_COUNT, "format 1's trials were too short to show it"},
    {METRIC_SERVICE_P50, METRIC_LATENCY_P50, NULL},
    {METRIC_CPU_PER_TASK, METRIC_THROUGHPUT, NULL},
    {METRIC_TIME_PER_OP, METRIC_COUNT, NULL},
};

static void clear_row(void *row) {
    g_free(((comparison_row *)row)->name);
}

void comparison_free(comparison *result) {
    g_array_unref(result->rows);
    g_ptr_array_unref(result->notes);
    g_free(result);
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
                lines_add(result->notes, "%s differs: %s in A, %s in B", mine->name,
                          text_or(was, "unset"), text_or(now, "unset"));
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
        lines_add(result->notes, "the machines differ: A ran on %s, B on %s",
                  text_or(a->machine_name, "an unnamed one"),
                  text_or(b->machine_name, "an unnamed one"));
    if (a->build && b->build && !json_equal(a->build, b->build))
        lines_add(result->notes, "the builds of poolbench differ");
    if (dataset_simulated(before))
        lines_add(result->notes, "A is simulated");
    if (dataset_simulated(after))
        lines_add(result->notes, "B is simulated");
}

static bool comparable(compared_point a, compared_point b, metric_id metric) {
    bool a_is_old = dataset_has_old_throughput(a.data, a.point);
    bool b_is_old = dataset_has_old_throughput(b.data, b.point);
    if (a.data->manifest->format == b.data->manifest->format || a_is_old == b_is_old)
        return true;
    return a_is_old ? format1_agrees(a, b, metric) : format1_agrees(b, a, metric);
}

static comparison_row row_of(compared_point a, compared_point b, metric_id metric) {
    return (comparison_row){.before_point = a.point,
                            .after_point = b.point,
                            .metric = metric,
                            .before = dataset_estimate(a.data, a.point, metric),
                            .after = dataset_estimate(b.data, b.point, metric)};
}

static bool class_fails(compared_point at, const char *class) {
    part_metric failed = {PART_CLASS, class, METRIC_FAILED_SHARE};
    return dataset_part_estimate(at.data, at.point, failed).median > 0;
}

/* A rare class can get much worse and leave the whole as it was. */
static void add_class_rows(comparison *result, compared_point a, compared_point b,
                           const char *name) {
    static const metric_id metrics[] = {METRIC_GOODPUT, METRIC_LATENCY_P50, METRIC_LATENCY_P99};
    g_autoptr(GPtrArray) classes = dataset_part_names(a.data, a.point, 1, PART_CLASS);
    for (unsigned i = 0; classes->len > 1 && i < classes->len; i++) {
        const char *class = classes->pdata[i];
        for (size_t j = 0; j < G_N_ELEMENTS(metrics); j++) {
            if (metrics[j] == METRIC_GOODPUT && !class_fails(a, class) && !class_fails(b, class))
                continue;
            metric_id metric = metric_of_part((part_metric){PART_CLASS, class, metrics[j]});
            if (metric == METRIC_COUNT) {
                lines_add(result->notes, "not compared, as there are too many classes: %s %s", name,
                          class);
                break;
            }
            comparison_row row = row_of(a, b, metric);
            if (row.before.samples == 0 || row.after.samples == 0)
                continue;
            row.name = g_strdup(name);
            g_array_append_val(result->rows, row);
        }
    }
}

/* Counts in `left_out`, by metric, what both sides have but cannot be compared. */
static void add_rows(comparison *result, compared_point a, compared_point b, const char *name,
                     unsigned *left_out) {
    point_outcome was = dataset_outcome(a.data, a.point), now = dataset_outcome(b.data, b.point);
    if (was.sound == 0) {
        lines_add(result->notes, "not compared, since it failed in A: %s", name);
        return;
    }
    bool broke = now.sound == 0 || (now.deadlocked && !was.deadlocked);
    if (!broke && now.failed > was.failed)
        lines_add(result->notes, "%u of %u trials failed in B, and only the rest are compared%s%s",
                  now.failed, now.failed + now.sound, *name ? ": " : "", name);
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        metric_id metric = compared[i].metric, replaced = compared[i].stands_in_for;
        if (replaced != METRIC_COUNT && comparable(a, b, replaced))
            continue;
        if (metric == METRIC_GOODPUT && !dataset_callers_matter(a.data, a.point) &&
            !dataset_callers_matter(b.data, b.point))
            continue;
        comparison_row row = row_of(a, b, metric);
        if (row.before.samples == 0 || (row.after.samples == 0 && !broke))
            continue;
        if (!broke && !comparable(a, b, metric)) {
            left_out[metric]++;
            continue;
        }
        row.name = g_strdup(name);
        row.broke = broke;
        g_array_append_val(result->rows, row);
        if (broke)
            return;
    }
    add_class_rows(result, a, b, name);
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
    unsigned only_a = 0, left_out[METRIC_COUNT] = {0};
    for (unsigned a = 0; a < before->manifest->points->len; a++) {
        if (dataset_trials(before, a)->len == 0)
            continue;
        g_autofree char *name = manifest_describe(before->manifest, a, keys);
        const unsigned *b = g_hash_table_lookup(unmatched, name);
        if (b && g_hash_table_add(done, g_strdup_printf("%u %u", dataset_original(before, a),
                                                        dataset_original(after, *b))))
            add_rows(result, (compared_point){before, a}, (compared_point){after, *b}, name,
                     left_out);
        only_a += !g_hash_table_remove(unmatched, name);
    }
    unsigned only_b = g_hash_table_size(unmatched);
    if (only_a || only_b)
        lines_add(result->notes, "not compared: %u point%s only in A and %u only in B", only_a,
                  plural(only_a), only_b);
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        unsigned count = left_out[compared[i].metric];
        if (count && compared[i].why_not)
            lines_add(result->notes, "not compared: %s at %u point%s, since %s",
                      metric_table[compared[i].metric].label, count, plural(count),
                      compared[i].why_not);
    }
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
        return bad_input(error,
                         "some points of B have the same settings, so they cannot be matched");
    pair_points(result, before, a_keys, after, unmatched);
    if (result->rows->len == 0 && (a_axis || b_axis))
        return bad_input(error, "only %s has the setting '%s', so no points match",
                         a_axis ? "A" : "B", a_axis ? a_axis : b_axis);
    return result->rows->len > 0 ||
           bad_input(
               error, "nothing to compare: no point has results for one metric in both A and B%s",
               before->manifest->format == after->manifest->format
                   ? ""
                   : ", as format 1 defined throughput and the length of a trial differently");
}

/* How much worse B is, as a share of A. */
static double loss_of(const comparison_row *row, double ratio) {
    return (1 - ratio) * metric_table[row->metric].better;
}

/* Few trials give a wide interval or none, which must not let a plain slowdown pass. */
static bool is_suspect(const comparison_row *row, double threshold) {
    const double beyond_noise = 2;
    median_estimate a = row->before, b = row->after;
    double kindest = metric_table[row->metric].better == BETTER_HIGHER
                         ? fmax(b.high, b.median) / fmin(a.low, a.median)
                         : fmin(b.low, b.median) / fmax(a.high, a.median);
    return loss_of(row, kindest) > threshold &&
           (isnan(row->ratio.low) || fmax(kindest, 1 / kindest) > beyond_noise);
}

static comparison_verdict verdict_of(const comparison_row *row, double threshold) {
    bool higher_is_better = metric_table[row->metric].better == BETTER_HIGHER;
    if (row->broke || (higher_is_better && row->after.median == 0 && row->before.median > 0))
        return VERDICT_REGRESSION;
    if (isnan(row->ratio.ratio))
        return VERDICT_UNCLEAR;
    if (!ratio_is_clear(row->ratio))
        return is_suspect(row, threshold) ? VERDICT_SUSPECTED
               : isnan(row->ratio.low)    ? VERDICT_UNTESTED
                                          : VERDICT_UNCLEAR;
    double loss = loss_of(row, row->ratio.ratio);
    return loss < 0 ? VERDICT_BETTER : loss > threshold ? VERDICT_REGRESSION : VERDICT_WORSE;
}

static double time_per_task_ns(const comparison_row *row, const dataset *before, double value) {
    if (row->metric == METRIC_COMPLETED)
        return manifest_named_value(before->manifest, row->before_point, "duration").number / value;
    return metric_table[row->metric].better == BETTER_HIGHER ? 1e9 / value : value;
}

/* Whether the time for a task moved the same way as the distance between CPUs, and by no more than
 * the crossings that a task makes could account for. */
static bool distance_explains(const comparison_row *row, const dataset *before,
                              const dataset *after) {
    const double clear_move = 1.5;
    double was = dataset_estimate(before, row->before_point, METRIC_CPU_DISTANCE).median;
    double now = dataset_estimate(after, row->after_point, METRIC_CPU_DISTANCE).median;
    double slower_ns = time_per_task_ns(row, before, row->after.median) -
                       time_per_task_ns(row, before, row->before.median);
    double crossings = slower_ns / (now - was);
    return fmax(now / was, was / now) > clear_move && crossings > 0 &&
           crossings < MOST_CROSSINGS_PER_TASK;
}

/* Whether the host took more of the CPUs' cores on the slower side, and enough more. A task slows
 * by up to the square of that. Within a state less remains, as a busy host also lowers the clock.
 */
static bool sharing_explains(const comparison_row *row, const dataset *before, const dataset *after,
                             bool by_state) {
    double narrowing = dataset_estimate(before, row->before_point, METRIC_ISSUE_WIDTH).median /
                       dataset_estimate(after, row->after_point, METRIC_ISSUE_WIDTH).median;
    double slowing = time_per_task_ns(row, before, row->after.median) /
                     time_per_task_ns(row, before, row->before.median);
    double power = log(slowing) / log(narrowing);
    return g_strcmp0(before->manifest->machine_name, after->manifest->machine_name) == 0 &&
           fmin(narrowing, 1 / narrowing) < LEAST_OWN_SHARE && power > 0 &&
           power < (by_state ? 1 : 2);
}

static bool machine_explains(const comparison_row *row, const dataset *before, const dataset *after,
                             pair_likeness likeness) {
    bool distance_allowed_for = likeness == PAIR_BY_STATE || likeness == PAIR_INDIFFERENT;
    return (!distance_allowed_for && distance_explains(row, before, after)) ||
           (likeness != PAIR_INDIFFERENT &&
            sharing_explains(row, before, after, likeness == PAIR_BY_STATE));
}

static bool definition_explains(const comparison_row *row, const dataset *before,
                                const dataset *after) {
    compared_point a = {before, row->before_point}, b = {after, row->after_point};
    if (row->metric != METRIC_THROUGHPUT || before->manifest->format == after->manifest->format)
        return false;
    return before->manifest->format == 1 ? format1_explains_flood(a, b)
                                         : format1_explains_flood(b, a);
}

static bool is_of_class(const comparison_row *row) {
    return metric_source(row->metric).name != NULL;
}

/* Bonferroni's divisor. The classes share half of the risk, so that having many of them does not
 * blunt the comparisons of the whole. */
static size_t divisor_for(const comparison_row *row, size_t rows, size_t class_rows) {
    if (class_rows == 0)
        return rows;
    return 2 * (is_of_class(row) ? class_rows : rows - class_rows);
}

comparison *compare_datasets(const dataset *before, const dataset *after, double threshold,
                             GError **error) {
    g_autoptr(comparison) result = g_new(comparison, 1);
    *result = (comparison){g_array_new(FALSE, FALSE, sizeof(comparison_row)),
                           g_ptr_array_new_with_free_func(g_free), .threshold = threshold};
    g_array_set_clear_func(result->rows, clear_row);
    note_conditions(result, before, after);
    if (!match_points(result, before, after, error))
        return NULL;

    unsigned untested = 0, explained = 0, by_state = 0, class_rows = 0;
    for (unsigned i = 0; i < result->rows->len; i++)
        class_rows += is_of_class(&g_array_index(result->rows, comparison_row, i));
    for (unsigned i = 0; i < result->rows->len; i++) {
        comparison_row *row = &g_array_index(result->rows, comparison_row, i);
        pair_estimate pair = dataset_compare(
            (dataset_point){after, row->after_point}, (dataset_point){before, row->before_point},
            row->metric, divisor_for(row, result->rows->len, class_rows));
        row->ratio = pair.ratio;
        row->before = pair.base;
        row->after = pair.other;
        row->verdict = verdict_of(row, threshold);
        bool differs = row->verdict >= VERDICT_BETTER && !row->broke;
        if (differs && definition_explains(row, before, after))
            row->verdict = VERDICT_DEFINITION;
        else if (differs && machine_explains(row, before, after, pair.likeness))
            row->verdict = VERDICT_MACHINE;
        explained += row->verdict == VERDICT_MACHINE;
        result->regressions += row->verdict >= VERDICT_SUSPECTED;
        result->suspected += row->verdict == VERDICT_SUSPECTED;
        by_state += pair.likeness == PAIR_BY_STATE;
        untested += isnan(row->ratio.low) && (row->before.samples == 1 || row->after.samples == 1);
    }
    if (by_state)
        lines_add(result->notes,
                  "the machine's state varied, so %u of %u comparisons hold only trials in "
                  "the same state against each other",
                  by_state, result->rows->len);
    if (explained)
        lines_add(result->notes,
                  "%u of %u comparisons cannot show a regression, since on one side the CPUs were "
                  "further apart or their cores more shared; measure both again, for long enough "
                  "to meet the same states",
                  explained, result->rows->len);
    if (untested)
        lines_add(result->notes,
                  "%u of %u comparisons have no interval, since a side has only one trial; "
                  "raise --repeat or --benchmark_repetitions",
                  untested, result->rows->len);
    return g_steal_pointer(&result);
}
