/* The model, as a pool that trials can drive. */
#include "bench/pools/simulator.h"

#include "bench/pools/recorder.h"
#include "bench/support/bounds.h"
#include "results/formats/json.h"
#include "workloads/model/incident.h"

#include <math.h>

/* No pool passes tasks on faster. It bounds the count of tasks that cost nothing. */
static const double least_interval_ns = 100;

/* A pool with no max stops just past the limit on threads, which fails the trial. */
model_pool model_pool_of(const scenario *whole, const pool_spec *pool) {
    model_pool bounded = *pool;
    if (pool->max == POOL_NO_MAX)
        bounded.max = (unsigned)whole->limits.threads + 1;
    return bounded;
}

bool model_is_unsure(const scenario *whole) {
    double clients = whole->load.clients,
           room = whole->pools[0].max + (double)whole->pools[0].capacity;
    return scenario_has_race(whole) && room >= clients && room < 2 * clients;
}

static json_t *assumptions_of(const model_machine *host) {
    const model_costs *costs = &host->costs;
    const struct {
        const char *name;
        double value;
    } assumed[] = {
        {"cpu_count", host->cpus},
        {"cpu_quota", host->quota_cpus},
        {"thread_start_ns", round(costs->start_ns)},
        {"wake_ns", round(costs->wake_ns)},
        {"oversleep_ns", round(costs->oversleep_ns)},
        {"switch_cpu_ns", round(costs->switch_cpu_ns)},
        {"dispatch_ns", round(costs->dispatch_ns)},
        {"slowdown", costs->slowdown},
        {"overtaken_share", costs->overtaken_share},
        {"extra_cpu_ns", round(costs->extra_cpu.ns)},
        {"extra_block_ns", round(costs->extra_block.ns)},
    };
    json_t *json = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(assumed); i++)
        if (assumed[i].value != 0)
            json_put(json, assumed[i].name, json_from_number(assumed[i].value));
    return json;
}

void model_record(const workload_spec *spec, const model_pool *pools, const model_machine *host,
                  trial_record *record) {
    g_autofree model_result *result = g_new(model_result, 1);
    model_run(spec, pools, host, result);
    model_result_record(spec, pools, host, result, record);
}

void model_result_record(const workload_spec *spec, const model_pool *pools,
                         const model_machine *host, const model_result *result,
                         trial_record *record) {
    record->simulated = true;
    record->in_force = assumptions_of(host);
    if (result->out_of_memory) {
        record_fail(record, TRIAL_OVER_MEMORY, "its backlog would pass the memory-limit");
        return;
    }
    if (result->outcome.deadlock.length > 0) {
        recorder_set_deadlock(pools, &result->outcome.deadlock, record);
        return;
    }

    recorder_finish(spec, &result->outcome, record);
    if (workload_is_timed(spec)) {
        record_set_times(record, METRIC_LATENCY_MEAN, &result->latency);
        record_set_times(record, METRIC_QUEUE_WAIT_MEAN, &result->queue_wait);
        record_set_times(record, METRIC_SERVICE_MEAN, &result->service);
        pool_sizes sizes[WORKLOAD_MAX_POOLS];
        for (unsigned i = 0; i < workload_pool_count(spec); i++) {
            const model_pool_result *pool = &result->pools[i];
            sizes[i] = (pool_sizes){pool->largest_pool, pool->threads_started, pool->largest_queue};
        }
        recorder_add_parts(spec, &result->outcome, result->classes, pools, sizes, record);
    }
    record->values[METRIC_RETRIES] = NAN;
    record->values[METRIC_LARGEST_POOL] = result->largest_pool;
    record->values[METRIC_LARGEST_QUEUE] = result->largest_queue;
    record->values[METRIC_THREADS_STARTED] = result->threads_started;
    if (host->quota_cpus > 0)
        record->values[METRIC_THROTTLED] = result->throttled_ns;
}

/* If no attempt is retried. A log is bounded by its reader. */
static double most_tasks(const scenario *whole, const pool_spec *pool) {
    const workload_spec *spec = &whole->load;
    double span_ns = (double)(spec->warmup_ns + spec->duration_ns);
    if (spec->load == LOAD_LOG)
        return 0;
    workload_demand demand = workload_demand_of(spec, &(workload_supply){0});
    if (spec->load == LOAD_RATE)
        return fmax(spec->arrival.rate_per_s, spec->arrival.final_rate_per_s) *
               (span_ns + incident_surge_ns(spec)) / 1e9 * demand.tasks;
    double at_once = spec->load == LOAD_CLIENTS ? spec->clients : model_pool_of(whole, pool).max;
    double cycle_ns = demand.alone_ns + distribution_mean_ns(&spec->think);
    return span_ns / fmax(cycle_ns / at_once, least_interval_ns) * demand.tasks;
}

static bool check(const scenario *whole, const pool_spec *pool, GError **error) {
    if (!workload_is_timed(&whole->load) && whole->load.load != LOAD_FLOOD)
        return refuse_setting(error, "shape", "use run",
                              "measures the cost of dispatch, which the simulator takes as given");
    if (pool->wait == WAIT_SPIN)
        return refuse_setting(error, "wait", "use run",
                              "the simulator has no model of workers that spin");
    double tasks = most_tasks(whole, pool);
    return tasks <= LIMIT_SIMULATED_TASKS ||
           refuse_setting(error, "duration", NULL,
                          "makes up to %.3g tasks, past the simulator's limit of %.0f", tasks,
                          LIMIT_SIMULATED_TASKS);
}

static void play(const trial_context *trial, trial_record *record) {
    model_machine host = trial->modelled;
    /* Tasks that cost nothing would otherwise come without end. */
    if (trial->workload->load == LOAD_FLOOD || trial->workload->load == LOAD_CLIENTS)
        host.costs.dispatch_ns = fmax(host.costs.dispatch_ns, least_interval_ns);
    model_pool pools[WORKLOAD_MAX_POOLS];
    for (unsigned i = 0; i < WORKLOAD_MAX_POOLS; i++)
        pools[i] = model_pool_of(trial->scenario, &trial->scenario->pools[i]);
    model_record(trial->workload, pools, &host, record);
    double limit = trial->scenario->limits.threads;
    if (record->values[METRIC_LARGEST_POOL] > limit)
        record_fail(record, TRIAL_OVER_THREADS, "would pass its thread-limit of %.0f", limit);
}

const pool_kind simulated_pool = {.name = "simulator", .check = check, .play = play};
