#include "bench/tune/search/tail.h"

#include "bench/scenario/calls.h"
#include "bench/support/intern.h"
#include "workloads/model/generator.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* ---- What is cut off ---- */

typedef struct {
    double mean_ns, variance; /* of the times, each cut off */
    double excess_ns;         /* the mean time that is cut off */
    double long_share;        /* of the times */
} cut_moments;

/* Sums over slices of the draws, each 1% thinner than the last, up to the slowest 10^-13. */
static cut_moments sum_slices(const distribution *times, double cut_ns) {
    enum { SLICES = 3000 };
    const double thinning = 0.99;
    cut_moments sum = {0};
    double square = 0, slower = 1;
    for (int i = 0; i < SLICES; i++) {
        double share = slower * (1 - thinning);
        double ns = (double)distribution_quantile_ns(times, 1 - slower + share / 2);
        double kept_ns = fmin(ns, cut_ns);
        sum.mean_ns += share * kept_ns;
        square += share * kept_ns * kept_ns;
        sum.excess_ns += share * (ns - kept_ns);
        sum.long_share += ns > cut_ns ? share : 0;
        slower -= share;
    }
    sum.variance = fmax(square - sum.mean_ns * sum.mean_ns, 0);
    return sum;
}

/* Remembered, since every prediction asks again for every step. */
static cut_moments moments_of(const distribution *times, double cut_ns) {
    if (times->kind == DISTRIBUTION_CONSTANT)
        return (cut_moments){fmin(times->ns, cut_ns), 0, fmax(times->ns - cut_ns, 0),
                             times->ns > cut_ns};
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    double inputs[] = {times->kind,    times->ns,         times->shape,
                       times->slow_ns, times->slow_share, cut_ns};
    void *key = (void *)intern_bytes(inputs, sizeof inputs);
    if (!g_hash_table_contains(known, key)) {
        cut_moments found = sum_slices(times, cut_ns);
        g_hash_table_insert(known, key, g_memdup2(&found, sizeof found));
    }
    return *(cut_moments *)g_hash_table_lookup(known, key);
}

/* A pool whose tasks are mostly long has a queue that suits them, so it is left whole. */
workload_tails tails_of(const workload_spec *spec, double cut_ns) {
    workload_tails tails = {.cut_ns = cut_ns};
    double long_tasks[WORKLOAD_MAX_POOLS] = {0};
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        const task_spec *task = workload_task(spec, i);
        cut_moments longest = {0};
        for (unsigned step = 0; step < task->step_count; step++) {
            cut_moments one = moments_of(&task->steps[step].time, cut_ns);
            if (one.excess_ns > longest.excess_ns) {
                longest = one;
                tails.of[i].step = step;
            }
        }
        double tasks = longest.excess_ns > 0 ? calls_tasks_of_class(spec, i) : 0;
        tails.of[i].excess_ns = longest.excess_ns;
        tails.of[i].request_excess_ns = tasks * longest.excess_ns;
        long_tasks[workload_pool_of(spec, i)] += tasks * longest.long_share;
    }
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        unsigned pool = workload_pool_of(spec, i);
        if (tails.of[i].excess_ns > 0 && 2 * long_tasks[pool] > calls_tasks_in_pool(spec, pool))
            tails.of[i] = (class_tail){0};
        tails.request_excess_ns += tails.of[i].request_excess_ns;
    }
    return tails;
}

/* A call counts as one of its tasks. */
static cut_moments moments_of_class(const workload_spec *spec, unsigned class_index,
                                    double cut_ns) {
    const task_spec *task = workload_task(spec, class_index);
    cut_moments sum = {0};
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++) {
        cut_moments one = step->kind == STEP_CALL ? moments_of_class(spec, step->callee, cut_ns)
                                                  : moments_of(&step->time, cut_ns);
        sum.mean_ns += one.mean_ns;
        sum.variance += one.variance;
    }
    return sum;
}

double tail_variance(const workload_spec *spec, double cut_ns) {
    cut_moments classes[WORKLOAD_MAX_CLASSES];
    double variance = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        classes[i] = moments_of_class(spec, i, cut_ns);
        variance += workload_share_of(spec, i) * classes[i].variance;
        for (unsigned j = 0; j < i; j++)
            variance += workload_share_of(spec, i) * workload_share_of(spec, j) *
                        pow(classes[i].mean_ns - classes[j].mean_ns, 2);
    }
    return variance;
}

/* ---- How many long tasks are in service ---- */

/* The least number that is exceeded at most this share of the time. */
static unsigned exceeded_at_most(double mean, double share) {
    unsigned count = (unsigned)fmax(mean - 2 * sqrt(mean) - 1, 0);
    /* The chance of more than n is that of the next arrival, at rate 1, coming before `mean`. */
    while (gsl_cdf_gamma_P(mean, count + 1, 1) > share)
        count++;
    return count;
}

static unsigned long_tasks_at(double mean, double share, bool wary) {
    const double rare = 0.1;
    /* Many long tasks change slowly, so an hour can lie well above the mean. A few do not count. */
    const double spare_deviations = 0.3;
    unsigned spare = wary ? (unsigned)(spare_deviations * sqrt(mean)) : 0;
    return spare + exceeded_at_most(mean, wary && share < rare ? share / 2 : share);
}

/* Each pool has the number that it exceeds this share of the time, so all meet their worst
 * together, which errs on the safe side. A pool's classes divide its number by their means. */
static tail_stratum stratum_at(const workload_spec *spec, const workload_tails *tails,
                               double gap_ns, double share, bool wary) {
    double pool_ns[WORKLOAD_MAX_POOLS] = {0}, so_far_ns[WORKLOAD_MAX_POOLS] = {0};
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++)
        pool_ns[workload_pool_of(spec, i)] += tails->of[i].request_excess_ns;
    tail_stratum made = {0};
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        if (tails->of[i].request_excess_ns == 0)
            continue;
        unsigned pool = workload_pool_of(spec, i);
        double per_ns = long_tasks_at(pool_ns[pool] / gap_ns, share, wary) / pool_ns[pool];
        double before = round(so_far_ns[pool] * per_ns);
        so_far_ns[pool] += tails->of[i].request_excess_ns;
        made.long_tasks[i] = (unsigned)(round(so_far_ns[pool] * per_ns) - before);
        made.all_long_tasks += made.long_tasks[i];
    }
    return made;
}

size_t tail_strata(const workload_spec *spec, const workload_tails *tails, double gap_ns, bool wary,
                   tail_stratum strata[TAIL_MOST_STRATA]) {
    /* Each stratum ends where this share of the time is left. They narrow toward the tail, and go
     * on to a small part of the 0.1% of tasks that may be lost. */
    static const double left[TAIL_MOST_STRATA] = {0.65, 0.4,  0.25, 0.15, 0.08, 0.04,
                                                  0.02, 8e-3, 3e-3, 1e-3, 2e-4, 0};
    size_t count = 0;
    double before = 1;
    for (size_t i = 0; i < TAIL_MOST_STRATA; before = left[i++]) {
        tail_stratum one = stratum_at(spec, tails, gap_ns, (before + left[i]) / 2, wary);
        if (count == 0 || strata[count - 1].all_long_tasks != one.all_long_tasks)
            strata[count++] = one;
        strata[count - 1].weight += before - left[i];
    }
    return count;
}

/* ---- The run for one stratum ---- */

/* The class of the requests that give rise to most tasks of `callee`. */
static unsigned usual_origin(const workload_spec *spec, unsigned callee) {
    unsigned origin = 0;
    double most = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        double tasks = workload_share_of(spec, i) * calls_tasks_under(spec, i, callee);
        origin = tasks > most ? i : origin;
        most = fmax(most, tasks);
    }
    return origin;
}

/* Of the first task of `callee` that a task of `caller` gives rise to, or is. */
static uint64_t first_id_under(const workload_spec *spec, unsigned caller, uint64_t caller_id,
                               unsigned callee) {
    const task_spec *task = workload_task(spec, caller);
    for (unsigned i = 0; i < task->step_count; i++) {
        const task_step *step = &task->steps[i];
        if (step->kind == STEP_CALL && calls_tasks_under(spec, step->callee, callee) > 0)
            return first_id_under(spec, step->callee, task_id_of_call(caller_id, i, 0), callee);
    }
    return caller_id;
}

stratum_workload stratum_workload_of(const workload_spec *spec, const workload_tails *tails,
                                     const tail_stratum *stratum) {
    stratum_workload made = {
        *spec, g_memdup2(spec->classes, spec->class_count * sizeof *spec->classes),
        g_new(uint8_t, stratum->all_long_tasks + 1), g_new(uint64_t, stratum->all_long_tasks + 1)};
    unsigned requests = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        if (tails->of[i].request_excess_ns == 0)
            continue;
        unsigned origin = usual_origin(spec, i), count = stratum->long_tasks[i];
        uint64_t *ids = made.long_ids + requests;
        for (unsigned nth = 0; nth < count; nth++, requests++) {
            made.first_classes[requests] = origin;
            ids[nth] = first_id_under(spec, origin, requests, i);
        }
        qsort(ids, count, sizeof *ids, task_id_compare);
        task_spec *task = made.classes ? &made.classes[i].task : &made.spec.task;
        distribution *time = &task->steps[tails->of[i].step].time;
        /* A constant is never drawn, and so would not be cut. */
        if (time->kind == DISTRIBUTION_CONSTANT)
            *time = (distribution){DISTRIBUTION_BIMODAL, .ns = time->ns, .slow_ns = time->ns};
        time->cut = (distribution_cut){tails->cut_ns, ids, count, workload_end_ns(spec)};
    }
    made.spec.classes = made.classes;
    made.spec.first_classes = made.first_classes;
    made.spec.first_class_count = requests;
    return made;
}

void stratum_workload_clear(stratum_workload *self) {
    g_free(self->classes);
    g_free(self->first_classes);
    g_free(self->long_ids);
}
