/* A workload as plain data: when tasks arrive and what they do. Zero means "none" or "the default"
 * in every field but duration_ns. Pointers are borrowed. */
#ifndef WORKLOADS_MODEL_SPEC_H
#define WORKLOADS_MODEL_SPEC_H

#include "workloads/error.h"
#include "workloads/log/log.h"
#include "workloads/model/task.h"

enum {
    WORKLOAD_MAX_PRODUCERS = 1024,
    WORKLOAD_MAX_CLIENTS = 10000,
    WORKLOAD_MAX_PRIORITIES = 1000,
    WORKLOAD_MAX_POOLS = 8,
    WORKLOAD_MAX_CLASSES = 32,
    WORKLOAD_MAX_RESOURCES = 8,
    WORKLOAD_MAX_CALL_DEPTH = 4,       /* calls within calls */
    WORKLOAD_MAX_REQUEST_TASKS = 4096, /* of one attempt, its own included */
    WORKLOAD_MAX_RETRIES = 100,
    /* A flood never has this many tasks unfinished: a queue of this size never fills. */
    WORKLOAD_MAX_BACKLOG = 1 << 17,
    WORKLOAD_LARGEST_BATCH = 1024, /* of LOAD_BATCHES */
    /* A client whose task was refused or dropped thinks at least this long before its next. */
    WORKLOAD_CLIENT_BACKOFF_NS = 1000000,
};

#define WORKLOAD_UNBOUNDED SIZE_MAX /* as a queue's capacity */

typedef enum {
    /* Dispatch shapes: as fast as the pool allows, with no latency figures. */
    LOAD_FLOOD,
    LOAD_TREE,       /* tasks submit tasks: binary trees of `batch` tasks */
    LOAD_BURST,      /* submit `batch` tasks, wait for all, repeat */
    LOAD_ROUND_TRIP, /* submit one task, wait for it, repeat */
    LOAD_FORK_JOIN,  /* tasks fork and join futures, `batch` of them for each root */
    LOAD_BATCHES,    /* a flood, `batch` tasks to a call */
    /* Timed loads: each task has a due time. */
    LOAD_RATE,
    LOAD_CLIENTS,
    LOAD_LOG,
} load_kind;

typedef enum { ARRIVAL_POISSON, ARRIVAL_EVEN, ARRIVAL_BURSTS, ARRIVAL_RAMP } arrival_kind;

typedef struct {
    arrival_kind kind;
    double rate_per_s; /* the mean rate; a ramp starts at it */
    int64_t burst_ns;  /* bursts: each period's arrivals fall, Poisson, in its first burst_ns */
    int64_t period_ns; /* bursts */
    double final_rate_per_s; /* ramp: Poisson, its rate moving linearly to this over the duration */
} arrival_spec;

typedef struct {
    const char *name;
    double share;   /* of the requests; the shares add up to 1. 0: it is only called */
    unsigned pool;  /* the one that runs it */
    task_spec task; /* only its steps count, and none is STEP_MEMORY or STEP_PLUGIN */
} task_class;

/* Its units are handed out first come, first served. */
typedef struct {
    const char *name;
    unsigned units;
} resource_spec;

/* What those who make the requests do about a slow answer or a refusal. */
typedef struct {
    int64_t timeout_ns; /* of each attempt, from when it is due */
    unsigned retries;
    distribution retry_wait;
} caller_spec;

typedef enum { INCIDENT_NONE, INCIDENT_SLOW, INCIDENT_SURGE, INCIDENT_PAUSE } incident_kind;

typedef struct {
    incident_kind kind;
    double factor; /* of blocked and held times, or of the rate */
    int64_t at_ns; /* from the end of the warm-up */
    int64_t for_ns;
} incident_spec;

typedef struct {
    load_kind load;
    arrival_spec arrival;   /* LOAD_RATE */
    unsigned clients;       /* LOAD_CLIENTS: each submits, waits, thinks, and repeats */
    distribution think;     /* LOAD_CLIENTS */
    const request_log *log; /* LOAD_LOG: plays once, whole; warm-up and duration are unused */
    unsigned batch;         /* 0: 32 in a burst, 256 in a call, up to 8191 to a root */
    unsigned producers;     /* 0: 1. A tree has one, and clients are their own. */
    unsigned priorities;    /* each task draws one of 0 .. priorities - 1, evenly */
    int64_t warmup_ns;
    int64_t duration_ns;
    uint64_t seed;
    caller_spec callers;
    incident_spec incident;

    /* Read what follows through the functions below, which make a spec that names no class or
     * resource into one with one of each. */
    task_spec task; /* with classes, only its alloc_bytes counts */
    const task_class *classes;
    unsigned class_count;         /* 0 with a log, whose labels are its classes */
    const uint8_t *first_classes; /* of the first requests, which the seed then does not choose */
    unsigned first_class_count;
    unsigned resource_count;
    resource_spec resources[WORKLOAD_MAX_RESOURCES];
} workload_spec;

static inline unsigned workload_class_count(const workload_spec *spec) {
    return spec->load == LOAD_LOG && spec->log && spec->log->class_count
               ? spec->log->class_count
               : MAX(spec->class_count, 1);
}

/* Whether each class keeps times of its own. Otherwise the one class has those of the whole. */
static inline bool workload_times_classes(const workload_spec *spec) {
    return spec->class_count > 0 || workload_class_count(spec) > 1;
}

/* NULL for the one class of a spec that names none. */
const char *workload_class_name(const workload_spec *spec, unsigned class_index);

static inline const task_spec *workload_task(const workload_spec *spec, unsigned class_index) {
    return spec->class_count ? &spec->classes[class_index].task : &spec->task;
}

/* Those with steps of their own: a log's classes all have the same. */
static inline unsigned workload_distinct_classes(const workload_spec *spec) {
    return MAX(spec->class_count, 1);
}

static inline double workload_share_of(const workload_spec *spec, unsigned class_index) {
    return spec->class_count ? spec->classes[class_index].share : 1;
}

static inline unsigned workload_pool_of(const workload_spec *spec, unsigned class_index) {
    return spec->class_count ? spec->classes[class_index].pool : 0;
}

/* Whether tasks of the class come only from calls. Its latency is then of those tasks. */
static inline bool workload_only_calls(const workload_spec *spec, unsigned class_index) {
    return spec->class_count && spec->classes[class_index].share == 0;
}

/* Up to the last that runs a class. */
unsigned workload_pool_count(const workload_spec *spec);

static inline unsigned workload_resource_count(const workload_spec *spec) {
    return MAX(spec->resource_count, 1);
}

/* 0 if no step holds it. */
static inline unsigned workload_resource_units(const workload_spec *spec, unsigned resource) {
    return spec->resource_count ? spec->resources[resource].units : spec->task.downstream_slots;
}

const char *workload_resource_name(const workload_spec *spec, unsigned resource);

bool workload_has_calls(const workload_spec *spec);

/* Quick, and touches no file. Fails with a SETTING_ERROR, whose setting may be a dotted name such
 * as "classes.item.steps". */
bool workload_check(const workload_spec *spec, GError **error);

static inline bool workload_is_timed(const workload_spec *spec) {
    return spec->load >= LOAD_RATE;
}

static inline bool workload_is_open_loop(const workload_spec *spec) {
    return spec->load == LOAD_RATE || spec->load == LOAD_LOG;
}

/* Tasks due in [start, end) are measured; those due earlier are the warm-up. */
int64_t workload_start_ns(const workload_spec *spec);
int64_t workload_end_ns(const workload_spec *spec);

/* The mean time from a request's first attempt to its last, if all of them time out. */
static inline double workload_retry_span_ns(const workload_spec *spec) {
    const caller_spec *callers = &spec->callers;
    return callers->retries *
           ((double)callers->timeout_ns + distribution_mean_ns(&callers->retry_wait));
}

/* The threads that submit: producers or clients. */
unsigned workload_submitters(const workload_spec *spec);

/* The tasks that a producer submits before it waits, in a burst or a round trip. */
static inline unsigned workload_burst_size(const workload_spec *spec) {
    enum { USUAL_BATCH = 32 };
    if (spec->load == LOAD_ROUND_TRIP)
        return 1;
    return spec->batch ? spec->batch : USUAL_BATCH;
}

/* How many tasks the submitters can be waiting for at once; INFINITY if they do not wait. */
double workload_most_unfinished(const workload_spec *spec);

#endif
