/* The tasks of a workload, as a pure function of its spec: no clock, no thread, no allocation.
 * Task number n costs the same whatever the pool, the rate and the number of producers, so runs
 * that share a seed are compared on common random numbers. The spec must pass workload_check. */
#ifndef WORKLOADS_MODEL_GENERATOR_H
#define WORKLOADS_MODEL_GENERATOR_H

#include "workloads/model/spec.h"

typedef struct {
    int64_t step_ns[TASK_MAX_STEPS];
} task_costs;

/* A task's id decides its costs. That of a request's first attempt is the request's number. */
enum { TASK_ID_NUMBER_BITS = 56 };
#define TASK_ID_CALLED (UINT64_C(1) << 63)

static inline uint64_t task_id_of_attempt(uint64_t number, unsigned retry) {
    return number | (uint64_t)retry << TASK_ID_NUMBER_BITS;
}

/* The `nth` of the tasks that a step calls. */
static inline uint64_t task_id_of_call(uint64_t caller_id, unsigned step, unsigned nth) {
    return mix_nth(mix_nth(caller_id, step), nth) | TASK_ID_CALLED;
}

/* The number of an attempt's request. */
static inline uint64_t task_id_number(uint64_t id) {
    return id & ((UINT64_C(1) << TASK_ID_NUMBER_BITS) - 1);
}

/* For qsort and bsearch. */
static inline int task_id_compare(const void *one, const void *other) {
    uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

/* The class of a request, from its number or the id of any of its attempts. */
unsigned generate_class(const workload_spec *spec, uint64_t id);

/* Fills in as many as the class has steps. */
void generate_class_costs(const workload_spec *spec, unsigned class_index, uint64_t id,
                          task_costs *costs);

/* The same for an attempt, whose class follows from its id. */
void generate_costs(const workload_spec *spec, uint64_t id, task_costs *costs);

/* The processor overlaps the logarithms of draws that are made together. */
enum { DRAWS_PER_BATCH = 16 };

typedef struct {
    int64_t ns[DRAWS_PER_BATCH];
} draw_batch;

/* The times of a step that is not logged, for the tasks first_id, first_id + stride, and so on. */
void generate_batch(const workload_spec *spec, const task_step *step, uint64_t first_id,
                    uint64_t stride, draw_batch *batch);

/* The pause before the attempt with this id. */
int64_t generate_retry_wait_ns(const workload_spec *spec, uint64_t id);

/* Whether the spec's log gives this step's times. */
static inline bool step_is_logged(const workload_spec *spec, const task_step *step) {
    return spec->load == LOAD_LOG && spec->log && step->nth == 0 &&
           (step->kind == STEP_COMPUTE ? spec->log->has_cpu
                                       : step->kind == STEP_BLOCK && spec->log->has_block);
}

/* A request keeps its priority through its attempts. A called task draws its own. */
int generate_priority(const workload_spec *spec, uint64_t id);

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
    double due_ns[DRAWS_PER_BATCH]; /* by number */
    double expected;                /* how many arrivals the rate predicts by the last of them */
} arrival_stream;

arrival_stream arrival_stream_of(const workload_spec *spec);

/* The parts of arrival_stream_next that are not worth inlining. */
bool arrival_stream_next_logged(arrival_stream *stream, arrival *next);
void arrival_stream_draw(arrival_stream *stream);

/* False once every arrival due before workload_end_ns has been given. */
static inline bool arrival_stream_next(arrival_stream *stream, arrival *next) {
    if (stream->spec->load == LOAD_LOG)
        return arrival_stream_next_logged(stream, next);
    double due_ns = stream->due_ns[stream->next_number % DRAWS_PER_BATCH];
    if (!(due_ns < (double)stream->end_ns))
        return false;
    *next = (arrival){stream->next_number++, (int64_t)due_ns};
    if (stream->next_number % DRAWS_PER_BATCH == 0)
        arrival_stream_draw(stream);
    return true;
}

#endif
