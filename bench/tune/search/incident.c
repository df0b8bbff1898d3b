#include "bench/tune/search/incident.h"

#include "bench/scenario/calls.h"
#include "bench/tune/search/deadlock.h"
#include "workloads/model/incident.h"

#include <math.h>

enum { TASKS_IN_ALL_RUNS = 300000, MOST_RUNS = 24, ROUGH_RUNS_SHARE = 6, MOST_ROUNDS = 4 };

/* A recovery that takes more of the time after the incident might not have come at all. */
static const double latest_recovery = 0.6;
static const double longer_queue = 1.25, fewer_threads = 0.8;
/* What twice the threads must save of the requests due in the incident. So must twice or half the
 * queue, which was chosen to bound the wait and to ride out a pause. */
static const double price_of_threads = 0.1, price_of_queue = 0.03;

static void incident_workload(const tune_question *question, double load, scaled_workload *run) {
    const request_log *log = question->workload.log;
    scaled_workload_init(run, &question->workload, load);
    run->spec.incident = question_incident_at(question, load);
    run->spec.warmup_ns = question->incident_warmup_ns;
    run->spec.duration_ns = question->incident_run_ns;
    if (run->spec.load == LOAD_LOG)
        scaled_workload_play(run, log, 1, 0, load);
}

static double run_ns_of(const workload_spec *spec) {
    return (double)(workload_end_ns(spec) - workload_start_ns(spec));
}

static unsigned run_count(const tune_question *question, const workload_spec *spec, double load) {
    if (spec->load == LOAD_LOG && spec->log->has_block)
        return 1;
    double tasks = question_rate_per_s(question) * load * run_ns_of(spec) / 1e9 *
                   question_demand(question, NULL).tasks;
    double runs = fmin(question->effort * TASKS_IN_ALL_RUNS / tasks, MOST_RUNS);
    return MAX(runs / (question->rough ? ROUGH_RUNS_SHARE : 1), 1);
}

/* Stops at the first run that does not recover. */
incident_cost incident_predict(const tune_question *question, const tune_pools *pools,
                               double load) {
    g_auto(scaled_workload) run;
    incident_workload(question, load, &run);
    g_autofree model_result *result = g_new(model_result, 1);
    const workload_outcome *books = &result->outcome;
    double after_ns = (double)(workload_end_ns(&run.spec) - incident_end_ns(&run.spec));
    incident_cost cost = {.recovers = true};
    unsigned done = 0;
    for (unsigned count = run_count(question, &run.spec, load); done < count && cost.recovers;) {
        run.spec.seed = mix_nth(question->workload.seed, done++);
        model_run(&run.spec, pools->of, &question->host, result);
        cost.deadlocked = books->deadlock.length > 0;
        bool stopped = cost.deadlocked || result->out_of_memory;
        cost.recovery_ns = stopped ? INFINITY : fmax(cost.recovery_ns, books->recovery_ns);
        cost.recovers = cost.recovery_ns <= latest_recovery * after_ns;
        cost.failed_share += books->failed_share;
        cost.failed_requests += (double)books->callers.unanswered;
    }
    cost.failed_share /= done;
    cost.failed_requests /= done;
    return cost;
}

static bool recovers_with_margin(const tune_question *question, const tune_pools *pools) {
    tune_pools worse = *pools;
    for (unsigned i = 0; i < question->pool_count; i++) {
        if (!question->bounds[i].capacity_fixed)
            worse.of[i].capacity = (size_t)(longer_queue * (double)worse.of[i].capacity);
        if (!question->bounds[i].max_fixed && deadlock_is_possible(question, &worse.of[i], i))
            question_set_max(question, &worse, i,
                             MAX(fewer_threads * worse.of[i].max,
                                 question->pools.of[i].core * question->bounds[i].core_fixed));
    }
    return pools_equal(question, &worse, pools) ||
           incident_predict(question, &worse, question->load).recovers;
}

bool incident_is_survived(const tune_question *question, const tune_pools *pools) {
    return incident_predict(question, pools, question->load).recovers &&
           recovers_with_margin(question, pools);
}

/* ---- The search ---- */

typedef struct {
    tune_question rough;
    tune_pools least; /* that meet the targets */
    GArray *found;    /* of tune_pools, each better than the one before */
    double best_price;
} incident_search;

static tune_pools latest_of(const incident_search *self) {
    return g_array_index(self->found, tune_pools, self->found->len - 1);
}

static double price_of_sizes(const incident_search *self, const tune_pools *pools) {
    const tune_question *question = &self->rough;
    double price = price_of_threads * log2(pools_threads(question, pools));
    for (unsigned i = 0; i < question->pool_count; i++)
        if (!question->bounds[i].capacity_fixed)
            price += price_of_queue *
                     fabs(log2((double)pools->of[i].capacity / (double)self->least.of[i].capacity));
    return price;
}

/* Keeps the pools if they are the best so far. */
static bool consider(incident_search *self, const tune_pools *pools) {
    const tune_question *question = &self->rough;
    double price = price_of_sizes(self, pools);
    if (price >= self->best_price || (self->found->len > 0 && question_is_late(question)))
        return false;
    incident_cost cost = incident_predict(question, pools, question->load);
    double due =
        question_rate_per_s(question) * question->load * (double)question->incident.for_ns / 1e9;
    price += cost.failed_requests / fmax(due, 1);
    if (!cost.recovers || price >= self->best_price || !recovers_with_margin(question, pools))
        return false;
    if (!pools_equal(question, pools, &self->least) &&
        !predict_lasts(question, pools, question->load))
        return false;
    self->best_price = price;
    g_array_append_val(self->found, *pools);
    return true;
}

static void scale_threads(const incident_search *self, tune_pools *pools, unsigned pool,
                          double factor) {
    double max = pools->of[pool].max * factor;
    question_set_max(&self->rough, pools, pool,
                     CLAMP(factor > 1 ? ceil(max) : floor(max), self->least.of[pool].max,
                           self->rough.bounds[pool].most_max));
}

static void scale_queue(const tune_question *question, tune_pools *pools, unsigned pool,
                        double factor) {
    const pool_bounds *bounds = &question->bounds[pool];
    double least =
        fmax((double)bounds->least_capacity, MAX(calls_widest(&question->workload, pool), 1));
    double capacity = fmin((double)pools->of[pool].capacity * factor, TUNE_MOST_CAPACITY);
    if (!bounds->capacity_fixed)
        pools->of[pool].capacity =
            (size_t)llround(rounded_down(floor(fmax(capacity + (factor > 1), least))));
}

static void scan(incident_search *self) {
    static const double threads[] = {1, 1.25, 1.6, 2, 3, 4, 6, 10};
    static const double queues[] = {1, 0.5, 0.25, 0.1, 2, 4, 16};
    const tune_question *question = &self->rough;
    tune_pools last = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        tune_pools scaled = self->least;
        for (unsigned pool = 0; pool < question->pool_count; pool++)
            scale_threads(self, &scaled, pool, threads[i]);
        if (i > 0 && (pools_equal(question, &scaled, &last) || question_is_late(question)))
            return;
        last = scaled;
        for (size_t j = 0; j < G_N_ELEMENTS(queues); j++) {
            tune_pools tried = scaled;
            for (unsigned pool = 0; j > 0 && pool < question->pool_count; pool++)
                scale_queue(question, &tried, pool, queues[j]);
            if (j == 0 || !pools_equal(question, &tried, &scaled))
                consider(self, &tried);
        }
    }
}

/* Changes one size of one pool at a time. False if nothing was gained. */
static bool refine(incident_search *self) {
    static const double factors[] = {0.5, 0.8, 0.92, 1.1, 1.3, 2};
    const tune_question *question = &self->rough;
    bool gained = false;
    for (unsigned pool = 0; pool < question->pool_count; pool++)
        for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
            tune_pools latest = latest_of(self), tried = latest;
            scale_threads(self, &tried, pool, factors[i]);
            gained |= !pools_equal(question, &tried, &latest) && consider(self, &tried);
            tried = latest = latest_of(self);
            scale_queue(question, &tried, pool, factors[i]);
            gained |= !pools_equal(question, &tried, &latest) && consider(self, &tried);
        }
    return gained;
}

/* The search leans on the luck of its few runs, so its finds are checked in full, best first. */
bool incident_size(const tune_question *question, tune_pools *pools) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(tune_pools));
    incident_search search = {question_roughly(question), *pools, found, INFINITY};
    scan(&search);
    for (int round = 0; found->len > 0 && round < MOST_ROUNDS && refine(&search);)
        round++;
    for (unsigned i = found->len; i-- > 0;) {
        const tune_pools *one = &g_array_index(found, tune_pools, i);
        if (question->rough ||
            (incident_is_survived(question, one) &&
             (pools_equal(question, one, pools) || predict_lasts(question, one, question->load)))) {
            *pools = *one;
            return true;
        }
    }
    return false;
}
