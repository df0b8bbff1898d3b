/* A trial lasts while tasks arrive, and then until the backlog has drained. */
#include "bench/trial/forecast.h"

#include "bench/pools/pool.h"
#include "bench/trial/workload.h"

#include <math.h>

static const double process_ns = 15e6;
static const double dispatch_ns = 100;
static const double simulated_task_ns = 300;
/* The automatic limit is this many times the forecast, plus a grace for a slow start. */
static const double limit_factor = 5, limit_grace_ns = 10e9;

/* The time between completions of a saturated pool, set by its scarcest resource. */
static double interval_ns(const task_spec *task, const log_facts *log, double workers,
                          double cpus) {
    double locked = distribution_mean_ns(&task->lock);
    double computing = distribution_mean_ns(&task->cpu) + log->mean_cpu_ns + locked;
    double whole = task_spec_mean_ns(task) + log->mean_cpu_ns + log->mean_block_ns;
    double downstream = distribution_mean_ns(&task->downstream) / MAX(task->downstream_slots, 1);
    return fmax(fmax(whole / workers, computing / cpus), fmax(locked, downstream));
}

static double rare_task_ns(const task_spec *task) {
    const distribution *parts[] = {&task->cpu, &task->lock, &task->downstream, &task->block};
    double sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        sum += distribution_quantile_ns(parts[i], 1 - 1e-6);
    return sum;
}

static double bound_of(const settings *point, setting_id id, double when_unset) {
    if (!point->values[id] || point->idle[id])
        return when_unset;
    return settings_unbounded(point, id) ? INFINITY : settings_number(point, id);
}

static double arrivals_of(const workload_spec *spec, double span_ns, double interval) {
    const arrival_spec *open = &spec->arrival;
    if (spec->load == LOAD_RATE)
        return fmax(open->rate_per_s, open->final_rate_per_s) * span_ns / 1e9;
    return span_ns / fmax(interval, dispatch_ns);
}

trial_forecast forecast_trial(lab *shared, const settings *point) {
    static const log_facts no_log;
    const log_facts *log = point->values[SETTING_LOG] ? lab_log(shared, point, NULL) : &no_log;
    workload_spec spec = workload_of(point, NULL, 0);
    double core = fmax(bound_of(point, SETTING_CORE, INFINITY), 1);
    double capacity = bound_of(point, SETTING_CAPACITY, 0);
    double cpus = bound_of(point, SETTING_CPUS, shared->host->usable_cpus);
    double interval = interval_ns(&spec.task, log, bound_of(point, SETTING_MAX, core), cpus);

    double span = spec.load == LOAD_LOG ? log->span_ns : (double)workload_end_ns(&spec);
    double arrivals = spec.load == LOAD_LOG ? log->count : arrivals_of(&spec, span, interval);
    /* A flood fills a bounded queue, and keeps only a moment's work in a larger one. */
    double backlog = spec.load == LOAD_FLOOD && capacity < WORKLOAD_MAX_BACKLOG
                         ? capacity
                         : MAX(spec.clients, spec.batch);
    if (spec.load == LOAD_RATE || spec.load == LOAD_LOG) {
        bool keeps_all = settings_form(point, SETTING_REJECT) == REJECT_CALLER_RUNS;
        backlog = fmin(arrivals - span / fmax(interval, 1), keeps_all ? INFINITY : capacity);
    }
    double likely = fmax(span, arrivals * dispatch_ns) + fmax(backlog, 0) * interval +
                    task_spec_mean_ns(&spec.task) + log->mean_block_ns;
    double slowest = likely + rare_task_ns(&spec.task) + log->longest_ns;
    if (settings_on(point, SETTING_SIMULATE)) {
        likely = arrivals * simulated_task_ns;
        slowest = 10 * likely;
    }
    double limit = settings_number(point, SETTING_TIME_LIMIT);
    return (trial_forecast){process_ns + pool_backend(point)->start_ns + likely,
                            limit > 0 ? limit
                                      : fmin(limit_grace_ns + limit_factor * slowest, 1e18)};
}
