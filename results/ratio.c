/* Ratios between points, like against like: see dataset_compare(). */
#include "results/states.h"

#include <math.h>

/* Which states count in a ratio, and by how much. */
typedef struct {
    pair_likeness likeness;
    double weights[MOST_STATES]; /* add up to 1 if PAIR_BY_STATE */
} state_weights;

static size_t sample_count(const statistics_factor *factor) {
    size_t count = 0;
    for (unsigned state = 0; state < MOST_STATES; state++)
        count += factor->strata[state].count;
    return count;
}

static bool has_distances(dataset_point point, const statistics_factor *by_state) {
    return 2 * sample_count(by_state) > dataset_outcome(point.data, point.point).sound;
}

/* The shared states weigh the same, so that a ratio does not follow the time spent in each. */
static state_weights weigh_states(const cpu_states *states, dataset_point other, dataset_point base,
                                  metric_id metric) {
    state_weights result = {.likeness = PAIR_ONE_STATE};
    if (states->count < 2)
        return result;
    g_auto(statistics_factor) ours = states_samples(states, other, metric);
    g_auto(statistics_factor) theirs = states_samples(states, base, metric);
    unsigned met = 0, shared = 0;
    for (unsigned state = 0; state < MOST_STATES; state++) {
        met += ours.strata[state].count || theirs.strata[state].count;
        shared += ours.strata[state].count && theirs.strata[state].count;
    }
    if (met < 2 || !has_distances(other, &ours) || !has_distances(base, &theirs))
        return result;
    if (!states_matter(states, other, metric) && !states_matter(states, base, metric))
        return (state_weights){.likeness = PAIR_INDIFFERENT};
    if (shared == 0)
        return (state_weights){.likeness = PAIR_UNLIKE};

    result.likeness = PAIR_BY_STATE;
    for (unsigned state = 0; state < MOST_STATES; state++)
        if (ours.strata[state].count && theirs.strata[state].count)
            result.weights[state] = 1.0 / shared;
    return result;
}

/* The powers to which a product raises one point's medians. */
typedef struct {
    double pooled, by_state[MOST_STATES];
    bool stratified;
} point_powers;

static void raise_by(point_powers *powers, const state_weights *weights, double power) {
    if (weights->likeness != PAIR_BY_STATE) {
        powers->pooled += power;
        return;
    }
    powers->stratified = true;
    for (unsigned state = 0; state < MOST_STATES; state++)
        powers->by_state[state] += power * weights->weights[state];
}

/* A point that is in pairs of both kinds is still one factor, since its trials are evidence once.
 */
static statistics_factor factor_of(const cpu_states *states, dataset_point point, metric_id metric,
                                   const point_powers *powers) {
    statistics_factor factor = {.strata[0].power = powers->pooled};
    if (!powers->stratified) {
        factor.strata[0].samples =
            dataset_samples(point.data, point.point, metric, &factor.strata[0].count);
        return factor;
    }
    factor = states_samples(states, point, metric);
    double each = powers->pooled / (double)sample_count(&factor);
    for (unsigned state = 0; state < MOST_STATES; state++)
        factor.strata[state].power =
            powers->by_state[state] + each * (double)factor.strata[state].count;
    return factor;
}

/* The geometric mean of the states' medians, and of the ends of their intervals. */
static median_estimate estimate_over_states(const statistics_factor *factor) {
    median_estimate whole = {1, 1, 1, 0};
    for (unsigned state = 0; state < MOST_STATES; state++) {
        statistics_stratum stratum = factor->strata[state];
        if (stratum.power == 0)
            continue;
        median_estimate part = statistics_median(stratum.samples, stratum.count);
        whole.median *= pow(part.median, fabs(stratum.power));
        whole.low *= pow(part.low, fabs(stratum.power));
        whole.high *= pow(part.high, fabs(stratum.power));
        whole.samples += part.samples;
    }
    return whole;
}

/* Whether each side keeps enough trials for an interval in the states that both met. */
static bool overlap_enough(const cpu_states *states, dataset_point other, dataset_point base) {
    g_auto(statistics_factor) ours = states_samples(states, other, METRIC_CPU_DISTANCE);
    g_auto(statistics_factor) theirs = states_samples(states, base, METRIC_CPU_DISTANCE);
    size_t ours_kept = 0, theirs_kept = 0;
    for (unsigned state = 0; state < states->count; state++) {
        ours_kept += theirs.strata[state].count ? ours.strata[state].count : 0;
        theirs_kept += ours.strata[state].count ? theirs.strata[state].count : 0;
    }
    return MIN(ours_kept, theirs_kept) >= 2;
}

pair_estimate dataset_compare(dataset_point other, dataset_point base, metric_id metric,
                              size_t comparisons) {
    const dataset_point sides[] = {other, base};
    cpu_states states = states_of_points(sides, 2);
    if (!overlap_enough(&states, other, base))
        states = states_of_points_by_distance(sides, 2);
    state_weights weights = weigh_states(&states, other, base, metric);
    point_powers above = {0}, below = {0};
    raise_by(&above, &weights, 1);
    raise_by(&below, &weights, -1);
    g_auto(statistics_factor) ours = factor_of(&states, other, metric, &above);
    g_auto(statistics_factor) theirs = factor_of(&states, base, metric, &below);
    bool by_state = weights.likeness == PAIR_BY_STATE;
    return (pair_estimate){
        statistics_quotient(ours, theirs, comparisons),
        by_state ? estimate_over_states(&ours) : dataset_estimate(other.data, other.point, metric),
        by_state ? estimate_over_states(&theirs) : dataset_estimate(base.data, base.point, metric),
        weights.likeness,
    };
}

ratio_estimate dataset_ratio(const dataset *data, unsigned point, const dataset *base,
                             unsigned base_point, metric_id metric, size_t comparisons) {
    return dataset_compare((dataset_point){data, point}, (dataset_point){base, base_point}, metric,
                           comparisons)
        .ratio;
}

ratio_estimate dataset_mean_ratio(const dataset *data, const point_pair *pairs, size_t count,
                                  metric_id metric) {
    if (count == 1)
        return dataset_ratio(data, pairs->point, data, pairs->base_point, metric, 1);
    g_autofree dataset_point *sides = g_new(dataset_point, 2 * count);
    for (size_t i = 0; i < count; i++) {
        sides[2 * i] = (dataset_point){data, dataset_original(data, pairs[i].point)};
        sides[2 * i + 1] = (dataset_point){data, dataset_original(data, pairs[i].base_point)};
    }
    cpu_states states = states_of_points(sides, 2 * count);
    g_autofree point_powers *powers = g_new0(point_powers, data->manifest->points->len);
    for (size_t i = 0; i < count; i++) {
        dataset_point other = sides[2 * i], base = sides[2 * i + 1];
        state_weights weights = weigh_states(&states, other, base, metric);
        raise_by(&powers[other.point], &weights, 1 / (double)count);
        raise_by(&powers[base.point], &weights, -1 / (double)count);
    }
    g_autoptr(GArray) factors = g_array_new(FALSE, FALSE, sizeof(statistics_factor));
    g_array_set_clear_func(factors, (GDestroyNotify)statistics_factor_clear);
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        if (!powers[point].stratified && powers[point].pooled == 0)
            continue;
        statistics_factor factor =
            factor_of(&states, (dataset_point){data, point}, metric, &powers[point]);
        g_array_append_val(factors, factor);
    }
    return statistics_product((const statistics_factor *)factors->data, factors->len);
}
