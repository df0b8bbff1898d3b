#include "bench/pools/translate.h"

#include "bench/pools/recorder.h"
#include "bench/scenario/scenario.h"
#include "bench/trial/calibrate.h"
#include "bench/trial/profile.h"
#include "results/formats/json.h"

#include <math.h>

/* A pool that lacks a setting is one without the limit: thread-per-task has no sizes at all, and
 * most peers have no bound on their queue. */
model_pool model_pool_of(const settings *point) {
    static const model_policy policies[] = {[REJECT_ABORT] = MODEL_ABORT,
                                            [REJECT_DISCARD] = MODEL_DISCARD,
                                            [REJECT_DISCARD_OLDEST] = MODEL_DISCARD_OLDEST,
                                            [REJECT_CALLER_RUNS] = MODEL_CALLER_RUNS};
    int queue = settings_form(point, SETTING_QUEUE);
    bool hands_off = queue == QUEUE_SYNCHRONOUS || !point->values[SETTING_CORE];
    model_pool pool = {
        .core = settings_number(point, SETTING_CORE),
        .max = settings_number(point, point->values[SETTING_MAX] ? SETTING_MAX : SETTING_CORE),
        .capacity = hands_off ? 0 : settings_number(point, SETTING_CAPACITY),
        .keep_alive_ns = settings_number(point, SETTING_KEEP_ALIVE),
        .reject = policies[settings_form(point, SETTING_REJECT)],
        .by_priority = queue == QUEUE_PRIORITY,
        .core_timeout = settings_on(point, SETTING_CORE_TIMEOUT),
        .prestart = settings_on(point, SETTING_PRESTART),
        .threads_first = grows_threads_first(point),
        .wakes_latest = hands_off || settings_form(point, SETTING_WAIT) != WAIT_PARK,
    };
    if (pool.max == 0)
        pool.max = settings_number(point, SETTING_THREAD_LIMIT) + 1;
    if (pool.capacity == 0 && !hands_off)
        pool.capacity = WORKLOAD_UNBOUNDED;
    return pool;
}

bool model_is_unsure(const settings *point) {
    model_pool pool = model_pool_of(point);
    double clients = settings_number(point, SETTING_CLIENTS),
           room = pool.max + (double)pool.capacity;
    return clients_race_workers(point) && room >= clients && room < 2 * clients;
}

/* A count confines the process. A quota is spread over all the CPUs that there are. */
static model_machine cpus_of(const settings *point, const machine *host) {
    placement_spec where = placement_of(point);
    double asked = where.cpus;
    if (asked == 0)
        return (model_machine){.cpus = host->allowed_cpus, .quota_cpus = host->quota_cpus};
    if (!placement_is_quota(&where))
        return (model_machine){.cpus = asked};
    return (model_machine){.cpus = fmax(ceil(asked), host->allowed_cpus), .quota_cpus = asked};
}

bool model_machine_of(const settings *point, const machine *host, model_machine *modelled,
                      GError **error) {
    *modelled = cpus_of(point, host);
    bool confines = modelled->cpus == 1 && host->usable_cpus > 1 && !host->synthetic;
    bool ideal = settings_form(point, SETTING_OVERHEADS) == OVERHEADS_NONE;
    return (ideal || calibrate_costs(&modelled->costs, error)) &&
           profile_task(point, &modelled->costs, error) &&
           (ideal || profile_race(point, confines, &modelled->costs, error));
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

void model_record(const workload_spec *spec, const model_pool *pool, const model_machine *host,
                  trial_record *record) {
    g_autofree model_result *result = g_new0(model_result, 1);
    model_run(spec, pool, host, result);

    g_autoptr(recorder) no_times = recorder_new(1);
    recorder_finish(no_times, spec, &result->outcome, record);
    if (workload_is_timed(spec)) {
        record_set_times(record, METRIC_LATENCY_MEAN, &result->latency);
        record_set_times(record, METRIC_QUEUE_WAIT_MEAN, &result->queue_wait);
        record_set_times(record, METRIC_SERVICE_MEAN, &result->service);
    }
    record->values[METRIC_RETRIES] = NAN;
    record->values[METRIC_LARGEST_POOL] = result->largest_pool;
    record->values[METRIC_LARGEST_QUEUE] = result->largest_queue;
    record->values[METRIC_THREADS_STARTED] = result->threads_started;
    if (host->quota_cpus > 0)
        record->values[METRIC_THROTTLED] = result->throttled_ns;
    record->simulated = true;
    record->in_force = assumptions_of(host);
}
