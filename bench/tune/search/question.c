#include "bench/tune/search/question.h"

#include "bench/scenario/calls.h"
#include "workloads/log/stretch.h"

#include <math.h>

/* A cycle is a period of bursts, or a client's think time. */
enum { TASKS_BEYOND_IN_A_RUN = 30, TASK_TIMES_IN_A_RUN = 20, CYCLES_IN_A_RUN = 3 };

/* A run is made no longer than this for the sake of a rare class. */
enum { MOST_TASKS_FOR_A_CLASS = 40000 };

static tune_pools widest_pools(const tune_question *question) {
    tune_pools widest = question->pools;
    for (unsigned i = 0; i < question->pool_count; i++)
        widest.of[i].max = question->bounds[i].most_max;
    return widest;
}

tune_pools question_on_demand(const tune_question *question) {
    tune_pools pools = widest_pools(question);
    for (unsigned i = 0; i < question->pool_count; i++) {
        if (question->bounds[i].max_fixed && question->bounds[i].core_fixed)
            continue;
        pools.of[i].core = 1;
        pools.of[i].threads_first = true;
    }
    return pools;
}

unsigned question_open_pools(const tune_question *question) {
    unsigned open = 0;
    for (unsigned i = 0; i < question->pool_count; i++)
        open += !bounds_fix_all(&question->bounds[i]);
    return MAX(open, 1);
}

workload_demand question_demand(const tune_question *question, const tune_pools *pools) {
    workload_supply supply = model_supply(&question->host, 0);
    for (unsigned i = 0; i < question->pool_count; i++)
        supply.pool_threads[i] = pools ? pools->of[i].max : question->bounds[i].most_max;
    supply.extra_cpu_ns = fmax(supply.extra_cpu_ns, 1); /* so that every ceiling is finite */
    return workload_demand_of(&question->workload, &supply);
}

double question_drain_per_s(const tune_question *question, const tune_pools *pools) {
    workload_demand demand = question_demand(question, pools);
    return workload_capacity_per_s(&demand);
}

double question_task_ns(const tune_question *question) {
    return question_demand(question, NULL).alone_ns;
}

double question_log_period_ns(const tune_question *question, const request_log *log) {
    return log_period_ns(log, question_task_ns(question));
}

double question_rate_per_s(const tune_question *question) {
    const workload_spec *spec = &question->workload;
    switch (spec->load) {
    case LOAD_RATE:
        return spec->arrival.kind == ARRIVAL_RAMP
                   ? (spec->arrival.rate_per_s + spec->arrival.final_rate_per_s) / 2
                   : spec->arrival.rate_per_s;
    case LOAD_LOG:
        return (double)spec->log->count * 1e9 / question_log_period_ns(question, spec->log);
    case LOAD_CLIENTS:
        return fmin(spec->clients * 1e9 /
                        (distribution_mean_ns(&spec->think) + question_task_ns(question)),
                    question_drain_per_s(question, &(tune_pools){0}));
    default:
        return question_drain_per_s(question, NULL);
    }
}

double question_busy_threads(const tune_question *question, unsigned pool) {
    return question_rate_per_s(question) * question->load *
           question_demand(question, NULL).held_ns[demand_on_pool(pool)] / 1e9;
}

double question_requests_for(const tune_question *question, unsigned target, double beyond) {
    return target_requests_for(&question->targets[target], beyond) / question->shares[target];
}

double question_tasks_for(const tune_question *question, double beyond) {
    double most = 0;
    for (unsigned i = 0; i < question->target_count; i++)
        most = fmax(most, target_requests_for(&question->targets[i], beyond));
    return most;
}

double question_class_requests_for(const tune_question *question, double beyond) {
    double most = 0;
    for (unsigned i = 0; i < question->target_count; i++)
        if (question->targets[i].class_name)
            most = fmax(most, question_requests_for(question, i, beyond));
    return most;
}

/* A burst is seen whole or not at all. */
static int64_t in_whole_periods(const tune_question *question, double run_ns) {
    const arrival_spec *arrivals = &question->workload.arrival;
    if (question->workload.load == LOAD_RATE && arrivals->kind == ARRIVAL_BURSTS)
        run_ns = fmax(ceil(run_ns / arrivals->period_ns), CYCLES_IN_A_RUN) * arrivals->period_ns;
    return (int64_t)fmin(run_ns, 1e16);
}

int64_t question_least_run_ns(const tune_question *question, double load) {
    double gap_ns = 1e9 / (question_rate_per_s(question) * load);
    /* A load far beyond the largest pool shows itself before its first task ends. */
    double task_ns = fmin(question_task_ns(question),
                          2 * MAX(question->bounds[0].most_max, TUNE_MOST_THREADS) * gap_ns);
    double run_ns = fmax(question_tasks_for(question, TASKS_BEYOND_IN_A_RUN) * gap_ns,
                         TASK_TIMES_IN_A_RUN * task_ns);
    return in_whole_periods(
        question, fmax(run_ns, CYCLES_IN_A_RUN * distribution_mean_ns(&question->workload.think)));
}

int64_t question_telling_run_ns(const tune_question *question, double load) {
    double requests = fmin(question_class_requests_for(question, TASKS_BEYOND_IN_A_RUN),
                           MOST_TASKS_FOR_A_CLASS / question_demand(question, NULL).tasks);
    return MAX(question_least_run_ns(question, load),
               in_whole_periods(question, requests * 1e9 / (question_rate_per_s(question) * load)));
}

incident_spec question_incident_at(const tune_question *question, double load) {
    incident_spec incident = question->incident;
    if (question->workload.load == LOAD_LOG)
        incident.at_ns = (int64_t)((double)incident.at_ns / load);
    return incident;
}

double question_loosest_ns(const tune_question *question) {
    double limit_ns = 0;
    for (unsigned i = 0; i < question->target_count; i++)
        limit_ns = fmax(limit_ns, question->targets[i].ns);
    return limit_ns;
}

size_t question_capacity_for(const tune_question *question, unsigned pool, unsigned max,
                             double wait_ns) {
    const workload_spec *spec = &question->workload;
    tune_pools pools = widest_pools(question);
    pools.of[pool].max = max;
    double tasks =
        question_drain_per_s(question, &pools) * calls_tasks_in_pool(spec, pool) * wait_ns / 1e9;
    tasks =
        fmax(tasks, fmax((double)question->bounds[pool].least_capacity, calls_widest(spec, pool)));
    return (size_t)llround(rounded_up(CLAMP(ceil(tasks), 1, TUNE_MOST_CAPACITY)));
}

void question_set_max(const tune_question *question, tune_pools *pools, unsigned pool,
                      unsigned max) {
    model_pool *one = &pools->of[pool];
    if (!question->bounds[pool].core_fixed && (one->core == one->max || one->core > max))
        one->core = max;
    one->max = max;
}

unsigned pools_threads(const tune_question *question, const tune_pools *pools) {
    unsigned threads = 0;
    for (unsigned i = 0; i < question->pool_count; i++)
        threads += question->bounds[i].as_given ? 0 : pools->of[i].max;
    return threads;
}

bool pools_equal(const tune_question *question, const tune_pools *one, const tune_pools *other) {
    for (unsigned i = 0; i < question->pool_count; i++)
        if (!sizes_equal(&one->of[i], &other->of[i]))
            return false;
    return true;
}

unsigned scaled_clients(const workload_spec *spec, double load) {
    return CLAMP(ceil(spec->clients * load - 1e-6), 1, WORKLOAD_MAX_CLIENTS);
}

void scaled_workload_init(scaled_workload *scaled, const workload_spec *spec, double load) {
    *scaled = (scaled_workload){.spec = *spec};
    scaled->spec.arrival.rate_per_s *= load;
    scaled->spec.arrival.final_rate_per_s *= load;
    if (spec->load == LOAD_CLIENTS)
        scaled->spec.clients = scaled_clients(spec, load);
}

void scaled_workload_play(scaled_workload *scaled, const request_log *log, size_t plays,
                          double period_ns, double load) {
    scaled->log = log_repeated(log, plays, period_ns, load);
    scaled->spec.log = &scaled->log;
}

void scaled_workload_clear(scaled_workload *scaled) {
    g_free(scaled->log.requests);
}

static double second_digit(double value) {
    return pow(10, floor(log10(value)) - 1);
}

double rounded_up(double value) {
    return ceil(value / second_digit(value) - 1e-9) * second_digit(value);
}

double rounded_down(double value) {
    return floor(value / second_digit(value) + 1e-9) * second_digit(value);
}
