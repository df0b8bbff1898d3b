#include "bench/verdict/bottleneck.h"

#include "bench/verdict/verdict.h"

#include <math.h>

/* A wait of less than this share of a request's own time explains nothing. */
static const double least_wait_share = 0.001;
/* No queue of a sensible length makes up for threads that are busier than this. */
static const double busiest_for_a_queue = 0.9;

/* A pool's threads, a resource, the CPUs or the lock. */
typedef struct {
    bottleneck as_found;
    double wait_ns;
} station;

const char *bottleneck_kind_name(bottleneck_kind kind) {
    static const char *const names[] = {"task", "threads", "queue", "resource", "cpu", "lock"};
    return names[kind];
}

static bottleneck named(bottleneck found) {
    found.name = found.name ? found.name : bottleneck_kind_name(found.kind);
    return found;
}

static double load_on(const station *one) {
    return one->as_found.needed / one->as_found.units;
}

/* The time to wake a thread, or to start one, is no sign of too few. */
static double wait_for_threads_ns(const model_pool *pool, unsigned index, const model_costs *costs,
                                  const model_result *result) {
    bool grows_at_once = (pool->threads_first && !pool->sizes_itself) || pool->capacity == 0;
    if (grows_at_once && result->pools[index].largest_pool < pool->max)
        return 0;
    double tasks = (double)result->outcome.pools[index].tasks.offered /
                   (double)MAX(result->outcome.callers.requests, 1);
    return result->pools[index].usage.wait_ns - tasks * (costs->wake_ns + costs->switch_cpu_ns);
}

/* Returns the time that a request takes alone. */
static double survey(const workload_spec *spec, const model_pool *pools, const model_machine *host,
                     const model_result *result, station all[DEMAND_RESOURCES]) {
    workload_supply supply = model_supply(host, 0);
    workload_demand demand = workload_demand_of(spec, &supply);
    const workload_outcome *outcome = &result->outcome;
    double per_s = workload_is_open_loop(spec) ? workload_offered_per_s(spec, &demand)
                                               : outcome->throughput_per_s;
    all[DEMAND_CPU] = (station){{BOTTLENECK_CPU, .units = supply.cpus}, result->cpus.wait_ns};
    all[DEMAND_LOCK] = (station){{BOTTLENECK_LOCK, .units = 1}, result->lock.wait_ns};
    for (unsigned i = 0; i < workload_resource_count(spec); i++)
        all[demand_on_resource(i)] =
            (station){{BOTTLENECK_RESOURCE, i, workload_resource_name(spec, i),
                       workload_resource_units(spec, i), 0},
                      result->resources[i].wait_ns};
    for (unsigned i = 0; i < workload_pool_count(spec); i++) {
        /* A pool may never grow to its max. */
        const model_pool_result *pool = &result->pools[i];

        all[demand_on_pool(i)] =
            (station){{BOTTLENECK_THREADS, i, pools[i].name, MAX(pool->largest_pool, 1), 0},
                      wait_for_threads_ns(&pools[i], i, &host->costs, result)};
    }
    for (int i = 0; i < DEMAND_RESOURCES; i++)
        all[i].as_found.needed = per_s * demand.held_ns[i] / 1e9;
    return demand.alone_ns;
}

/* A bit for each demand_resource that a task of the class can wait for while it has its thread. */
static unsigned awaited_by(const workload_spec *spec, unsigned class_index, unsigned *known) {
    if (known[class_index])
        return known[class_index];
    unsigned awaited = 1U << DEMAND_CPU;
    const task_spec *task = workload_task(spec, class_index);
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
        if (step->kind == STEP_LOCK)
            awaited |= 1U << DEMAND_LOCK;
        else if (step->kind == STEP_HOLD)
            awaited |= 1U << demand_on_resource(step->resource);
        else if (step->kind == STEP_CALL)
            awaited |= 1U << demand_on_pool(workload_pool_of(spec, step->callee)) |
                       awaited_by(spec, step->callee, known);
    return known[class_index] = awaited;
}

/* The pool's threads, or the most loaded of what they wait for, if that is no less loaded. */
static const station *behind(const workload_spec *spec, const station *all, unsigned pool,
                             double least_wait_ns) {
    unsigned known[WORKLOAD_MAX_CLASSES] = {0}, awaited = 0;
    for (unsigned i = 0; i < MAX(spec->class_count, 1); i++)
        if (workload_pool_of(spec, i) == pool)
            awaited |= awaited_by(spec, i, known);
    const station *scarcest = &all[demand_on_pool(pool)];
    for (int i = 0; i < DEMAND_RESOURCES; i++) {
        bool matters = all[i].wait_ns > least_wait_ns || load_on(&all[i]) >= 1;
        if (awaited & 1U << i && matters && load_on(&all[i]) >= load_on(scarcest))
            scarcest = &all[i];
    }
    return scarcest;
}

/* The pool that refuses or drops the most, or -1 if that is too little to matter. */
static int losing_pool(const workload_spec *spec, const workload_outcome *outcome) {
    int worst = -1;
    double most = VERDICT_MOST_FAILED / 2 * (double)outcome->offered;
    for (unsigned i = 0; i < workload_pool_count(spec); i++) {
        const task_counts *tasks = &outcome->pools[i].tasks;
        if ((double)(tasks->rejected + tasks->dropped) > most) {
            most = (double)(tasks->rejected + tasks->dropped);
            worst = (int)i;
        }
    }
    return worst;
}

bottleneck bottleneck_of(const workload_spec *spec, const model_pool *pools,
                         const model_machine *host, const model_result *result) {
    station all[DEMAND_RESOURCES] = {0};
    double least_wait_ns = least_wait_share * survey(spec, pools, host, result, all);
    const workload_outcome *outcome = &result->outcome;
    if (outcome->deadlock.length > 0)
        return named(all[demand_on_pool(outcome->deadlock.pools[0])].as_found);

    int losing = losing_pool(spec, outcome);
    const station *place = losing < 0 ? all : &all[demand_on_pool(losing)];
    for (const station *one = all; losing < 0 && one < all + DEMAND_RESOURCES; one++)
        place = one->wait_ns > place->wait_ns ? one : place;
    if (losing < 0 && place->wait_ns <= least_wait_ns && !outcome->overloaded)
        return named((bottleneck){BOTTLENECK_TASK, .units = NAN, .needed = NAN});
    if (place->as_found.kind != BOTTLENECK_THREADS)
        return named(place->as_found);

    unsigned pool = place->as_found.index;
    const station *scarcest = behind(spec, all, pool, least_wait_ns);
    bool fills = result->pools[pool].largest_queue >= pools[pool].capacity;
    if (losing >= 0 && scarcest == place && fills && load_on(place) < busiest_for_a_queue &&
        outcome->callers.timed_out == 0 && pools[pool].capacity > 0)
        return named((bottleneck){BOTTLENECK_QUEUE, pool, pools[pool].name,
                                  (double)pools[pool].capacity, NAN});
    return named(scarcest->as_found);
}

char *bottleneck_describe(const bottleneck *found) {
    const char *plural = found->units == 1 ? "" : "s";
    bool has_name = found->name != bottleneck_kind_name(found->kind);
    const char *owner = has_name ? found->name : "the pool";
    switch (found->kind) {
    case BOTTLENECK_THREADS:
        return g_strdup_printf("the %.0f thread%s of %s", found->units, plural, owner);
    case BOTTLENECK_QUEUE:
        return g_strdup_printf("the %.0f place%s in the queue of %s", found->units, plural, owner);
    case BOTTLENECK_RESOURCE:
        return g_strdup_printf("the %.0f unit%s of %s", found->units, plural, owner);
    case BOTTLENECK_CPU:
        return g_strdup_printf("the %g CPU%s", found->units, plural);
    case BOTTLENECK_LOCK:
        return g_strdup("the lock");
    default:
        return g_strdup("the time that the tasks themselves take");
    }
}
