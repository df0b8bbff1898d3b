#include "bench/trial/profile.h"

#include "bench/support/error.h"
#include "bench/trial/calibrate.h"
#include "bench/trial/trial.h"
#include "results/formats/json.h"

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

static json_t *run_briefly(const scenario *trial, GError **error) {
    static const metric_id kept[] = {METRIC_SERVICE_MEAN, METRIC_SERVICE_P99, METRIC_CPU_PER_TASK,
                                     METRIC_LATENCY_MEAN, METRIC_COMPLETED,   METRIC_REJECTED};
    g_autoptr(harness) shared = harness_open(error);
    g_autoptr(trial_record) record = shared ? trial_run(shared, trial, 0, error) : NULL;
    if (!record)
        return NULL;
    json_t *found = json_pack("{so}", "cause", json_from_text(record->cause));
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        record_put_value(found, kept[i], record_stored_value(record->values[kept[i]]));
    return found;
}

/* `name` tells the trial from all others. A failure is remembered too. */
static const json_t *brief_result(json_t *known, const char *name, const scenario *trial,
                                  GError **error) {
    g_autofree char *key = g_strescape(name, NULL);
    if (!json_object_get(known, key) &&
        json_object_set_new(known, key, run_briefly(trial, error)) != 0)
        return NULL;
    const json_t *found = json_object_get(known, key);
    const char *cause = json_member_text(found, "cause");
    if (cause)
        failure(error, "cannot profile the task for the simulator: %s", cause);
    return cause ? NULL : found;
}

static double measured(const json_t *result, metric_id metric) {
    return json_to_number(json_get_dotted(result, metric_table[metric].name));
}

/* The lognormal whose p99 stands to its mean as the measured one does. */
static distribution shaped(double mean_ns, double p99_over_mean) {
    double z = gsl_cdf_ugaussian_Pinv(0.99);
    double sigma = z - sqrt(fmax(z * z - 2 * log(fmax(p99_over_mean, 1)), 0));
    return (distribution){
        .kind = DISTRIBUTION_LOGNORMAL, .ns = mean_ns, .shape = fmax(sigma, 1e-3)};
}

bool profile_task(json_t *known, const scenario *whole, model_costs *costs, GError **error) {
    const task_spec *task = &whole->load.task;
    if (!task->plugin_path && task->memory.kind == MEMORY_NONE &&
        task->alloc_bytes < LEAST_PROFILED_BYTES)
        return true;
    scenario trial = brief_trial(whole, 1, TASK_PROFILE_NS);
    trial.jemalloc = whole->jemalloc;
    trial.load.task =
        TASK_OF(.alloc_bytes = task->alloc_bytes, .memory = task->memory,
                .plugin_path = task->plugin_path, .plugin_argument = task->plugin_argument);
    g_autofree char *name = g_strdup_printf(
        "task: jemalloc %d, alloc %zu, memory %d %zu %zu, plugin %s, argument %s", whole->jemalloc,
        task->alloc_bytes, task->memory.kind, task->memory.working_set_bytes,
        task->memory.bytes_per_task, task->plugin_path ? task->plugin_path : "",
        task->plugin_argument ? task->plugin_argument : "");
    const json_t *result = brief_result(known, name, &trial, error);
    if (!result)
        return false;

    double whole_ns = measured(result, METRIC_SERVICE_MEAN);
    double spread = measured(result, METRIC_SERVICE_P99) / whole_ns;
    /* Only a plug-in can block. The client and the worker each slept once for each task. */
    double cpu_ns = measured(result, METRIC_CPU_PER_TASK) - 2 * costs->switch_cpu_ns;
    /* Any other task that outlasts all the CPU time of its trial waited for other processes. */
    if (!task->plugin_path && measured(result, METRIC_CPU_PER_TASK) < 0.9 * whole_ns) {
        whole_ns = fmax(cpu_ns, 0);
        spread = 1;
    }
    if (!task->plugin_path || cpu_ns > 0.8 * whole_ns)
        cpu_ns = whole_ns;
    costs->extra_cpu = shaped(fmax(cpu_ns, 0), spread);
    costs->extra_block = shaped(whole_ns - costs->extra_cpu.ns, spread);
    return true;
}

/* The scheduler settles the race by which CPUs are busy, so the stand-in task computes if the real
 * one mostly does. */
static bool profile_race(json_t *known, const scenario *whole, bool on_one_cpu, model_costs *costs,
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
    g_autofree char *name = g_strdup_printf("race: lock-free %d, wait %d, one CPU %d, computes %d",
                                            pool->lock_free, pool->wait, on_one_cpu, computes);
    const json_t *result = brief_result(known, name, &trial, error);
    if (!result)
        return false;
    /* Laplace's rule: that no race was lost in a short trial does not show that none can be. */
    double refused = measured(result, METRIC_REJECTED),
           completed = measured(result, METRIC_COMPLETED);
    /* A client that was refused leaves its worker free for the other, which hides the next race. */
    double latency_ns = fmax(measured(result, METRIC_LATENCY_MEAN), 1);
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

static bool profile_threads(json_t *known, model_costs *costs, GError **error) {
    const struct {
        const char *name;
        double *ns;
    } members[] = {
        {"threads.start_ns", &costs->start_ns},
        {"threads.wake_ns", &costs->wake_ns},
        {"threads.oversleep_ns", &costs->oversleep_ns},
        {"threads.start_cpu_ns", &costs->start_cpu_ns},
        {"threads.switch_cpu_ns", &costs->switch_cpu_ns},
        {"threads.dispatch_ns", &costs->dispatch_ns},
    };
    bool is_new = !json_is_object(json_object_get(known, "threads"));
    if (is_new && !calibrate_costs(costs, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        if (is_new)
            json_put(known, members[i].name, json_from_number(record_stored_value(*members[i].ns)));
        *members[i].ns = fmax(json_to_number(json_get_dotted(known, members[i].name)), 0);
    }
    return true;
}

bool profile_machine_once(json_t *known, const scenario *whole, const machine *host,
                          model_machine *modelled, GError **error) {
    *modelled = cpus_of(&whole->placement, host);
    model_costs *costs = &modelled->costs;
    bool confines = modelled->cpus == 1 && host->usable_cpus > 1 && !host->synthetic;
    return (whole->ideal_machine || profile_threads(known, costs, error)) &&
           profile_task(known, whole, costs, error) &&
           (!scenario_has_race(whole) || profile_race(known, whole, confines, costs, error));
}

bool profile_machine(const scenario *whole, const machine *host, model_machine *modelled,
                     GError **error) {
    json_auto_t *nothing = json_object();
    return profile_machine_once(nothing, whole, host, modelled, error);
}
