#include "bench/trial/profile.h"

#include "bench/pools/pool.h"
#include "bench/scenario/scenario.h"
#include "bench/sweep/point.h"
#include "bench/trial/trial.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* A smaller allocation costs about a microsecond or less. */
enum { LEAST_PROFILED_BYTES = 16 << 10 };

/* A real trial in which each client has a thread, so that a task never waits for another. */
static trial_record *run_briefly(settings trial, unsigned clients, const char *duration,
                                 GError **error) {
    settings_give(&trial, SETTING_CORE, value_of_number(SETTING_CORE, clients));
    settings_give(&trial, SETTING_CLIENTS, value_of_number(SETTING_CLIENTS, clients));
    settings_give(&trial, SETTING_WARMUP, value_of_text(SETTING_WARMUP, "0"));
    settings_give(&trial, SETTING_DURATION, value_of_text(SETTING_DURATION, duration));
    g_autoptr(lab) shared = lab_open(error);
    if (!shared || point_resolve(shared, &trial, error) != POINT_OK)
        return NULL;
    g_autoptr(trial_record) record = trial_run(shared, &trial, 0, error);
    if (!record || record->status == TRIAL_OK)
        return g_steal_pointer(&record);
    failure(error, "cannot profile the task for the simulator: %s", record->cause);
    return NULL;
}

static settings only(const settings *point, const setting_id *kept, size_t count) {
    settings made = {0};
    for (size_t i = 0; i < count; i++)
        settings_give(&made, kept[i], point->values[kept[i]]);
    return made;
}

/* The lognormal whose p99 stands to its mean as the measured one does. */
static distribution shaped(double mean_ns, double p99_over_mean) {
    double z = gsl_cdf_ugaussian_Pinv(0.99);
    double sigma = z - sqrt(fmax(z * z - 2 * log(fmax(p99_over_mean, 1)), 0));
    return (distribution){
        .kind = DISTRIBUTION_LOGNORMAL, .ns = mean_ns, .shape = fmax(sigma, 1e-3)};
}

bool profile_task(const settings *point, model_costs *costs, GError **error) {
    if (!point->values[SETTING_PLUGIN] && settings_form(point, SETTING_MEMORY) == MEMORY_NONE &&
        settings_number(point, SETTING_ALLOC) < LEAST_PROFILED_BYTES)
        return true;
    static const setting_id kept[] = {SETTING_MEMORY,     SETTING_ALLOC,     SETTING_PLUGIN,
                                      SETTING_PLUGIN_ARG, SETTING_ALLOCATOR, SETTING_MEMORY_LIMIT};
    g_autoptr(trial_record) record =
        run_briefly(only(point, kept, G_N_ELEMENTS(kept)), 1, "300ms", error);
    if (!record)
        return false;

    double whole_ns = record->values[METRIC_SERVICE_MEAN];
    double spread = record->values[METRIC_SERVICE_P99] / whole_ns;
    /* Only a plug-in can block. The client and the worker each slept once for each task. */
    double cpu_ns = record->values[METRIC_CPU_PER_TASK] - 2 * costs->switch_cpu_ns;
    if (!point->values[SETTING_PLUGIN] || cpu_ns > 0.8 * whole_ns)
        cpu_ns = whole_ns;
    costs->extra_cpu = shaped(fmax(cpu_ns, 0), spread);
    costs->extra_block = shaped(whole_ns - costs->extra_cpu.ns, spread);
    return true;
}

bool clients_race_workers(const settings *point) {
    workload_spec spec = workload_of(point, NULL, 0);
    return spec.load == LOAD_CLIENTS && distribution_is_zero(&spec.think) &&
           point->values[SETTING_QUEUE] && pool_capacity(point) < spec.clients &&
           settings_form(point, SETTING_OVERHEADS) != OVERHEADS_NONE;
}

/* The scheduler settles the race by which CPUs are busy, so the stand-in task computes if the real
 * one mostly does. */
bool profile_race(const settings *point, bool on_one_cpu, model_costs *costs, GError **error) {
    if (!clients_race_workers(point))
        return true;
    static const setting_id kept[] = {SETTING_SYNC, SETTING_WAIT};
    settings trial = only(point, kept, G_N_ELEMENTS(kept));
    workload_spec spec = workload_of(point, NULL, 0);
    workload_demand demand = workload_demand_of(&spec, &(workload_supply){0});
    bool computes = 2 * demand.held_ns[DEMAND_CPU] > demand.held_ns[DEMAND_THREADS];
    setting_id cost = computes ? SETTING_CPU : SETTING_BLOCK;
    settings_give(&trial, cost, value_of_text(cost, "200us"));
    settings_give(&trial, SETTING_QUEUE, value_of_form(SETTING_QUEUE, QUEUE_SYNCHRONOUS, NULL));
    settings_give(&trial, SETTING_ALLOCATOR,
                  value_of_form(SETTING_ALLOCATOR, ALLOCATOR_SYSTEM, NULL));
    if (on_one_cpu)
        settings_give(&trial, SETTING_CPUS, value_of_number(SETTING_CPUS, 1));
    g_autoptr(trial_record) record = run_briefly(trial, 2, "200ms", error);
    if (!record)
        return false;
    /* Laplace's rule: that no race was lost in a short trial does not show that none can be. */
    double refused = record->values[METRIC_REJECTED], completed = record->values[METRIC_COMPLETED];
    /* A client that was refused leaves its worker free for the other, which hides the next race. */
    double latency_ns = fmax(record->values[METRIC_LATENCY_MEAN], 1);
    double hidden = refused * WORKLOAD_CLIENT_BACKOFF_NS / latency_ns;
    costs->overtaken_share = (refused + 1) / (fmax(completed - hidden, refused) + 2);
    return true;
}
