#include "bench/scenario/scenario.h"

#include "bench/scenario/calls.h"
#include "workloads/mix.h"

#include <math.h>

workload_spec scenario_workload(const scenario *self, unsigned repeat) {
    workload_spec spec = self->load;
    spec.seed = mix_nth(spec.seed, repeat);
    return spec;
}

double target_percentile(const scenario_target *target) {
    return time_statistics[target->metric - METRIC_LATENCY_MEAN].percentile;
}

double target_requests_for(const scenario_target *target, double beyond) {
    return beyond * 100 / (100 - CLAMP(target_percentile(target), 90, 99.9));
}

double target_share(const scenario_target *target, const workload_spec *spec) {
    if (!target->class_name || spec->class_count == 0)
        return 1;
    return workload_only_calls(spec, target->class_index)
               ? calls_tasks_of_class(spec, target->class_index)
               : spec->classes[target->class_index].share;
}

double pool_most_threads(const pool_spec *pool, const workload_spec *load) {
    double core = MAX(pool->core, 1), max = pool->max == POOL_NO_MAX ? INFINITY : (double)pool->max;
    bool fills = pool->capacity != WORKLOAD_UNBOUNDED;
    /* A client that calls, or that gives up and asks again, has more than one task unfinished. */
    bool multiplies = load->callers.timeout_ns > 0 || workload_has_calls(load);
    double most_tasks = multiplies ? INFINITY : workload_most_unfinished(load);
    double overflow = fills ? most_tasks - (double)pool->capacity : 0;
    double workers = pool->threads_first || pool->capacity == 0 ? max : CLAMP(overflow, core, max);
    bool callers_run = fills && pool->reject == REJECT_CALLER_RUNS;
    return workers + (callers_run ? workload_submitters(load) : 0);
}

void supply_set_threads(workload_supply *supply, const pool_spec *pools,
                        const workload_spec *load) {
    unsigned count = workload_pool_count(load);
    for (unsigned i = 0; i < count; i++)
        supply->pool_threads[i] = pool_most_threads(&pools[i], load);
    /* A called task that does not fit then takes no thread but the one that waits for it anyway. */
    for (unsigned i = 0; i < count && workload_has_calls(load); i++)
        if (pools[i].reject == REJECT_CALLER_RUNS && pools[i].capacity != WORKLOAD_UNBOUNDED)
            supply->pool_threads[i] = INFINITY;
}

bool pool_may_come_free(const pool_spec *pool, unsigned threads) {
    bool fills = pool->capacity != WORKLOAD_UNBOUNDED;
    return threads < (fills || pool->threads_first ? pool->max : pool->core) ||
           (fills && pool->capacity > 0 && pool->reject == REJECT_DISCARD_OLDEST);
}

workload_supply scenario_supply(const scenario *self, double usable_cpus) {
    workload_supply supply = {.cpus =
                                  self->placement.cpus > 0 ? self->placement.cpus : usable_cpus};
    supply_set_threads(&supply, self->pools, &self->load);
    return supply;
}

bool scenario_has_race(const scenario *self) {
    const pool_spec *pool = &self->pools[0];
    return self->load.load == LOAD_CLIENTS && distribution_is_zero(&self->load.think) &&
           pool->max != POOL_NO_MAX && pool->capacity < self->load.clients && !self->ideal_machine;
}
