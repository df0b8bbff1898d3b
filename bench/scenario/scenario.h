/* What a trial plays: pools, classes of task and a load. Settings are resolved into this once, and
 * the model, the pools and the trials know nothing else of them. Plain data: copy it freely. */
#ifndef BENCH_SCENARIO_SCENARIO_H
#define BENCH_SCENARIO_SCENARIO_H

#include "bench/settings/pool_choices.h"
#include "results/metric.h"
#include "workloads/machine/placement.h"
#include "workloads/model/deadlock.h"
#include "workloads/model/demand.h"

#include <limits.h>

#define POOL_NO_MAX UINT_MAX

typedef struct {
    double at_ns; /* from the start of the warm-up */
    unsigned core, max;
} resize_step;

/* What a kind of pool cannot be told is filled in with what it does: most peers have one size and
 * no bound, and a thread per task has no core, no max and no queue. */
typedef struct {
    const char *name; /* NULL for the one pool of flat settings */
    const char *kind; /* names a row of the pool table */
    unsigned core, max;
    queue_kind queue;
    const char *own_queue; /* the name of a QUEUE_OWN */
    size_t capacity;       /* 0 in a synchronous queue; or WORKLOAD_UNBOUNDED */
    int64_t keep_alive_ns;
    int64_t expire_ns; /* 0: a task may wait for ever */
    bool core_timeout, prestart;
    reject_policy reject;
    /* The variant. All zeroes is the JDK's. */
    bool lock_free, locked_counts, threads_first, sharded, stealing, unpaced;
    bool sizes_itself; /* threads first, up to a limit that moves */
    wait_strategy wait;

    /* The rest is for the model. Refused clients come back every millisecond, and can outnumber all
     * other events a thousandfold. If not 0, the warm-up and then the run each end after this many
     * refusals. */
    uint64_t most_retries;
    const resize_step *resizes; /* in order of time */
    size_t resize_count;
} pool_spec;

typedef struct {
    const char *path; /* NULL: the load is no log */
    log_options options;
    log_playback playback;
} log_origin;

typedef struct {
    double time_ns; /* 0: as long as the forecast allows */
    double memory_bytes, threads;
} trial_limits;

typedef struct {
    const char *text;       /* as a user would type it: "item:p99=200ms" */
    const char *class_name; /* as in a record; NULL for all requests together */
    unsigned class_index;   /* in the workload, or among a log's classes */
    metric_id metric;       /* a latency */
    double ns;
} scenario_target;

double target_percentile(const scenario_target *target); /* 0 for the mean */

/* The requests that put `beyond` of them past the target's percentile. */
double target_requests_for(const scenario_target *target, double beyond);

/* How many of the tasks that the target is about there are for each request. Not for a log. */
double target_share(const scenario_target *target, const workload_spec *spec);

typedef struct {
    pool_spec pools[WORKLOAD_MAX_POOLS];
    unsigned pool_count; /* at least 1 */
    /* Its log is an outline that has no requests. Its classes are borrowed, as are all names. */
    workload_spec load;
    log_origin log;
    const scenario_target *targets; /* not for a trial */
    unsigned target_count;
    bool may_lengthen_warmup, may_lengthen_duration; /* if tasks prove slower than is known */

    placement_spec placement;
    bool jemalloc;
    bool simulated, ideal_machine;
    trial_limits limits;
} scenario;

/* The seed follows from the scenario's and the repeat alone, so that the pools being compared get
 * the same arrivals and costs. */
workload_spec scenario_workload(const scenario *self, unsigned repeat);

/* The most threads that can be running tasks, callers included. */
double pool_most_threads(const pool_spec *pool, const workload_spec *load);

/* Sets supply->pool_threads for each pool that the load uses. */
void supply_set_threads(workload_supply *supply, const pool_spec *pools, const workload_spec *load);

/* Whether further submissions can give it another thread or take tasks out of its queue. */
bool pool_may_come_free(const pool_spec *pool, unsigned threads);

/* Those threads for each pool, and the CPUs that they have. */
workload_supply scenario_supply(const scenario *self, double usable_cpus);

/* Whether clients can come back, to a full queue, before the workers that answered them. */
bool scenario_has_race(const scenario *self);

#endif
