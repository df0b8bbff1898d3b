#include "bench/trial/lengths.h"

#include "bench/pools/pool.h"
#include "bench/support/bounds.h"
#include "bench/trial/profile.h"
#include "results/formats/quantity.h"

#include <math.h>
#include <stdio.h>

/* How many requests a class's percentile should have beyond it, and how far a run grows for that.
 * Real runs make up for having few by their repeats. */
enum { REAL_BEYOND = 3, SIMULATED_BEYOND = 50, MOST_SIMULATED_TASKS = 300000 };
static const double most_real_ns = 20e9;

/* A run with an incident is no longer for this, which would dilute what the incident does. */
static double length_for_targets(const scenario *whole, const workload_spec *spec,
                                 const workload_supply *supply) {
    if (!workload_is_timed(spec) || whole->load.incident.kind != INCIDENT_NONE)
        return 0;
    double requests = 0, beyond = whole->simulated ? SIMULATED_BEYOND : REAL_BEYOND;
    for (unsigned i = 0; i < whole->target_count; i++) {
        const scenario_target *target = &whole->targets[i];
        if (target->class_name && target_share(target, spec) > 0)
            requests =
                fmax(requests, target_requests_for(target, beyond) / target_share(target, spec));
    }
    if (requests == 0)
        return 0;
    workload_demand demand = workload_demand_of(spec, supply);
    double gap_ns = 1e9 / workload_requests_per_s(spec, &demand);
    double most_ns = whole->simulated ? MOST_SIMULATED_TASKS / demand.tasks * gap_ns : most_real_ns;
    return ceil(fmin(requests * gap_ns, most_ns) / 1e9) * 1e9;
}

bool lengths_serve_targets(const scenario *whole, double usable_cpus) {
    workload_supply supply = scenario_supply(whole, usable_cpus);
    return length_for_targets(whole, &whole->load, &supply) == (double)whole->load.duration_ns;
}

/* A pool that sizes itself must first find its size, and each step of that waits for tasks to end.
 * Empty tasks leave it nothing to find. */
static double warmup_for_sizing(const scenario *whole, const workload_spec *spec,
                                const workload_supply *supply) {
    enum { LEAST_SEARCH_NS = 1500000000, TASKS_TO_A_SEARCH = 5 };
    double task_ns = workload_demand_of(spec, supply).alone_ns;
    for (unsigned i = 0; i < whole->pool_count; i++)
        if (whole->pools[i].sizes_itself && (workload_is_timed(spec) || task_ns > 0))
            return fmax(LEAST_SEARCH_NS, ceil(TASKS_TO_A_SEARCH * task_ns / 1e9) * 1e9);
    return 0;
}

run_length lengths_for(const scenario *whole, double usable_cpus, run_length least) {
    workload_spec spec = scenario_workload(whole, 0);
    spec.incident = (incident_spec){0};
    workload_supply supply = scenario_supply(whole, usable_cpus);
    const pool_spec *pool = &whole->pools[0];
    if (pool_find(pool->kind)->unfair || (pool->queue == QUEUE_PRIORITY && spec.priorities > 1))
        least = run_length_out_of_order(&spec, &supply, pool->capacity, least);
    least.duration_ns = fmax(least.duration_ns, length_for_targets(whole, &spec, &supply));
    least.warmup_ns = fmax(least.warmup_ns, warmup_for_sizing(whole, &spec, &supply));
    return run_length_for(&spec, &supply, least);
}

/* A measured time always varies a little, but equal tasks end in waves, which a run must fit. */
static void add_measured_step(task_spec *task, step_kind kind, distribution time) {
    static const double least_sigma = 0.05;
    if (time.ns > 0)
        task_add_step(task, kind, time.shape < least_sigma ? (distribution){.ns = time.ns} : time);
}

static bool lengthen(scenario *whole, const model_costs *costs, double usable_cpus) {
    scenario known = *whole;
    add_measured_step(&known.load.task, STEP_COMPUTE, costs->extra_cpu);
    add_measured_step(&known.load.task, STEP_BLOCK, costs->extra_block);
    workload_spec *load = &whole->load;
    run_length was = {(double)load->warmup_ns, (double)load->duration_ns};
    run_length needed = lengths_for(&known, usable_cpus, was);
    if (whole->may_lengthen_warmup)
        load->warmup_ns = llround(CLAMP(needed.warmup_ns, was.warmup_ns, LIMIT_REAL_TIME_NS));
    if (whole->may_lengthen_duration)
        load->duration_ns = llround(CLAMP(needed.duration_ns, was.duration_ns, LIMIT_REAL_TIME_NS));
    return (double)(load->warmup_ns + load->duration_ns) > was.warmup_ns + was.duration_ns;
}

/* Whether the working set could make a difference, were every line of it far away. */
static bool memory_may_matter(const scenario *whole, double usable_cpus) {
    enum { USUAL_BYTES = 64 << 10, MOST_NS_PER_BYTE = 5 };
    const memory_spec *memory = &whole->load.task.memory;
    double bytes = memory->bytes_per_task ? (double)memory->bytes_per_task : USUAL_BYTES;
    scenario worst = *whole;
    return memory->kind != MEMORY_NONE &&
           lengthen(&worst, &(model_costs){.extra_cpu.ns = bytes * MOST_NS_PER_BYTE}, usable_cpus);
}

bool lengths_fit_measured(harness *shared, scenario *whole) {
    double cpus = shared->host->usable_cpus;
    if (!(whole->may_lengthen_warmup || whole->may_lengthen_duration) ||
        !(whole->load.task.plugin_path || memory_may_matter(whole, cpus)))
        return false;
    /* If the task fails, its costs stay 0, and the trial itself will tell of it. */
    model_costs costs = {0};
    profile_task(shared->calibration, whole, &costs, NULL);
    if (!lengthen(whole, &costs, cpus))
        return false;
    char *notice = g_strdup_printf("The task is slow, so trials warm up for %s and measure for %s.",
                                   quantity((double)whole->load.warmup_ns, "ns").text,
                                   quantity((double)whole->load.duration_ns, "ns").text);
    if (g_hash_table_add(shared->log_summaries, notice) && !shared->quiet)
        fprintf(stderr, "%s\n", notice);
    return true;
}

void lengths_note(const workload_spec *load, trial_record *record) {
    if (!record->in_force)
        record->in_force = json_object();
    json_object_set_new(record->in_force, "warmup_ns", json_integer(load->warmup_ns));
    json_object_set_new(record->in_force, "duration_ns", json_integer(load->duration_ns));
}
