/* Where a metric turns along an axis of numbers, which a comparison of the two ends cannot show. */
#include "plots/findings/study.h"

#include "plots/contrast.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/quantity.h"

#include <math.h>

/* As a logarithm. Along a plateau, some point is always a little ahead. */
static const double least_depth = 0.05;

typedef struct {
    unsigned point, ends[2];
    double depth; /* the logarithm of its ratio to the nearer end; 0 if that is not clear */
} turn;

/* The row's points that have the metric, along the axis. */
static GArray *in_order(const study *self, const GArray *row, metric_id metric) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) levels = levels_among(manifest, row, self->setting);
    GArray *ordered = index_list_new();
    for (unsigned l = 0; l < levels->len; l++)
        for (unsigned i = 0; i < row->len; i++)
            if (level_of(manifest, index_at(row, i), self->setting) == index_at(levels, l) &&
                dataset_point_measured(self->data, index_at(row, i), metric))
                list_add(ordered, index_at(row, i));
    return ordered;
}

/* `sign` is 1 for a peak and -1 for a trough. The intervals allow for all the `candidates`. */
static turn turn_of(const dataset *data, const GArray *ordered, metric_id metric, int sign,
                    size_t candidates) {
    turn found = {.ends = {index_at(ordered, 0), index_at(ordered, ordered->len - 1)},
                  .depth = INFINITY};
    double furthest = -INFINITY;
    for (unsigned i = 1; i + 1 < ordered->len; i++) {
        double value = sign * dataset_estimate(data, index_at(ordered, i), metric).median;
        if (value > furthest) {
            furthest = value;
            found.point = index_at(ordered, i);
        }
    }
    for (int i = 0; i < 2; i++) {
        pair_estimate pair =
            dataset_compare((dataset_point){data, found.point},
                            (dataset_point){data, found.ends[i]}, metric, candidates);
        double depth = sign * log(pair.ratio.ratio);
        bool is_clear =
            pair.likeness != PAIR_UNLIKE && ratio_is_clear(pair.ratio) && depth >= least_depth;
        found.depth = is_clear ? fmin(found.depth, depth) : 0;
    }
    return found;
}

static void put_value(GString *out, const study *self, unsigned point, metric_id metric) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autofree char *level = words_for_level(manifest_setting_at(manifest, self->setting),
                                             level_of(manifest, point, self->setting));
    double median = dataset_estimate(self->data, point, metric).median;
    g_string_append_printf(out, "%s with %s", quantity(median, metric_table[metric].unit).text,
                           level);
}

/* The deepest turn in full, and where the other rows turned. */
static char *turns_in_words(const study *self, metric_id metric, int sign, turn deepest,
                            const GArray *others, unsigned rows) {
    const sweep_manifest *manifest = self->data->manifest;
    const char *extreme = sign > 0 ? "highest" : "lowest";
    g_autoptr(GArray) row_axes = contrast_row_axes(manifest, self->points, self->setting);
    g_autoptr(GArray) varying = axes_among(manifest, self->points);
    g_autoptr(GArray) constant = list_without(row_axes, varying);
    g_autoptr(GArray) conditions = list_without(row_axes, constant);
    g_autofree char *where = words_for_point(manifest, deepest.point, conditions);
    GString *out = g_string_new(NULL);
    if (*where)
        g_string_append_printf(out, "with %s, ", where);
    g_string_append_printf(
        out, "the %s was %s in the middle of the range: ", metric_table[metric].label, extreme);
    put_value(out, self, deepest.point, metric);
    if (dataset_outcome(self->data, deepest.point).overloaded)
        g_string_append(out, " (under overload)");
    for (int i = 0; i < 2; i++) {
        g_string_append(out, i == 0 ? ", against " : " and ");
        put_value(out, self, deepest.ends[i], metric);
    }
    g_string_append_c(out, '.');
    if (others->len == 0)
        return g_string_free(out, FALSE);
    g_autoptr(GArray) levels = levels_among(manifest, others, self->setting);
    g_autofree char *at = words_for_levels(manifest_setting_at(manifest, self->setting), levels);
    short_text which =
        rows == 2 ? short_format("the other configuration")
                  : short_format("%u of the %u other configurations", others->len, rows - 1);
    g_string_append_printf(out, " In %s it was %s with %s.", which.text, extreme, at);
    return g_string_free(out, FALSE);
}

statement study_turn(const study *self, metric_id metric, int sign) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) row_axes = contrast_row_axes(manifest, self->points, self->setting);
    g_autoptr(GPtrArray) rows = split_points(manifest, self->points, row_axes);
    g_autoptr(GArray) turning = index_list_new();
    turn deepest = {0};
    unsigned deepest_place = 0, long_rows = 0;
    for (unsigned r = 0; r < rows->len; r++) {
        g_autoptr(GArray) ordered = in_order(self, rows->pdata[r], metric);
        if (ordered->len < 3)
            continue;
        long_rows++;
        turn one =
            turn_of(self->data, ordered, metric, sign, (size_t)rows->len * (ordered->len - 2));
        if (one.depth > deepest.depth) {
            deepest = one;
            deepest_place = turning->len;
        }
        if (one.depth > 0)
            list_add(turning, one.point);
    }
    if (turning->len == 0)
        return (statement){0};
    g_array_remove_index(turning, deepest_place);
    return (statement){turns_in_words(self, metric, sign, deepest, turning, long_rows), metric,
                       deepest.depth, .is_first = true};
}
