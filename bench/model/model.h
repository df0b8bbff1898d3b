/* A discrete-event model of a pool under a workload. It is a pure function of its arguments: no
 * clock, no thread, and memory that follows the pool's size and not the number of tasks. */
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
    unsigned cpus;     /* at least 1 */
    double quota_cpus; /* 0: none */
    model_costs costs;
} model_machine;

/* Counts and times cover the tasks due after the warm-up. */
typedef struct {
    workload_outcome outcome;
    histogram latency, queue_wait, service; /* empty in a flood */
    unsigned largest_pool;
    uint64_t threads_started;
    uint64_t largest_queue;
    double throttled_ns;
} model_result;

/* That many threads on the machine, for workload_demand_of. */
workload_supply model_supply(const model_machine *host, double threads);

/* Plays a flood or a timed load. */
void model_run(const workload_spec *spec, const model_pool *pool, const model_machine *host,
               model_result *result);

#endif
