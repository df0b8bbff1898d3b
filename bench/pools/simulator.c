/* The model, as a pool that trials can drive. */
#include "bench/pools/pool.h"
#include "bench/pools/translate.h"
#include "bench/scenario/scenario.h"
#include "bench/support/bounds.h"

#include <math.h>

/* No pool passes tasks on faster. It bounds the count of tasks that cost nothing. */
static const double least_interval_ns = 100;

/* A log is bounded by its reader. */
static double most_tasks(const settings *point) {
    workload_spec spec = workload_of(point, NULL, 0);
    double span_ns = (double)(spec.warmup_ns + spec.duration_ns);
    if (spec.load == LOAD_RATE)
        return fmax(spec.arrival.rate_per_s, spec.arrival.final_rate_per_s) * span_ns / 1e9;
    double at_once = spec.load == LOAD_CLIENTS ? spec.clients : model_pool_of(point).max;
    double cycle_ns = task_spec_mean_ns(&spec.task) + distribution_mean_ns(&spec.think);
    return span_ns / fmax(cycle_ns / at_once, least_interval_ns);
}

static bool check(const settings *point, GError **error) {
    if (settings_form(point, SETTING_SHAPE) != LOAD_FLOOD)
        return bad_input(error,
                         "shape: %s measures the cost of dispatch, which the simulator takes as "
                         "given; use run",
                         settings_text(point, SETTING_SHAPE));
    if (settings_form(point, SETTING_WAIT) == WAIT_SPIN)
        return bad_input(error, "wait: the simulator has no model of workers that spin; use run");
    double tasks = most_tasks(point);
    return tasks <= LIMIT_SIMULATED_TASKS ||
           bad_input(error, "duration: makes up to %.3g tasks, past the simulator's limit of %.0f",
                     tasks, LIMIT_SIMULATED_TASKS);
}

static bool play(const trial_context *trial, trial_record *record, GError **error) {
    model_machine host;
    if (!model_machine_of(trial->point, trial->host, &host, error))
        return false;
    /* Tasks that cost nothing would otherwise come without end. */
    if (trial->workload->load == LOAD_FLOOD || trial->workload->load == LOAD_CLIENTS)
        host.costs.dispatch_ns = fmax(host.costs.dispatch_ns, least_interval_ns);
    model_pool pool = model_pool_of(trial->point);
    model_record(trial->workload, &pool, &host, record);
    double limit = settings_number(trial->point, SETTING_THREAD_LIMIT);
    if (record->values[METRIC_LARGEST_POOL] > limit)
        record_fail(record, TRIAL_OVER_THREADS, "would pass its thread-limit of %.0f", limit);
    return true;
}

const pool_kind simulated_pool = {.name = "simulator", .check = check, .play = play};
