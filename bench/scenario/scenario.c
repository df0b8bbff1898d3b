#include "bench/scenario/scenario.h"

#include "workloads/mix.h"

#include <math.h>

workload_spec scenario_workload(const scenario *self, unsigned repeat) {
    workload_spec spec = self->load;
    spec.task = self->classes[0].task;
    spec.seed = mix_nth(spec.seed, repeat);
    return spec;
}

double pool_most_threads(const pool_spec *pool, const workload_spec *load) {
    double core = MAX(pool->core, 1), max = pool->max == POOL_NO_MAX ? INFINITY : (double)pool->max;
    bool fills = pool->capacity != WORKLOAD_UNBOUNDED;
    double overflow = fills ? workload_most_unfinished(load) - (double)pool->capacity : 0;
    double workers = pool->threads_first || pool->capacity == 0 ? max : CLAMP(overflow, core, max);
    bool callers_run = fills && pool->reject == REJECT_CALLER_RUNS;
    return workers + (callers_run ? workload_submitters(load) : 0);
}

workload_supply scenario_supply(const scenario *self, double usable_cpus) {
    return (workload_supply){
        .threads = pool_most_threads(&self->pools[self->classes[0].pool], &self->load),
        .cpus = self->placement.cpus > 0 ? self->placement.cpus : usable_cpus,
    };
}

bool scenario_has_race(const scenario *self) {
    const pool_spec *pool = &self->pools[0];
    return self->load.load == LOAD_CLIENTS && distribution_is_zero(&self->load.think) &&
           pool->max != POOL_NO_MAX && pool->capacity < self->load.clients && !self->ideal_machine;
}
