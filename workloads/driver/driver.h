/* Plays a workload against a pool, on real threads, and checks the books. */
#ifndef WORKLOADS_DRIVER_DRIVER_H
#define WORKLOADS_DRIVER_DRIVER_H

#include "workloads/machine/placement.h"
#include "workloads/model/demand.h"
#include "workloads/model/timeline.h"

typedef int (*workload_task_fn)(void *arg);

/* The pool calls this in place of a task that it accepted and will not run. */
void workload_dispose(void *arg);

#define WORKLOAD_UNBOUNDED SIZE_MAX

typedef struct {
    size_t pool_size;
    size_t queue_length;
    size_t active; /* workers inside a task */
} workload_pool_state;

/* The pool under test. */
typedef struct {
    void *handle;
    /* 0: accepted, so either run(arg) or workload_dispose(arg) is called once, on any thread and
     * perhaps before this returns. Anything else: refused. Called by producers and by tasks,
     * with the same `run` throughout a run. */
    int (*submit)(void *handle, workload_task_fn run, void *arg, int priority);
    /* Optional; feeds the timeline, and lets a lost task be reported instead of awaited. */
    workload_pool_state (*probe)(void *handle);
    /* Called once by every workload_run, after measuring: returns when no task runs or will. */
    void (*stop)(void *handle);
    size_t capacity;                      /* of the queue, or WORKLOAD_UNBOUNDED */
    const struct workload_hosted *hosted; /* optional: see hosted.h */
} workload_pool;

/* One completed task of a timed load. */
typedef struct {
    int64_t latency_ns;    /* from due to finished */
    int64_t queue_wait_ns; /* from due to started; the rest of the latency is service */
    int64_t late_ns;       /* from due to submitted: the generator's part of the wait */
} workload_timing;

/* Timings arrive in batches, each on a lane below this number. No two calls overlap on one lane,
 * so a set of histograms per lane needs no lock. */
unsigned workload_lane_count(void);

/* Everything here is optional. */
typedef struct {
    void *context;
    /* Runs on measured threads, for measured tasks only. */
    void (*record)(void *context, unsigned lane, const workload_timing *timings, size_t count);
    /* Places producers, clients and the working set. */
    placement *placement;
    /* From cpu_work_calibrate, so that trials do equal work; 0 calibrates now if need be. */
    double cpu_steps_per_ns;
    /* The most threads that can run tasks, and the CPUs. With one, waiting for a burst does not
     * spin; with 0, the affinity mask decides that. */
    workload_supply supply;
    /* Called about once a second during the drain, for as long as tasks are finishing. */
    void (*progress)(void);
} workload_options;

/* What happened after the warm-up. offered = completed + rejected + dropped. */
typedef struct {
    uint64_t offered;
    uint64_t completed;
    uint64_t rejected;   /* refused by submit */
    uint64_t dropped;    /* accepted, then disposed of */
    uint64_t caller_ran; /* of completed: run by the thread that submitted them */
    uint64_t failed;     /* of completed: the plug-in returned non-zero */
    uint64_t skipped;    /* apart from these: still queued when a dispatch shape ended */
    uint64_t retries;    /* refusals in a dispatch shape, which offers the task again */
    int64_t elapsed_ns;  /* from the first due arrival to the last completion */
    /* Completions within the duration, whenever they were due; for a log, over the whole replay. */
    double throughput_per_s;

    /* Of the whole process, less that of waiting for due times and sampling the timeline. */
    double cpu_ns_per_task;

    double late_mean_ns; /* how long after their due time tasks were submitted */
    bool generator_late; /* over 5% of tasks were submitted more than 1 ms late */
    bool overloaded;     /* tasks were lost, or came faster than they could be done */

    workload_timeline timeline;
} workload_outcome;

/* Blocks until every task is accounted for. One run at a time in a process. Fails with a
 * WORKLOAD_ERROR, or as placement_alloc does, and then the outcome means nothing. */
bool workload_run(const workload_spec *spec, const workload_pool *pool,
                  const workload_options *options, workload_outcome *outcome, GError **error);

/* For a timed load or its model, once the counts and the timeline are in: works out the throughput
 * and whether the pool was overloaded. `in_window` counts the completions within the duration. */
void workload_conclude(const workload_spec *spec, const workload_supply *supply, uint64_t in_window,
                       workload_outcome *outcome);

#endif
