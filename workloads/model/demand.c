#include "workloads/model/demand.h"

#include "workloads/model/generator.h"

#include <math.h>

static void mean_costs(const workload_spec *spec, double *cpu_ns, double *block_ns) {
    const request_log *log = spec->load == LOAD_LOG ? spec->log : NULL;
    *cpu_ns = log && log->has_cpu ? log->mean_cpu_ns : distribution_mean_ns(&spec->task.cpu);
    *block_ns =
        log && log->has_block ? log->mean_block_ns : distribution_mean_ns(&spec->task.block);
}

static double or_unlimited(double units) {
    return units > 0 ? units : INFINITY;
}

workload_demand workload_demand_of(const workload_spec *spec, const workload_supply *supply) {
    double cpu_ns, block_ns;
    mean_costs(spec, &cpu_ns, &block_ns);
    double lock_ns = distribution_mean_ns(&spec->task.lock) * (1 + supply->slowdown);
    double downstream_ns = distribution_mean_ns(&spec->task.downstream);
    cpu_ns = cpu_ns * (1 + supply->slowdown) + lock_ns + supply->extra_cpu_ns;
    block_ns += supply->extra_block_ns;
    int sleeps = (block_ns > 0) + (downstream_ns > 0);
    return (workload_demand){
        .held_ns = {[DEMAND_THREADS] = cpu_ns + downstream_ns + block_ns,
                    [DEMAND_CPU] = cpu_ns + sleeps * supply->sleep_cpu_ns,
                    [DEMAND_LOCK] = lock_ns,
                    [DEMAND_DOWNSTREAM] = downstream_ns},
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
    task_costs costs = generate_costs(spec, number);
    return (double)(costs.cpu_ns + costs.lock_ns) * (1 + supply->slowdown) +
           (double)(costs.downstream_ns + costs.block_ns) + supply->extra_cpu_ns +
           supply->extra_block_ns;
}

double task_variance(const task_spec *task, double rare) {
    return distribution_variance(&task->cpu, rare) + distribution_variance(&task->lock, rare) +
           distribution_variance(&task->downstream, rare) +
           distribution_variance(&task->block, rare);
}

double task_longest_ns(const task_spec *task, double rare) {
    const distribution *parts[] = {&task->cpu, &task->lock, &task->downstream, &task->block};
    double sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        sum += (double)distribution_quantile_ns(parts[i], 1 - rare);
    return sum;
}
