#include "plots/findings/standing.h"

#include "plots/effects.h"
#include "plots/selection.h"

#include <math.h>

void standing_free(standing *self) {
    g_array_unref(self->entries);
    g_array_unref(self->leading);
    g_free(self);
}

bool is_share(metric_id metric) {
    return g_strcmp0(metric_table[metric].unit, "share") == 0;
}

static bool counts_losses(metric_id metric) {
    metric_id whole = metric_source(metric).metric;
    return is_share(metric) || whole == METRIC_THROUGHPUT || whole == METRIC_GOODPUT;
}

static int by_merit(const void *a, const void *b, void *of) {
    const entry *x = a, *y = b;
    if (x->leads != y->leads)
        return y->leads - x->leads;
    if (x->is_flattered != y->is_flattered)
        return x->is_flattered - y->is_flattered;
    return ((x->value < y->value) - (x->value > y->value)) *
           metric_table[((standing *)of)->metric].better;
}

ratio_estimate standing_ratio(const dataset *data, const standing *self, const entry *one,
                              const entry *base) {
    pair_estimate pair =
        dataset_compare((dataset_point){data, one->point}, (dataset_point){data, base->point},
                        self->metric, self->entries->len * (self->entries->len - 1) / 2);
    return pair.likeness == PAIR_UNLIKE ? (ratio_estimate){pair.ratio.ratio, NAN, NAN} : pair.ratio;
}

static bool is_behind(const dataset *data, standing *self, const entry *one) {
    const entry *first = entry_at(self, 0);
    if (one->is_flattered != first->is_flattered)
        return true;
    if (is_share(self->metric) && fabs(one->value - first->value) < LEAST_SHARE)
        return false;
    ratio_estimate ratio = standing_ratio(data, self, one, first);
    if (!isnan(ratio.ratio)) {
        self->is_unsure |= isnan(ratio.low);
        return ratio_is_notable(ratio);
    }
    /* There is no ratio to zero. */
    median_estimate a = dataset_estimate(data, one->point, self->metric);
    median_estimate b = dataset_estimate(data, first->point, self->metric);
    self->is_unsure |= isnan(a.low) || isnan(b.low);
    return one->value != first->value && !(a.low <= b.high && b.low <= a.high);
}

static void enter_best(standing *self, const dataset *data, const GArray *own) {
    entry best = {.value = NAN};
    for (unsigned i = 0; i < own->len; i++) {
        unsigned point = index_at(own, i);
        entry one = {point, dataset_estimate(data, point, self->metric).median,
                     !counts_losses(self->metric) && dataset_outcome(data, point).overloaded,
                     false};
        if (!isnan(one.value) && (isnan(best.value) || by_merit(&one, &best, self) < 0))
            best = one;
    }
    if (!isnan(best.value))
        g_array_append_val(self->entries, best);
}

standing *standing_of(const dataset *data, const GArray *points, unsigned setting,
                      metric_id metric) {
    g_autoptr(GArray) by = index_list_new();
    list_add(by, setting);
    g_autoptr(GPtrArray) rivals = split_points(data->manifest, points, by);
    g_autoptr(standing) self = g_new(standing, 1);
    *self = (standing){metric, g_array_new(FALSE, FALSE, sizeof(entry)), index_list_new(), false};
    for (unsigned i = 0; i < rivals->len; i++)
        enter_best(self, data, rivals->pdata[i]);
    bool is_fixed = true;
    for (unsigned i = 0; i < self->entries->len; i++)
        is_fixed &= is_fixed_by_load(data, entry_at(self, i)->point, metric);
    if (self->entries->len < 2 || is_fixed)
        return NULL;

    g_array_sort_with_data(self->entries, by_merit, self);
    for (unsigned i = 0; i < self->entries->len; i++) {
        entry *one = &g_array_index(self->entries, entry, i);
        one->leads = i == 0 || !is_behind(data, self, one);
        if (one->leads)
            list_add(self->leading, level_of(data->manifest, one->point, setting));
    }
    g_array_sort_with_data(self->entries, by_merit, self);
    return g_steal_pointer(&self);
}
