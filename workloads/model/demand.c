#include "workloads/model/demand.h"

#include "workloads/model/fan_out.h"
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

/* What one task of each class asks for, with all that it calls; worked out when first wanted. */
typedef struct {
    const workload_spec *spec;
    const workload_supply *supply;
    double units[DEMAND_RESOURCES];
    uint32_t known;
    workload_demand of[WORKLOAD_MAX_CLASSES];
    fan_out_memo spreads;
} class_demands;

static const workload_demand *class_demand(class_demands *all, unsigned class_index);

/* Returns how long the caller waits: for the slowest task, and at least until what they share has
 * served them all. */
static double add_call(class_demands *all, const task_step *call, workload_demand *sum) {
    const workload_demand *each = class_demand(all, call->callee);
    double wait_ns =
        each->alone_ns + fan_out_delay_ns(&all->spreads, all->spec, call->callee, call->count);
    for (int i = 0; i < DEMAND_RESOURCES; i++) {
        sum->held_ns[i] += call->count * each->held_ns[i];
        wait_ns = fmax(wait_ns, call->count * each->held_ns[i] / all->units[i]);
    }
    sum->tasks += call->count * each->tasks;
    return wait_ns;
}

static const workload_demand *class_demand(class_demands *all, unsigned class_index) {
    workload_demand *sum = &all->of[class_index];
    if (all->known & 1U << class_index)
        return sum;
    all->known |= 1U << class_index;
    *sum = (workload_demand){.tasks = 1};
    const workload_supply *supply = all->supply;
    const task_spec *task = workload_task(all->spec, class_index);
    double by_kind_ns[STEP_KINDS] = {0};
    int sleeps = 0;
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++) {
        double ns = step->kind == STEP_CALL ? add_call(all, step, sum) : mean_ns(all->spec, step);
        by_kind_ns[step->kind] += step_computes(step->kind) ? ns * (1 + supply->slowdown) : ns;
        sleeps += !step_computes(step->kind) && ns > 0;
        if (step->kind == STEP_HOLD)
            sum->held_ns[demand_on_resource(step->resource)] += ns;
    }
    sleeps += by_kind_ns[STEP_BLOCK] == 0 && supply->extra_block_ns > 0;
    double cpu_ns = by_kind_ns[STEP_COMPUTE] + by_kind_ns[STEP_LOCK] + supply->extra_cpu_ns;
    double block_ns = by_kind_ns[STEP_BLOCK] + supply->extra_block_ns;
    sum->alone_ns = cpu_ns + by_kind_ns[STEP_HOLD] + block_ns + by_kind_ns[STEP_CALL];
    sum->held_ns[demand_on_pool(workload_pool_of(all->spec, class_index))] += sum->alone_ns;
    sum->held_ns[DEMAND_CPU] += cpu_ns + sleeps * supply->sleep_cpu_ns;
    sum->held_ns[DEMAND_LOCK] += by_kind_ns[STEP_LOCK];
    return sum;
}

static void class_demands_init(class_demands *all, const workload_spec *spec,
                               const workload_supply *supply) {
    all->spec = spec;
    all->supply = supply;
    all->known = all->spreads.known = 0;
    all->units[DEMAND_CPU] = or_unlimited(supply->cpus);
    all->units[DEMAND_LOCK] = 1;
    for (unsigned i = 0; i < WORKLOAD_MAX_POOLS; i++)
        all->units[demand_on_pool(i)] = or_unlimited(supply->pool_threads[i]);
    for (unsigned i = 0; i < WORKLOAD_MAX_RESOURCES; i++)
        all->units[demand_on_resource(i)] =
            or_unlimited(i < workload_resource_count(spec) ? workload_resource_units(spec, i) : 0);
}

workload_demand workload_demand_of(const workload_spec *spec, const workload_supply *supply) {
    class_demands all;
    class_demands_init(&all, spec, supply);
    workload_demand mean = {0};
    memcpy(mean.units, all.units, sizeof mean.units);
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        const workload_demand *one = class_demand(&all, i);
        for (int resource = 0; resource < DEMAND_RESOURCES; resource++)
            mean.held_ns[resource] += workload_share_of(spec, i) * one->held_ns[resource];
        mean.alone_ns += workload_share_of(spec, i) * one->alone_ns;
        mean.tasks += workload_share_of(spec, i) * one->tasks;
    }
    return mean;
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
               fmax((double)spec->log->span_ns + demand->alone_ns, 1);
    if (spec->load != LOAD_RATE)
        return 0;
    return arrivals->kind == ARRIVAL_RAMP ? (arrivals->rate_per_s + arrivals->final_rate_per_s) / 2
                                          : arrivals->rate_per_s;
}

double workload_requests_per_s(const workload_spec *spec, const workload_demand *demand) {
    if (spec->load != LOAD_CLIENTS)
        return workload_offered_per_s(spec, demand);
    double cycle_ns = fmax(demand->alone_ns + distribution_mean_ns(&spec->think), 1);
    return fmin(spec->clients * 1e9 / cycle_ns, workload_capacity_per_s(demand));
}

bool workload_exceeds(const workload_spec *spec, const workload_supply *supply) {
    static const double rounding = 1e-12;
    workload_demand demand = workload_demand_of(spec, supply);
    double busy = workload_offered_per_s(spec, &demand) / workload_capacity_per_s(&demand);
    /* With no time to spare, a queue of random arrivals still grows without bound. */
    bool random = spec->load == LOAD_RATE && spec->arrival.kind != ARRIVAL_EVEN;
    return busy > (random ? 1 - rounding : 1 + rounding);
}

static double drawn_alone_ns(const workload_spec *spec, const workload_supply *supply,
                             unsigned class_index, uint64_t id) {
    const task_spec *task = workload_task(spec, class_index);
    task_costs costs;
    generate_class_costs(spec, class_index, id, &costs);
    double sum = supply->extra_cpu_ns + supply->extra_block_ns;
    for (unsigned i = 0; i < task->step_count; i++) {
        const task_step *step = &task->steps[i];
        double ns =
            (double)costs.step_ns[i] * (step_computes(step->kind) ? 1 + supply->slowdown : 1);
        for (unsigned nth = 0; step->kind == STEP_CALL && nth < step->count; nth++)
            ns = fmax(ns, drawn_alone_ns(spec, supply, step->callee, task_id_of_call(id, i, nth)));
        sum += ns;
    }
    return sum;
}

double task_alone_ns(const workload_spec *spec, const workload_supply *supply, uint64_t number) {
    return drawn_alone_ns(spec, supply, generate_class(spec, number), number);
}

/* Adds up a figure of each step's time, in which a call counts as one of its tasks. */
static double sum_over_steps(const workload_spec *spec, unsigned class_index,
                             double (*figure)(const distribution *time, double rare), double rare) {
    const task_spec *task = workload_task(spec, class_index);
    double sum = 0;
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
        sum += step->kind == STEP_CALL ? sum_over_steps(spec, step->callee, figure, rare)
                                       : figure(&step->time, rare);
    return sum;
}

double workload_variance(const workload_spec *spec, double rare) {
    static const workload_supply unlimited = {0};
    class_demands all;
    class_demands_init(&all, spec, &unlimited);
    double within = 0, between = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        if (workload_share_of(spec, i) > 0)
            within +=
                workload_share_of(spec, i) * sum_over_steps(spec, i, distribution_variance, rare);
        for (unsigned j = 0; j < i; j++)
            between += workload_share_of(spec, i) * workload_share_of(spec, j) *
                       pow(class_demand(&all, i)->alone_ns - class_demand(&all, j)->alone_ns, 2);
    }
    return within + between;
}

static double rare_time_ns(const distribution *time, double rare) {
    return (double)distribution_quantile_ns(time, 1 - rare);
}

double workload_longest_ns(const workload_spec *spec, double rare) {
    double longest_ns = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++)
        if (workload_share_of(spec, i) > 0)
            longest_ns = fmax(longest_ns, sum_over_steps(spec, i, rare_time_ns, rare));
    return longest_ns;
}
