/* Where a metric turns or levels off along an axis of numbers, which a comparison of the two ends
 * cannot show. */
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

static double depth_beyond(const dataset *data, unsigned point, unsigned end, metric_id metric,
                           int sign, size_t candidates) {
    pair_estimate pair = dataset_compare((dataset_point){data, point}, (dataset_point){data, end},
                                         metric, candidates);
    double depth = sign * log(pair.ratio.ratio);
    return pair.likeness != PAIR_UNLIKE && ratio_is_clear(pair.ratio) && depth >= least_depth
               ? depth
               : 0;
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
    for (int i = 0; i < 2; i++)
        found.depth = fmin(
            found.depth, depth_beyond(data, found.point, found.ends[i], metric, sign, candidates));
    return found;
}

/* The first point from which all lie within `least_depth` of the last, and keep up if that does,
 * after a clear gain. */
static turn plateau_of(const dataset *data, const GArray *ordered, metric_id metric, int sign,
                       size_t candidates) {
    turn found = {.ends = {index_at(ordered, 0), index_at(ordered, ordered->len - 1)}};
    double last = dataset_estimate(data, found.ends[1], metric).median;
    bool keeps_up = !dataset_outcome(data, found.ends[1]).overloaded;
    found.point = found.ends[1];
    for (unsigned i = ordered->len - 1; i-- > 0;) {
        unsigned point = index_at(ordered, i);
        if (!(fabs(log(dataset_estimate(data, point, metric).median / last)) < least_depth) ||
            (keeps_up && dataset_outcome(data, point).overloaded))
            break;
        found.point = point;
    }
    if (found.point != found.ends[0] && found.point != found.ends[1] &&
        !is_fixed_by_load(data, found.point, metric))
        found.depth = depth_beyond(data, found.point, found.ends[0], metric, sign, candidates);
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

/* "with a queue of 8", "in simulation"; "" if the study has one row. */
static char *row_in_words(const study *self, unsigned point) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) row_axes = contrast_row_axes(manifest, self->points, self->setting);
    g_autoptr(GArray) varying = axes_among(manifest, self->points);
    g_autoptr(GArray) constant = list_without(row_axes, varying);
    g_autoptr(GArray) conditions = list_without(row_axes, constant);
    return words_for_circumstances(manifest, point, conditions);
}

/* The most marked row, and the points at which the other rows do the same. */
typedef struct {
    turn deepest;
    GArray *others;
    unsigned rows; /* that are long enough to tell */
} survey;

static void survey_clear(survey *self) {
    g_array_unref(self->others);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(survey, survey_clear)

typedef turn finder(const dataset *data, const GArray *ordered, metric_id metric, int sign,
                    size_t candidates);

static survey survey_rows(const study *self, finder *find, metric_id metric, int sign) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) row_axes = contrast_row_axes(manifest, self->points, self->setting);
    g_autoptr(GPtrArray) rows = split_points(manifest, self->points, row_axes);
    survey found = {.others = index_list_new()};
    unsigned deepest_place = 0;
    for (unsigned r = 0; r < rows->len; r++) {
        g_autoptr(GArray) ordered = in_order(self, rows->pdata[r], metric);
        if (ordered->len < 3)
            continue;
        found.rows++;
        turn one = find(self->data, ordered, metric, sign, (size_t)rows->len * (ordered->len - 2));
        if (one.depth > found.deepest.depth) {
            found.deepest = one;
            deepest_place = found.others->len;
        }
        if (one.depth > 0)
            list_add(found.others, one.point);
    }
    if (found.others->len > 0)
        g_array_remove_index(found.others, deepest_place);
    return found;
}

/* `what` the metric did: "was lowest". `where` follows it for the most marked row. */
static statement statement_on(const study *self, const survey *found, metric_id metric,
                              const char *what, const char *where) {
    const turn *deepest = &found->deepest;
    if (deepest->depth == 0)
        return (statement){0};
    g_autofree char *row = row_in_words(self, deepest->point);
    GString *out = g_string_new(row);
    g_string_append_printf(out, "%sthe %s %s%s: ", *row ? ", " : "", metric_table[metric].label,
                           what, where);
    put_value(out, self, deepest->point, metric);
    if (dataset_outcome(self->data, deepest->point).overloaded)
        g_string_append(out, " (under overload)");
    for (int i = 0; i < 2; i++) {
        g_string_append(out, i == 0 ? ", against " : " and ");
        put_value(out, self, deepest->ends[i], metric);
    }
    char *brief = g_strdup(g_string_append_c(out, '.')->str);
    if (found->others->len > 0) {
        g_autoptr(GArray) levels = levels_among(self->data->manifest, found->others, self->setting);
        g_autofree char *at = words_for_levels(setting_of(self), levels);
        g_autofree char *which =
            found->others->len == 1
                ? row_in_words(self, index_at(found->others, 0))
                : g_strdup(in_how_many(found->others->len, found->rows - 1, "other configurations")
                               .text +
                           1);
        g_string_append_printf(out, " %s, it %s with %s.", capitalise(which), what, at);
    }
    return (statement){g_string_free(out, FALSE), brief, metric, deepest->depth, .is_first = true};
}

statement study_turn(const study *self, metric_id metric, int sign) {
    g_auto(survey) found = survey_rows(self, turn_of, metric, sign);
    return statement_on(self, &found, metric, sign > 0 ? "was highest" : "was lowest",
                        " in the middle of the range");
}

statement study_plateau(const study *self, metric_id metric) {
    g_auto(survey) found = survey_rows(self, plateau_of, metric, metric_table[metric].better);
    return statement_on(self, &found, metric, "levelled off", "");
}
