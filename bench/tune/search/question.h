/* What the tuner is asked, in the model's terms, and what arithmetic alone says about it. */
#ifndef BENCH_TUNE_SEARCH_QUESTION_H
#define BENCH_TUNE_SEARCH_QUESTION_H

#include "bench/verdict/verdict.h"

/* A scheduler evens out its CPUs within about this time, so it explains no more lag. */
#define TUNE_MOST_LAG_NS 2e6

/* The largest pool that is considered, unless the user fixes a larger one. */
enum { TUNE_MOST_THREADS = 4000, TUNE_MOST_CAPACITY = 100000 };

/* A rough prediction simulates this share of the tasks. */
#define TUNE_ROUGH_SHARE 0.05

/* One for each pool of the workload. */
typedef struct {
    model_pool of[WORKLOAD_MAX_POOLS];
} tune_pools;

/* What the search may do with a pool. */
typedef struct {
    bool core_fixed, max_fixed, capacity_fixed;
    bool as_given; /* it has no sizes to tune, or no task */
    bool unqueued; /* its queue was taken away; see deadlock.h */
    unsigned least_core, least_max, most_max;
    size_t least_capacity;
} pool_bounds;

/* Real latency, beyond what the host's costs explain, is the model's times `margin` plus `lag_ns`:
 * the time for which a scheduler leaves a thread waiting beside an idle CPU. */
typedef struct {
    double margin, lag_ns;
    double least_ns; /* of a rare class, whose few requests in a run may all be quick */
} latency_correction;

typedef struct {
    /* At the user's own load, and with no incident; its warm-up and duration make one run. */
    workload_spec workload;
    double load;            /* what to size for, as a multiple of that: 1 + headroom */
    double slowdown;        /* by which its blocked times already exceed the user's own */
    request_log log_sample; /* all of its log, or the hardest part, for rough predictions */
    /* The part that real runs replay, if any: it must meet the targets too. */
    request_log log_replayed;
    /* To find the knee, there is one, with a limit of 0. */
    scenario_target targets[LIMIT_TARGETS];
    double shares[LIMIT_TARGETS]; /* the latencies that each is judged on, for a request */
    latency_correction corrections[LIMIT_TARGETS];
    unsigned target_count;

    /* The pools must also recover from it, in a run with this warm-up and duration. */
    incident_spec incident;
    int64_t incident_warmup_ns, incident_run_ns;

    tune_pools pools;
    pool_bounds bounds[WORKLOAD_MAX_POOLS];
    unsigned pool_count;

    model_machine host;
    double effort; /* from 0 to 1: scales how many tasks each prediction simulates */
    bool rough;
    /* On the monotonic clock; 0 for never. From then on, the search takes what it has. */
    int64_t hurry_us;
} tune_question;

static inline bool question_has_target(const tune_question *question) {
    return question->targets[0].ns > 0;
}

static inline bool question_has_incident(const tune_question *question) {
    return question->incident.kind != INCIDENT_NONE;
}

static inline bool question_is_late(const tune_question *question) {
    return question->hurry_us && g_get_monotonic_time() > question->hurry_us;
}

static inline pool_bounds bounds_fixed_at(unsigned max) {
    return (pool_bounds){.core_fixed = true,
                         .max_fixed = true,
                         .capacity_fixed = true,
                         .least_max = max,
                         .most_max = max};
}

static inline bool bounds_fix_all(const pool_bounds *bounds) {
    return bounds->core_fixed && bounds->max_fixed && bounds->capacity_fixed;
}

static inline tune_question question_roughly(const tune_question *question) {
    tune_question rough = *question;
    rough.rough = true;
    return rough;
}

/* Each pool at the largest max that it may have, and starting its threads only as it needs them. */
tune_pools question_on_demand(const tune_question *question);

/* Whether requests can fail other than by one refusal, so that lost tasks do not count them. */
static inline bool question_has_failures(const tune_question *question) {
    return question->workload.callers.timeout_ns > 0 || workload_has_calls(&question->workload);
}

/* Those with a size left to choose; at least 1. */
unsigned question_open_pools(const tune_question *question);

/* For both, NULL stands for the widest pools. */
workload_demand question_demand(const tune_question *question, const tune_pools *pools);

/* The most requests a second that the pools can finish. */
double question_drain_per_s(const tune_question *question, const tune_pools *pools);

/* Mean arrivals a second at the user's own load; for clients and a flood, the most there can be. */
double question_rate_per_s(const tune_question *question);

/* The time between plays of a log, or of a part of it, that stands for a load that goes on. */
double question_log_period_ns(const tune_question *question, const request_log *log);

/* The mean time that a request takes, if it waits for nothing else. */
double question_task_ns(const tune_question *question);

/* By Little's law, the pool's threads that are busy on average at the load to size for, if no task
 * has to wait. */
double question_busy_threads(const tune_question *question, unsigned pool);

/* The requests that put `beyond` of the target's latencies past its percentile. */
double question_requests_for(const tune_question *question, unsigned target, double beyond);

/* The requests that put `beyond` of them past the highest percentile of any target. */
double question_tasks_for(const tune_question *question, double beyond);

/* The requests that put `beyond` of its own past each class's target; 0 if no class has one. */
double question_class_requests_for(const tune_question *question, double beyond);

/* The shortest run that shows how the pools behave at a multiple of the user's load. */
int64_t question_least_run_ns(const tune_question *question, double load);

/* That, or longer for the sake of a rare class with a target. */
int64_t question_telling_run_ns(const tune_question *question, double load);

/* The incident at a multiple of the load. In a faster log, it comes as much sooner. */
incident_spec question_incident_at(const tune_question *question, double load);

/* The highest limit of any target. */
double question_loosest_ns(const tune_question *question);

/* A queue that the pool empties in `wait_ns` with this many threads, and that holds a whole call.
 */
size_t question_capacity_for(const tune_question *question, unsigned pool, unsigned max,
                             double wait_ns);

/* Changes max. Core keeps up with it, if they were equal and it is free to. */
void question_set_max(const tune_question *question, tune_pools *pools, unsigned pool,
                      unsigned max);

static inline bool sizes_equal(const model_pool *one, const model_pool *other) {
    return one->core == other->core && one->max == other->max && one->capacity == other->capacity;
}

/* The sum of max over the pools that are tuned. */
unsigned pools_threads(const tune_question *question, const tune_pools *pools);
bool pools_equal(const tune_question *question, const tune_pools *one, const tune_pools *other);

unsigned scaled_clients(const workload_spec *spec, double load);

/* The workload at a multiple of its load. Not to be copied, since `spec` may point to `log`. */
typedef struct {
    workload_spec spec;
    request_log log;
} scaled_workload;

/* For a log, scaled_workload_play must follow. */
void scaled_workload_init(scaled_workload *scaled, const workload_spec *spec, double load);
void scaled_workload_play(scaled_workload *scaled, const request_log *log, size_t plays,
                          double period_ns, double load);
void scaled_workload_clear(scaled_workload *scaled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scaled_workload, scaled_workload_clear)

/* To two digits, as a person would write it. */
double rounded_up(double value);
double rounded_down(double value);

#endif
