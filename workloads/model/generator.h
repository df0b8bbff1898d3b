/* The tasks of a workload, as a pure function of its spec: no clock, no thread, no allocation.
 * Task number n costs the same whatever the pool, the rate and the number of producers, so runs
 * that share a seed are compared on common random numbers. The spec must pass workload_check. */
#ifndef WORKLOADS_MODEL_GENERATOR_H
#define WORKLOADS_MODEL_GENERATOR_H

#include "workloads/model/spec.h"

typedef struct {
    int64_t cpu_ns;
    int64_t lock_ns;
    int64_t downstream_ns;
    int64_t block_ns;
} task_costs;

task_costs generate_costs(const workload_spec *spec, uint64_t number);

int generate_priority(const workload_spec *spec, uint64_t number);

/* How long a client thinks before task `number`, from the end of its last task or from time 0.
 * Client c submits the tasks c, c + clients, c + 2 * clients, and so on. */
int64_t generate_think_ns(const workload_spec *spec, uint64_t number);

typedef struct {
    uint64_t number; /* 0, 1, 2, ... */
    int64_t due_ns;  /* from the start of the warm-up; never decreases */
} arrival;

/* The arrivals of LOAD_RATE or LOAD_LOG. */
typedef struct {
    const workload_spec *spec;
    int64_t end_ns;
    uint64_t next_number;
    /* When that one is due. Worked out a call ahead, so that no caller waits for the logarithm. */
    double next_due_ns;
    double expected; /* how many arrivals the rate predicts by then */
} arrival_stream;

arrival_stream arrival_stream_of(const workload_spec *spec);

/* False once every arrival due before workload_end_ns has been given. */
bool arrival_stream_next(arrival_stream *stream, arrival *next);

#endif
