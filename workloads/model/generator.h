/* The tasks of a workload, as a pure function of its spec: no clock, no thread, no allocation.
 * Task number n costs the same whatever the pool, the rate and the number of producers, so runs
 * that share a seed are compared on common random numbers. The spec must pass workload_check. */
#ifndef WORKLOADS_MODEL_GENERATOR_H
#define WORKLOADS_MODEL_GENERATOR_H

#include "workloads/model/spec.h"

typedef struct {
    int64_t step_ns[TASK_MAX_STEPS];
} task_costs;

/* Fills in as many as the task has steps. */
void generate_costs(const workload_spec *spec, uint64_t number, task_costs *costs);

/* Whether the spec's log gives this step's times. */
static inline bool step_is_logged(const workload_spec *spec, const task_step *step) {
    return spec->load == LOAD_LOG && spec->log && step->nth == 0 &&
           (step->kind == STEP_COMPUTE ? spec->log->has_cpu
                                       : step->kind == STEP_BLOCK && spec->log->has_block);
}

int generate_priority(const workload_spec *spec, uint64_t number);

/* How long a client thinks before task `number`, from the end of its last task or from time 0. */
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
