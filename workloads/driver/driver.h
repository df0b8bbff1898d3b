/* Plays a workload against a pool, on real threads, and checks the books. */
#ifndef WORKLOADS_DRIVER_DRIVER_H
#define WORKLOADS_DRIVER_DRIVER_H

#include "workloads/machine/placement.h"
#include "workloads/model/outcome.h"

typedef int (*workload_task_fn)(void *arg);
typedef void (*workload_leaf_fn)(uint64_t number);

/* The pool calls this in place of a task that it accepted and will not run. */
void workload_dispose(void *arg);

typedef struct {
    size_t pool_size;
    size_t queue_length;
    size_t active; /* workers inside a task */
} workload_pool_state;

/* A pool under test. */
typedef struct {
    void *handle;
    /* 0: accepted, so either run(arg) or workload_dispose(arg) is called once, on any thread and
     * perhaps before this returns. Anything else: refused. Called by producers and by tasks,
     * with the same `run` throughout a run. */
    int (*submit)(void *handle, workload_task_fn run, void *arg, int priority);
    /* For LOAD_BATCHES: submits tasks whose arguments are the numbers from `first` on, in one call,
     * and returns how many of them were accepted. */
    unsigned (*submit_batch)(void *handle, workload_task_fn run, uint64_t first, unsigned count);
    /* For LOAD_FORK_JOIN, from a task: forks the upper half of the numbers, does the lower half,
     * and joins; a single number is a leaf. Returns how many leaves the joins have counted. */
    uint64_t (*fork_join)(void *handle, workload_leaf_fn leaf, uint64_t first, unsigned count);
    /* Optional; feeds the timeline, and lets a lost task be reported instead of awaited. */
    workload_pool_state (*probe)(void *handle);
    /* Called once by every workload_run, after measuring: returns when no task runs or will. */
    void (*stop)(void *handle);
    size_t capacity;                      /* of the queue, or WORKLOAD_UNBOUNDED */
    const struct workload_hosted *hosted; /* optional: see hosted.h */
    bool unfair;                          /* a later task may overtake those that are waiting */
    /* Optional: whether new tasks could end a deadlock of this many workers, given `spec`. */
    bool (*may_come_free)(const void *spec, unsigned workers);
    const void *spec;
} workload_pool;

enum { NO_LATENCY = -1 };

/* A task that ran to its end. */
typedef struct {
    /* Of the request that it answered, or of the task itself if its class is only ever called. */
    int64_t latency_ns;
    int64_t queue_wait_ns; /* from when the attempt was due, or the call made */
    int64_t service_ns;
    int64_t late_ns; /* from due to submitted: the generator's part of the wait */
    uint8_t class_index;
    bool called;
} task_timing;

/* Timings arrive in batches, each on a lane below this number. No two calls overlap on one lane,
 * so a set of histograms per lane needs no lock. */
unsigned workload_lane_count(void);

/* Everything here is optional. */
typedef struct {
    void *context;
    /* Runs on measured threads, for measured tasks only. */
    void (*record)(void *context, unsigned lane, const task_timing *timings, size_t count);
    /* Places producers, clients and the working set. */
    placement *placement;
    /* From cpu_work_calibrate, so that trials do equal work; 0 calibrates now if need be. */
    double cpu_steps_per_ns;
    /* The most threads that can run tasks, and the CPUs. With one, waiting for a burst does not
     * spin; with 0, the affinity mask decides that. */
    workload_supply supply;
    /* Called about once a second during the drain, for as long as tasks are finishing. */
    void (*progress)(void);
    /* Gets the longest that each pool's queue was seen to be. */
    size_t *longest_queues;
} workload_options;

/* There are workload_pool_count pools. Blocks until every task is accounted for, even after a
 * deadlock. One run at a time in a process. Fails with a
 * WORKLOAD_ERROR, or as placement_alloc does, and then the outcome means nothing. */
bool workload_run(const workload_spec *spec, const workload_pool *pools,
                  const workload_options *options, workload_outcome *outcome, GError **error);

#endif
