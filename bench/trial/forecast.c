/* A trial lasts while tasks arrive, and then until the backlog has drained. */
#include "bench/trial/forecast.h"

#include "bench/model/model.h"
#include "bench/pools/pool.h"
#include "bench/scenario/scenario.h"

#include <math.h>

static const double process_ns = 15e6;
static const double dispatch_ns = 100;

/* The automatic limit is this many times the forecast, plus a grace for a slow start. */
static const double limit_factor = 5, limit_grace_ns = 10e9;

static double bound_of(const settings *point, setting_id id, double when_unset) {
    if (!point->values[id] || point->idle[id])
        return when_unset;
    return settings_unbounded(point, id) ? INFINITY : settings_number(point, id);
}

/* What is known of a trial before it runs. */
typedef struct {
    const settings *point;
    const log_facts *log;
    workload_spec spec;
    workload_supply supply;
    double span_ns, capacity;
} outline;

static bool is_open_loop(const outline *trial) {
    return trial->spec.load == LOAD_RATE || trial->spec.load == LOAD_LOG;
}

/* The time between the completions of a saturated pool. */
static double pace_ns(const outline *trial, double workers) {
    workload_supply supply = trial->supply;
    supply.threads = workers;
    workload_demand demand = workload_demand_of(&trial->spec, &supply);
    return 1e9 / workload_capacity_per_s(&demand);
}

static double arrivals_of(const outline *trial, double workers) {
    const arrival_spec *open = &trial->spec.arrival;
    if (trial->spec.load == LOAD_LOG)
        return trial->log->count;
    if (trial->spec.load != LOAD_RATE)
        return trial->span_ns / fmax(pace_ns(trial, workers), dispatch_ns);
    /* A period's arrivals all come at its start. */
    double period_ns = open->kind == ARRIVAL_BURSTS ? (double)open->period_ns : 1;
    return fmax(open->rate_per_s, open->final_rate_per_s) * ceil(trial->span_ns / period_ns) *
           period_ns / 1e9;
}

/* How many tasks are left when the last arrives, if none is refused. */
static double backlog_of(const outline *trial, double workers) {
    if (is_open_loop(trial))
        return fmax(arrivals_of(trial, workers) - trial->span_ns / fmax(pace_ns(trial, workers), 1),
                    0);
    /* A dispatch shape finishes only the tasks that have begun. */
    return trial->spec.load == LOAD_CLIENTS ? trial->spec.clients : 0;
}

static double drain_ns(const outline *trial, double workers) {
    bool refuses =
        is_open_loop(trial) && settings_form(trial->point, SETTING_REJECT) != REJECT_CALLER_RUNS;
    return fmin(backlog_of(trial, workers), refuses ? trial->capacity : INFINITY) *
           pace_ns(trial, workers);
}

trial_forecast forecast_trial(lab *shared, const settings *point) {
    static const log_facts no_log;
    outline trial = {
        .point = point,
        .log = point->values[SETTING_LOG] ? lab_log(shared, point, NULL) : &no_log,
        .spec = workload_of(point, NULL, 0),
        .supply = supply_of(point, shared->host->usable_cpus),
        .capacity = bound_of(point, SETTING_CAPACITY, 0),
    };
    trial.supply.extra_cpu_ns = trial.log->mean_cpu_ns;
    trial.supply.extra_block_ns = trial.log->mean_block_ns;
    trial.span_ns =
        trial.spec.load == LOAD_LOG ? trial.log->span_ns : (double)workload_end_ns(&trial.spec);
    double core = fmax(bound_of(point, SETTING_CORE, INFINITY), 1);
    double max = bound_of(point, SETTING_MAX, core);
    if (grows_threads_first(point))
        core = max;
    /* Only a full queue makes a pool grow, and one that nearly fills is drained by the core. */
    double workers = backlog_of(&trial, core) > trial.capacity ? max : core;
    double by_core_ns = fmin(backlog_of(&trial, core), trial.capacity) * pace_ns(&trial, core);

    double arrivals = arrivals_of(&trial, workers);
    /* The last tasks end together if they share the CPUs. */
    double last = workload_is_timed(&trial.spec) || !isfinite(trial.supply.threads)
                      ? 1
                      : fmin(trial.supply.threads, workload_most_unfinished(&trial.spec));
    double drain = drain_ns(&trial, workers) + last * pace_ns(&trial, last);
    double likely = fmax(trial.span_ns, arrivals * dispatch_ns) + drain;
    double longest = task_longest_ns(&trial.spec.task, 1e-6) + trial.log->longest_ns;
    double slowest = likely + longest;
    if (workers != core && workload_is_timed(&trial.spec))
        slowest += by_core_ns;
    if (settings_on(point, SETTING_SIMULATE)) {
        drain = 0;
        likely = arrivals * MODEL_TASK_NS;
        slowest = 10 * likely;
    }
    double limit = settings_number(point, SETTING_TIME_LIMIT);
    return (trial_forecast){
        .likely_ns = process_ns + pool_backend(point)->start_ns + likely,
        .drain_ns = drain,
        .grace_ns = limit > 0 ? 0 : limit_grace_ns + limit_factor * longest,
        .limit_ns = limit > 0 ? limit : fmin(limit_grace_ns + limit_factor * slowest, 1e18),
    };
}
