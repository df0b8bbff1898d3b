/* Why a target cannot be met, and the nearest thing that can. */
#ifndef BENCH_TUNE_SEARCH_DIAGNOSE_H
#define BENCH_TUNE_SEARCH_DIAGNOSE_H

#include "bench/tune/search/size.h"

typedef enum {
    OBSTACLE_TASK,      /* the tasks take too long even with no waiting */
    OBSTACLE_SCHEDULER, /* only the lag that real runs showed */
    OBSTACLE_SETTINGS,  /* what the user fixed */
    OBSTACLE_RESOURCE,
    OBSTACLE_CEILING, /* a limit behind the pool, which the log shows and the model lacks */
} tune_obstacle;

typedef struct {
    tune_obstacle obstacle;
    double alone_ns;          /* the latency of tasks that never wait */
    demand_resource resource; /* the scarcest */
    double needed_units, units;
    bool resource_is_short; /* if the tasks are too slow as well, for the nearest target */
    unsigned enough_units;  /* of CPUs or downstream slots, to make it up; 0 if not known */

    /* The question changed as little as will do: a looser target, nothing fixed, or less load. */
    tune_question nearest;
    tune_sizing nearest_sizing;
} tune_diagnosis;

/* The latency of tasks that never wait. */
double diagnose_alone_ns(const tune_question *question);

/* Whether a pool would meet the target, but for the sizes that the user fixed. */
bool diagnose_blames_settings(const tune_question *question);

tune_diagnosis diagnose(const tune_question *question, const tune_sizing *closest);

#endif
