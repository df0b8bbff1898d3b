/* A trial lasts while tasks arrive, and then until the backlog has drained. */
#include "bench/trial/forecast.h"

#include "bench/model/model.h"
#include "bench/pools/pool.h"
#include "workloads/model/incident.h"

#include <math.h>

static const double process_ns = 15e6, simulated_record_ns = 0.3e6;
static const double dispatch_ns = 100;

/* The automatic limit is this many times the forecast, plus a grace for a slow start. */
static const double limit_factor = 5, limit_grace_ns = 10e9;

/* What is known of a trial before it runs. */
typedef struct {
    const pool_spec *pool;
    workload_spec spec;
    workload_supply supply;
    double span_ns, capacity;
} outline;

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
        return (double)trial->spec.log->count;
    if (trial->spec.load != LOAD_RATE)
        return trial->span_ns / fmax(pace_ns(trial, workers), dispatch_ns);
    /* A period's arrivals all come at its start. */
    double period_ns = open->kind == ARRIVAL_BURSTS ? (double)open->period_ns : 1;
    double span_ns = trial->span_ns + incident_surge_ns(&trial->spec);
    return fmax(open->rate_per_s, open->final_rate_per_s) * ceil(span_ns / period_ns) * period_ns /
           1e9;
}

/* How many tasks are left when the last arrives, if none is refused. */
static double backlog_of(const outline *trial, double workers) {
    if (workload_is_open_loop(&trial->spec))
        return fmax(arrivals_of(trial, workers) - trial->span_ns / fmax(pace_ns(trial, workers), 1),
                    0);
    /* A dispatch shape finishes only the tasks that have begun. */
    return trial->spec.load == LOAD_CLIENTS ? trial->spec.clients : 0;
}

static double drain_ns(const outline *trial, double workers) {
    bool refuses = workload_is_open_loop(&trial->spec) && trial->pool->reject != REJECT_CALLER_RUNS;
    return fmin(backlog_of(trial, workers), refuses ? trial->capacity : INFINITY) *
           pace_ns(trial, workers);
}

/* The longest that a caller can go on with a request, apart from waiting with no time-out. */
static double patience_ns(const caller_spec *callers) {
    double wait_ns = (double)distribution_quantile_ns(&callers->retry_wait, 1 - 1e-6);
    return (double)callers->timeout_ns * (callers->retries + 1) + wait_ns * callers->retries;
}

/* The longest that one task can take. */
static double longest_task_ns(const workload_spec *spec) {
    double ns = workload_longest_ns(spec, 1e-6) + (spec->log ? spec->log->longest_ns : 0);
    if (spec->incident.kind == INCIDENT_SLOW)
        return ns * fmax(spec->incident.factor, 1);
    return spec->incident.kind == INCIDENT_PAUSE ? ns + (double)spec->incident.for_ns : ns;
}

static double start_ns(const scenario *whole) {
    double sum = 0;
    for (unsigned i = 0; i < workload_pool_count(&whole->load) && !whole->simulated; i++)
        sum += pool_find(whole->pools[i].kind)->start_ns;
    return sum;
}

trial_forecast forecast_trial(const scenario *whole, double usable_cpus) {
    const pool_spec *pool = &whole->pools[0];
    outline trial = {
        .pool = pool,
        .spec = scenario_workload(whole, 0),
        .supply = scenario_supply(whole, usable_cpus),
        .span_ns = (double)workload_end_ns(&whole->load),
        .capacity = pool->capacity == WORKLOAD_UNBOUNDED ? INFINITY : (double)pool->capacity,
    };
    double max = pool->max == POOL_NO_MAX ? INFINITY : (double)pool->max;
    double core = pool->threads_first ? max : MAX(pool->core, 1);
    /* Only a full queue makes a pool grow, and one that nearly fills is drained by the core. */
    double workers = backlog_of(&trial, core) > trial.capacity ? max : core;
    double by_core_ns = fmin(backlog_of(&trial, core), trial.capacity) * pace_ns(&trial, core);

    double arrivals = arrivals_of(&trial, workers);
    /* The last tasks end together if they share the CPUs. */
    double last = workload_is_timed(&trial.spec) || !isfinite(trial.supply.threads)
                      ? 1
                      : fmin(trial.supply.threads, workload_most_unfinished(&trial.spec));
    double drain = drain_ns(&trial, workers) + last * pace_ns(&trial, last);
    /* Work that nobody waits for is cut short. */
    const caller_spec *callers = &trial.spec.callers;
    if (callers->timeout_ns > 0)
        drain = fmin(drain, patience_ns(callers));
    double likely = fmax(trial.span_ns, arrivals * dispatch_ns) + drain;
    double longest = longest_task_ns(&trial.spec) + patience_ns(callers);
    double slowest = likely + longest;
    if (workers != core && workload_is_timed(&trial.spec))
        slowest += by_core_ns;
    if (whole->simulated) {
        drain = 0;
        likely = arrivals * workload_demand_of(&trial.spec, &trial.supply).tasks * MODEL_TASK_NS;
        /* In a storm, every attempt is made. */
        slowest = 10 * likely * (callers->retries + 1);
    }
    double limit = whole->limits.time_ns;
    return (trial_forecast){
        .likely_ns =
            (whole->simulated ? simulated_record_ns : process_ns) + start_ns(whole) + likely,
        .drain_ns = drain,
        .grace_ns = limit > 0 ? 0 : limit_grace_ns + limit_factor * longest,
        .limit_ns = limit > 0
                        ? limit
                        : fmin(limit_grace_ns + limit_factor * (start_ns(whole) + slowest), 1e18),
    };
}
