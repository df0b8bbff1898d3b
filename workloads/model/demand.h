/* What a workload asks of each resource, by arithmetic alone. */
#ifndef WORKLOADS_MODEL_DEMAND_H
#define WORKLOADS_MODEL_DEMAND_H

#include "workloads/model/spec.h"

/* The first four are all that flat settings have: the first pool's threads, the CPUs, the lock and
 * the first resource. The other pools and resources follow. */
typedef enum {
    DEMAND_THREADS,
    DEMAND_CPU,
    DEMAND_LOCK,
    DEMAND_DOWNSTREAM,
    DEMAND_OTHER_RESOURCES,
    DEMAND_OTHER_POOLS = DEMAND_OTHER_RESOURCES + WORKLOAD_MAX_RESOURCES - 1,
} demand_resource;
enum { DEMAND_RESOURCES = DEMAND_OTHER_POOLS + WORKLOAD_MAX_POOLS - 1 };

static inline demand_resource demand_on_pool(unsigned pool) {
    return pool ? DEMAND_OTHER_POOLS + pool - 1 : DEMAND_THREADS;
}

static inline demand_resource demand_on_resource(unsigned resource) {
    return DEMAND_DOWNSTREAM + resource;
}

/* What runs the tasks. Zero means no limit in `threads` and `cpus`, and no cost in the rest. */
typedef struct {
    union {
        double threads; /* of the first pool */
        double pool_threads[WORKLOAD_MAX_POOLS];
    };
    double cpus;
    double slowdown;       /* 0.1: computing takes a tenth longer than asked */
    double extra_cpu_ns;   /* for each task, beyond its spec */
    double extra_block_ns; /* likewise */
    double sleep_cpu_ns;   /* to go to sleep and be woken */
} workload_supply;

/* For each resource, the mean time that a request holds units of it if nothing ever has to wait,
 * and how many units there are. It covers one attempt and the tasks that it calls, outside any
 * incident. With one pool and no calls, held_ns[DEMAND_THREADS] is thus the whole task. */
typedef struct {
    double held_ns[DEMAND_RESOURCES];
    double units[DEMAND_RESOURCES];
    double alone_ns; /* from its start to its answer */
    double tasks;    /* its own and those that it calls */
} workload_demand;

workload_demand workload_demand_of(const workload_spec *spec, const workload_supply *supply);

/* The tasks a second that the resource can carry; INFINITY if tasks do not use it. */
double workload_ceiling_per_s(const workload_demand *demand, demand_resource resource);

/* Of the resources from `first` on, the one with the lowest ceiling. */
demand_resource workload_bottleneck(const workload_demand *demand, demand_resource first);

/* The lowest ceiling of all. */
double workload_capacity_per_s(const workload_demand *demand);

/* The mean arrivals a second of a rate or a log; 0 for a load that waits for the pool. */
double workload_offered_per_s(const workload_spec *spec, const workload_demand *demand);

/* The same, but for clients about as many as they get through. */
double workload_requests_per_s(const workload_spec *spec, const workload_demand *demand);

/* Whether more work arrives than can be done, however long the queue. */
bool workload_exceeds(const workload_spec *spec, const workload_supply *supply);

/* How long the first attempt at request `number` takes if nothing has to wait. */
double task_alone_ns(const workload_spec *spec, const workload_supply *supply, uint64_t number);

/* Of the time that a request takes alone, leaving out the slowest share `rare` of each draw. */
double workload_variance(const workload_spec *spec, double rare);

/* A time that only a share of about `rare` of requests exceed when alone. It leaves out logged
 * costs. */
double workload_longest_ns(const workload_spec *spec, double rare);

#endif
