#include "workloads/model/demand.h"

#include "workloads/model/generator.h"

#include <math.h>

static double mean_ns(const workload_spec *spec, const task_step *step) {
    if (!step_is_logged(spec, step))
        return distribution_mean_ns(&step->time);
    return step->kind == STEP_COMPUTE ? spec->log->mean_cpu_ns : spec->log->mean_block_ns;
}

static double or_unlimited(double units) {
    return units > 0 ? units : INFINITY;
}

workload_demand workload_demand_of(const workload_spec *spec, const workload_supply *supply) {
    double by_kind_ns[STEP_KINDS] = {0};
    int sleeps = 0;
    for (unsigned i = 0; i < spec->task.step_count; i++) {
        step_kind kind = spec->task.steps[i].kind;
        double ns = mean_ns(spec, &spec->task.steps[i]);
        by_kind_ns[kind] += step_computes(kind) ? ns * (1 + supply->slowdown) : ns;
        sleeps += !step_computes(kind) && ns > 0;
    }
    sleeps += by_kind_ns[STEP_BLOCK] == 0 && supply->extra_block_ns > 0;
    double cpu_ns = by_kind_ns[STEP_COMPUTE] + by_kind_ns[STEP_LOCK] + supply->extra_cpu_ns;
    double block_ns = by_kind_ns[STEP_BLOCK] + supply->extra_block_ns;
    return (workload_demand){
        .held_ns = {[DEMAND_THREADS] = cpu_ns + by_kind_ns[STEP_HOLD] + block_ns,
                    [DEMAND_CPU] = cpu_ns + sleeps * supply->sleep_cpu_ns,
                    [DEMAND_LOCK] = by_kind_ns[STEP_LOCK],
                    [DEMAND_DOWNSTREAM] = by_kind_ns[STEP_HOLD]},
        .units = {[DEMAND_THREADS] = or_unlimited(supply->threads),
                  [DEMAND_CPU] = or_unlimited(supply->cpus),
                  [DEMAND_LOCK] = 1,
                  [DEMAND_DOWNSTREAM] = or_unlimited(spec->task.downstream_slots)},
    };
}

double workload_ceiling_per_s(const workload_demand *demand, demand_resource resource) {
    double held_ns = demand->held_ns[resource];
    return held_ns > 0 ? demand->units[resource] * 1e9 / held_ns : INFINITY;
}

demand_resource workload_bottleneck(const workload_demand *demand, demand_resource first) {
    demand_resource scarcest = first;
    for (int other = (int)first + 1; other < DEMAND_RESOURCES; other++)
        if (workload_ceiling_per_s(demand, other) < workload_ceiling_per_s(demand, scarcest))
            scarcest = other;
    return scarcest;
}

double workload_capacity_per_s(const workload_demand *demand) {
    return workload_ceiling_per_s(demand, workload_bottleneck(demand, DEMAND_THREADS));
}

double workload_offered_per_s(const workload_spec *spec, const workload_demand *demand) {
    const arrival_spec *arrivals = &spec->arrival;
    /* A log lasts until its last request would end, or a short one would have any rate at all. */
    if (spec->load == LOAD_LOG)
        return (double)spec->log->count * 1e9 /
               fmax((double)spec->log->span_ns + demand->held_ns[DEMAND_THREADS], 1);
    if (spec->load != LOAD_RATE)
        return 0;
    return arrivals->kind == ARRIVAL_RAMP ? (arrivals->rate_per_s + arrivals->final_rate_per_s) / 2
                                          : arrivals->rate_per_s;
}

bool workload_exceeds(const workload_spec *spec, const workload_supply *supply) {
    static const double rounding = 1e-12;
    workload_demand demand = workload_demand_of(spec, supply);
    double busy = workload_offered_per_s(spec, &demand) / workload_capacity_per_s(&demand);
    /* With no time to spare, a queue of random arrivals still grows without bound. */
    bool random = spec->load == LOAD_RATE && spec->arrival.kind != ARRIVAL_EVEN;
    return busy > (random ? 1 - rounding : 1 + rounding);
}

double task_alone_ns(const workload_spec *spec, const workload_supply *supply, uint64_t number) {
    task_costs costs;
    generate_costs(spec, number, &costs);
    double sum = supply->extra_cpu_ns + supply->extra_block_ns;
    for (unsigned i = 0; i < spec->task.step_count; i++)
        sum += (double)costs.step_ns[i] *
               (step_computes(spec->task.steps[i].kind) ? 1 + supply->slowdown : 1);
    return sum;
}

double task_variance(const task_spec *task, double rare) {
    double sum = 0;
    for (unsigned i = 0; i < task->step_count; i++)
        sum += distribution_variance(&task->steps[i].time, rare);
    return sum;
}

double task_longest_ns(const task_spec *task, double rare) {
    double sum = 0;
    for (unsigned i = 0; i < task->step_count; i++)
        sum += (double)distribution_quantile_ns(&task->steps[i].time, 1 - rare);
    return sum;
}
