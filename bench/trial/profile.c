#include "bench/trial/profile.h"

#include "bench/support/error.h"
#include "bench/trial/calibrate.h"
#include "bench/trial/trial.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* A smaller allocation costs about a microsecond or less. */
enum { LEAST_PROFILED_BYTES = 16 << 10 };

enum { TASK_PROFILE_NS = 300000000, RACE_PROFILE_NS = 200000000, RACE_TASK_NS = 200000 };

/* Each client has a thread, so that a task never waits for another. */
static scenario brief_trial(const scenario *whole, unsigned clients, int64_t duration_ns) {
    return (scenario){
        .pools = {{.kind = "faithful", .core = clients, .max = clients, .capacity = clients}},
        .pool_count = 1,
        .load = {.load = LOAD_CLIENTS, .clients = clients, .duration_ns = duration_ns, .seed = 1},
        .placement.producers = clients,
        .limits = {.time_ns = whole->limits.time_ns,
                   .memory_bytes = whole->limits.memory_bytes,
                   .threads = G_MAXINT},
    };
}

static trial_record *run_briefly(const scenario *trial, GError **error) {
    g_autoptr(harness) shared = harness_open(error);
    g_autoptr(trial_record) record = shared ? trial_run(shared, trial, 0, error) : NULL;
    if (!record || record->status == TRIAL_OK)
        return g_steal_pointer(&record);
    failure(error, "cannot profile the task for the simulator: %s", record->cause);
    return NULL;
}

/* The lognormal whose p99 stands to its mean as the measured one does. */
static distribution shaped(double mean_ns, double p99_over_mean) {
    double z = gsl_cdf_ugaussian_Pinv(0.99);
    double sigma = z - sqrt(fmax(z * z - 2 * log(fmax(p99_over_mean, 1)), 0));
    return (distribution){
        .kind = DISTRIBUTION_LOGNORMAL, .ns = mean_ns, .shape = fmax(sigma, 1e-3)};
}

bool profile_task(const scenario *whole, model_costs *costs, GError **error) {
    const task_spec *task = &whole->load.task;
    if (!task->plugin_path && task->memory.kind == MEMORY_NONE &&
        task->alloc_bytes < LEAST_PROFILED_BYTES)
        return true;
    scenario trial = brief_trial(whole, 1, TASK_PROFILE_NS);
    trial.jemalloc = whole->jemalloc;
    trial.load.task =
        TASK_OF(.alloc_bytes = task->alloc_bytes, .memory = task->memory,
                .plugin_path = task->plugin_path, .plugin_argument = task->plugin_argument);
    g_autoptr(trial_record) record = run_briefly(&trial, error);
    if (!record)
        return false;

    double whole_ns = record->values[METRIC_SERVICE_MEAN];
    double spread = record->values[METRIC_SERVICE_P99] / whole_ns;
    /* Only a plug-in can block. The client and the worker each slept once for each task. */
    double cpu_ns = record->values[METRIC_CPU_PER_TASK] - 2 * costs->switch_cpu_ns;
    if (!task->plugin_path || cpu_ns > 0.8 * whole_ns)
        cpu_ns = whole_ns;
    costs->extra_cpu = shaped(fmax(cpu_ns, 0), spread);
    costs->extra_block = shaped(whole_ns - costs->extra_cpu.ns, spread);
    return true;
}

/* The scheduler settles the race by which CPUs are busy, so the stand-in task computes if the real
 * one mostly does. */
static bool profile_race(const scenario *whole, bool on_one_cpu, model_costs *costs,
                         GError **error) {
    scenario trial = brief_trial(whole, 2, RACE_PROFILE_NS);
    pool_spec *pool = &trial.pools[0];
    pool->queue = QUEUE_SYNCHRONOUS;
    pool->capacity = 0;
    pool->lock_free = whole->pools[0].lock_free;
    pool->wait = whole->pools[0].wait;
    trial.placement.cpus = on_one_cpu;
    workload_spec spec = scenario_workload(whole, 0);
    workload_demand demand = workload_demand_of(&spec, &(workload_supply){0});
    bool computes = 2 * demand.held_ns[DEMAND_CPU] > demand.held_ns[DEMAND_THREADS];
    task_add_step(&trial.load.task, computes ? STEP_COMPUTE : STEP_BLOCK,
                  (distribution){.ns = RACE_TASK_NS});
    g_autoptr(trial_record) record = run_briefly(&trial, error);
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

/* A count confines the process. A quota is spread over all the CPUs that there are. */
static model_machine cpus_of(const placement_spec *where, const machine *host) {
    double asked = where->cpus;
    if (asked == 0)
        return (model_machine){.cpus = host->allowed_cpus, .quota_cpus = host->quota_cpus};
    if (!placement_is_quota(where))
        return (model_machine){.cpus = asked};
    return (model_machine){.cpus = fmax(ceil(asked), host->allowed_cpus), .quota_cpus = asked};
}

bool profile_machine(const scenario *whole, const machine *host, model_machine *modelled,
                     GError **error) {
    *modelled = cpus_of(&whole->placement, host);
    bool confines = modelled->cpus == 1 && host->usable_cpus > 1 && !host->synthetic;
    return (whole->ideal_machine || calibrate_costs(&modelled->costs, error)) &&
           profile_task(whole, &modelled->costs, error) &&
           (!scenario_has_race(whole) || profile_race(whole, confines, &modelled->costs, error));
}
