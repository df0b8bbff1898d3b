/* Why the targets cannot be met, and the nearest thing that can. */
#ifndef BENCH_TUNE_SEARCH_DIAGNOSE_H
#define BENCH_TUNE_SEARCH_DIAGNOSE_H

#include "bench/tune/search/size.h"
#include "bench/verdict/bottleneck.h"

typedef enum {
    OBSTACLE_TASK,      /* the tasks take too long even with no waiting */
    OBSTACLE_TIMEOUT,   /* likewise, for their callers */
    OBSTACLE_SCHEDULER, /* only the lag that real runs showed */
    OBSTACLE_SETTINGS,  /* what the user fixed */
    OBSTACLE_RESOURCE,
    OBSTACLE_RECOVERY, /* only the incident */
    OBSTACLE_CEILING,  /* a limit behind the pool, which the log shows and the model lacks */
} tune_obstacle;

typedef struct {
    tune_obstacle obstacle;
    unsigned target;                /* the one that is furthest out of reach */
    double alone_ns;                /* its latency, if tasks never wait */
    double timed_out_share;         /* of attempts, likewise */
    bottleneck scarcest;            /* with all the threads that are allowed */
    bool deadlocks, never_recovers; /* the closest pools */
    bool resource_is_short;         /* if the tasks are too slow as well, for the nearest target */
    unsigned enough_units;          /* of CPUs or a resource, to make it up; 0 if not known */
    unsigned unfixed_pools;         /* a bit for each whose fixed sizes are the obstacle */

    /* The question changed as little as will do: a looser target, nothing fixed, or less load. */
    tune_question nearest;
    tune_sizing nearest_sizing;
} tune_diagnosis;

/* A target's latency, for tasks that never wait. */
double diagnose_alone_ns(const tune_question *question, unsigned target);

/* Whether such tasks would meet every target. */
bool diagnose_tasks_fit(const tune_question *question);

/* Whether a pool would meet the target, but for the sizes that the user fixed. */
bool diagnose_blames_settings(const tune_question *question);

tune_diagnosis diagnose(const tune_question *question, const tune_sizing *closest);

#endif
