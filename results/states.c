#include "results/states.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* With fewer repeats the user wants speed, and two states could not have an interval each. */
enum { LEAST_REPEAT_TO_EXTEND = 5 };

static const double least_separation = 2; /* within a state, distances scatter by about 1.5x */
static const double notable_effect = 1.05;
static const double common_share = 0.1; /* a rarer state is not worth waiting for */

static double distance_of(const trial_record *trial) {
    double distance = trial->values[METRIC_CPU_DISTANCE];
    return trial->status == TRIAL_OK && isfinite(distance) && distance > 0 ? distance : NAN;
}

static double width_of(const trial_record *trial) {
    return trial->values[METRIC_ISSUE_WIDTH];
}

/* Otsu's threshold on sorted logarithms, among those that leave the halves far enough apart.
 * Returns the size of the lower half, or 0. A rule on gaps would let a few strays join two states.
 */
static size_t best_split(const double *logs, size_t count) {
    double total = 0, below = 0, best_variance = 0;
    size_t best = 0;
    for (size_t i = 0; i < count; i++)
        total += logs[i];
    for (size_t split = 1; split < count; split++) {
        below += logs[split - 1];
        double lower = (double)split, upper = (double)(count - split);
        double apart = (total - below) / upper - below / lower;
        double variance = lower * upper * apart * apart;
        if (apart >= log(least_separation) && variance > best_variance) {
            best_variance = variance;
            best = split;
        }
    }
    return best;
}

static void add_state(cpu_states *states, const double *logs, size_t start, size_t end) {
    if (start > 0)
        states->boundaries_ns[states->count - 1] = exp((logs[start - 1] + logs[start]) / 2);
    states->boundaries_ns[states->count] = INFINITY;
    states->at[states->count++] =
        (cpu_state){.distance_ns = exp(logs[(start + end) / 2]), .trials = end - start};
}

static void add_one_or_two_states(cpu_states *states, const double *logs, size_t start,
                                  size_t end) {
    size_t split = start + best_split(logs + start, end - start);
    if (split > start)
        add_state(states, logs, start, split);
    if (end > split)
        add_state(states, logs, split, end);
}

static cpu_states states_by_distance(const GPtrArray *trials) {
    cpu_states states = {0};
    if (trials->len == 0)
        return states;
    g_autofree double *logs = g_new(double, trials->len);
    for (unsigned i = 0; i < trials->len; i++)
        logs[i] = log(distance_of(trial_at(trials, i)));
    gsl_sort(logs, 1, trials->len);
    size_t split = best_split(logs, trials->len);
    add_one_or_two_states(&states, logs, 0, split);
    add_one_or_two_states(&states, logs, split, trials->len);
    return states;
}

/* `states->count` for an unknown distance. */
static unsigned state_at(const cpu_states *states, double distance_ns, double issue_width) {
    unsigned state = 0;
    while (state < states->count && !(distance_ns <= states->boundaries_ns[state]))
        state++;
    bool is_split = state + 1 < states->count &&
                    states->boundaries_ns[state + 1] == states->boundaries_ns[state];
    return is_split && issue_width < states->least_own_width ? state + 1 : state;
}

/* Not if some trial recorded no width, as it could be on either side. */
static cpu_states split_by_sharing(const cpu_states *distances, const GPtrArray *trials) {
    double least_own_width = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        if (!isfinite(width_of(trial_at(trials, i))))
            return *distances;
        least_own_width = fmax(least_own_width, LEAST_OWN_SHARE * width_of(trial_at(trials, i)));
    }
    unsigned sharing[MOST_STATES] = {0};
    for (unsigned i = 0; i < trials->len; i++)
        sharing[state_at(distances, distance_of(trial_at(trials, i)), NAN)] +=
            width_of(trial_at(trials, i)) < least_own_width;

    cpu_states states = {0};
    for (unsigned from = 0; from < distances->count; from++) {
        cpu_state whole = distances->at[from];
        const cpu_state parts[] = {{whole.distance_ns, whole.trials - sharing[from], false},
                                   {whole.distance_ns, sharing[from], true}};
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++) {
            if (parts[part].trials == 0)
                continue;
            states.boundaries_ns[states.count] = distances->boundaries_ns[from];
            states.at[states.count++] = parts[part];
        }
    }
    if (states.count > distances->count)
        states.least_own_width = least_own_width;
    return states;
}

static GPtrArray *probed_trials(const dataset_point *points, size_t count) {
    GPtrArray *probed = g_ptr_array_new();
    for (size_t p = 0; p < count; p++) {
        const GPtrArray *trials = dataset_trials(points[p].data, points[p].point);
        for (unsigned i = 0; i < trials->len; i++)
            if (!isnan(distance_of(trial_at(trials, i))))
                g_ptr_array_add(probed, trials->pdata[i]);
    }
    return probed;
}

cpu_states states_of_points(const dataset_point *points, size_t count) {
    g_autoptr(GPtrArray) trials = probed_trials(points, count);
    cpu_states distances = states_by_distance(trials);
    return split_by_sharing(&distances, trials);
}

cpu_states states_of_points_by_distance(const dataset_point *points, size_t count) {
    g_autoptr(GPtrArray) trials = probed_trials(points, count);
    return states_by_distance(trials);
}

cpu_states states_of_sweep(const dataset *data) {
    g_autofree dataset_point *points = g_new(dataset_point, data->manifest->points->len);
    size_t count = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (dataset_original(data, point) == point)
            points[count++] = (dataset_point){data, point};
    return states_of_points(points, count);
}

statistics_factor states_samples(const cpu_states *states, dataset_point point, metric_id metric) {
    const GPtrArray *trials = dataset_trials(point.data, point.point);
    statistics_factor factor = {0};
    for (unsigned state = 0; state < MOST_STATES; state++)
        factor.strata[state].samples = g_new(double, trials->len);
    for (unsigned i = 0; i < trials->len; i++) {
        const trial_record *trial = trial_at(trials, i);
        unsigned state = state_at(states, distance_of(trial), width_of(trial));
        double value = record_value(trial, metric_source(metric));
        if (state < states->count && !isnan(value))
            factor.strata[state].samples[factor.strata[state].count++] = value;
    }
    return factor;
}

static bool is_short(const cpu_states *states, dataset_point point, metric_id metric) {
    double time_ns = 1e9 / dataset_estimate(point.data, point.point, METRIC_THROUGHPUT).median;
    if (g_str_equal(metric_table[metric].unit, "ns"))
        time_ns = fmin(time_ns, dataset_estimate(point.data, point.point, metric).median);
    double crossing_ns = states->at[states->count - 1].distance_ns - states->at[0].distance_ns;
    if (states->least_own_width > 0) /* which adds about as much as the crossings cost */
        crossing_ns = fmax(crossing_ns, states->at[0].distance_ns);
    return MOST_CROSSINGS_PER_TASK * crossing_ns > (notable_effect - 1) * time_ns;
}

bool states_matter(const cpu_states *states, dataset_point point, metric_id metric) {
    if (states->count < 2)
        return false;
    g_auto(statistics_factor) factor = states_samples(states, point, metric);
    const statistics_stratum *last = NULL;
    bool compared = false;
    for (unsigned state = 0; state < states->count; state++) {
        const statistics_stratum *next = &factor.strata[state];
        if (next->count == 0)
            continue;
        if (last) {
            ratio_estimate effect =
                statistics_ratio(next->samples, next->count, last->samples, last->count, 1);
            if (fabs(log(effect.ratio)) > log(notable_effect) &&
                (ratio_is_clear(effect) || is_short(states, point, metric)))
                return true;
            compared = true;
        }
        last = next;
    }
    return last && !compared && is_short(states, point, metric);
}

bool states_matter_at(const cpu_states *states, dataset_point point) {
    return states_matter(states, point, METRIC_THROUGHPUT) ||
           states_matter(states, point, METRIC_LATENCY_P50) ||
           states_matter(states, point, METRIC_LATENCY_P99);
}

static unsigned trials_wanted_in_a_state(const cpu_states *states, const dataset *data) {
    return (data->manifest->repeat + states->count) / (states->count + 1);
}

/* A bit for each state that states_lacking() means. */
static unsigned lacking_mask(const cpu_states *states, dataset_point point) {
    unsigned total = 0, mask = 0, wanted = trials_wanted_in_a_state(states, point.data);
    for (unsigned state = 0; state < states->count; state++)
        total += states->at[state].trials;
    g_auto(statistics_factor) seen = states_samples(states, point, METRIC_CPU_DISTANCE);
    for (unsigned state = 0; state < states->count; state++)
        if (states->at[state].trials >= common_share * total && seen.strata[state].count < wanted)
            mask |= 1U << state;
    return mask && states_matter_at(states, point) ? mask : 0;
}

bool states_lacking(const cpu_states *states, dataset_point point) {
    return lacking_mask(states, point) != 0;
}

static bool may_grow(const dataset *data) {
    size_t planned = 0, run = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        if (manifest_measures(data->manifest, point)) {
            planned += data->manifest->repeat;
            run += dataset_trials(data, point)->len;
        }
    }
    return data->manifest->repeat >= LEAST_REPEAT_TO_EXTEND && 2 * run < 3 * planned;
}

int states_next_point(const dataset *data, double distance_ns, double issue_width,
                      unsigned most_trials) {
    const sweep_manifest *manifest = data->manifest;
    cpu_states states = states_of_sweep(data);
    if (states.count < 2 || !may_grow(data))
        return -1;
    unsigned now = 1U << state_at(&states, distance_ns, issue_width), best_rank = G_MAXUINT;
    int best = -1;
    /* First the points that lack the present state, and among equals the least measured. */
    for (unsigned point = 0; point < manifest->points->len; point++) {
        unsigned trials = dataset_trials(data, point)->len;
        if (!manifest_measures(manifest, point) || trials >= MIN(most_trials, best_rank))
            continue;
        unsigned lacking = lacking_mask(&states, (dataset_point){data, point});
        unsigned rank = trials + (lacking & now ? 0 : most_trials);
        if (lacking && rank < best_rank) {
            best_rank = rank;
            best = (int)point;
        }
    }
    return best;
}

int states_next_near_point(const dataset *data, unsigned most_trials) {
    static const cpu_states near_and_far = {
        .count = 2,
        .at = {{.distance_ns = FARTHEST_NEAR_NS / 2}, {.distance_ns = FARTHEST_NEAR_NS * 2}},
        .boundaries_ns = {FARTHEST_NEAR_NS, INFINITY}};
    if (!may_grow(data))
        return -1;
    size_t fewest = trials_wanted_in_a_state(&near_and_far, data);
    int best = -1;
    for (unsigned index = 0; index < data->manifest->points->len; index++) {
        dataset_point point = {data, index};
        if (!manifest_measures(data->manifest, index) ||
            dataset_trials(data, index)->len >= most_trials)
            continue;
        g_auto(statistics_factor) seen = states_samples(&near_and_far, point, METRIC_CPU_DISTANCE);
        if (seen.strata[0].count < fewest && states_matter_at(&near_and_far, point)) {
            fewest = seen.strata[0].count;
            best = (int)index;
        }
    }
    return best;
}
