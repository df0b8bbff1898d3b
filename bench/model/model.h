/* A discrete-event model of pools under a workload. It is a pure function of its arguments: no
 * clock, no thread, and memory that follows the pools' sizes and not the number of tasks. */
#ifndef BENCH_MODEL_MODEL_H
#define BENCH_MODEL_MODEL_H

#include "bench/scenario/scenario.h"
#include "results/histogram.h"
#include "workloads/model/outcome.h"

/* About how long the model takes to play one task, for forecasts. */
enum { MODEL_TASK_NS = 250 };

/* One whose max is a number, and not POOL_NO_MAX. */
typedef pool_spec model_pool;

/* What the machine adds to the work that a task asks for. All zeroes is the ideal machine of
 * queueing theory. */
typedef struct {
    double start_ns;      /* from asking for a thread until it runs */
    double wake_ns;       /* from waking a thread until it runs */
    double oversleep_ns;  /* by which a timed sleep ends late */
    double start_cpu_ns;  /* to make a thread */
    double switch_cpu_ns; /* to go to sleep and be woken */
    double dispatch_ns;   /* to pass one task through the queue */
    double slowdown;      /* 0.1: computing takes a tenth longer than asked */
    /* The chance that a client who does not think is back before the worker that answered it. */
    double overtaken_share;
    /* The parts of a task that are known only from a profile. */
    distribution extra_cpu, extra_block;
} model_costs;

typedef struct {
    unsigned cpus;       /* at least 1 */
    double quota_cpus;   /* 0: none */
    double memory_bytes; /* for queued tasks and waiting callers; 0: 2 GiB */
    model_costs costs;
    /* Optional, and asked every millisecond or so. False stops the run, whose result is void. */
    bool (*may_go_on)(void *context);
    void *context;
} model_machine;

/* How hard a pool's threads, a resource, the lock or the CPUs were worked. */
typedef struct {
    double busy;        /* the mean number of its units in use; a thread in a call is in use */
    double utilisation; /* that, over the most units that it can have */
    double wait_ns;     /* for it, by all of a request's tasks and attempts; the mean */
} model_usage;

typedef struct {
    unsigned largest_pool;
    uint64_t threads_started;
    uint64_t largest_queue;
    model_usage usage;
} model_pool_result;

typedef struct {
    histogram latency, queue_wait, service;
} model_times;

/* Counts and times cover the requests due after the warm-up. Too large for a stack. */
typedef struct {
    workload_outcome outcome;
    bool out_of_memory; /* the run was stopped there, and counts as overloaded */
    histogram latency, queue_wait, service; /* of the arrivals; empty in a flood */
    /* Sums over the pools. */
    unsigned largest_pool;
    uint64_t threads_started;
    uint64_t largest_queue;
    double throttled_ns;

    model_pool_result pools[WORKLOAD_MAX_POOLS];
    model_usage resources[WORKLOAD_MAX_RESOURCES], lock, cpus;
    /* Only those of classes that have a name are set. */
    model_times classes[WORKLOAD_MAX_CLASSES];
} model_result;

/* That many threads on the machine, for workload_demand_of. */
workload_supply model_supply(const model_machine *host, double threads);

/* Plays a flood or a timed load on workload_pool_count(spec) pools. */
void model_run(const workload_spec *spec, const model_pool *pools, const model_machine *host,
               model_result *result);

#endif
