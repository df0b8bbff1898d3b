/* What holds a scenario back, from a run of the model that misses or nearly does. */
#ifndef BENCH_VERDICT_BOTTLENECK_H
#define BENCH_VERDICT_BOTTLENECK_H

#include "bench/model/model.h"

typedef enum {
    BOTTLENECK_TASK, /* nothing waits: the tasks themselves take the time */
    BOTTLENECK_THREADS,
    BOTTLENECK_QUEUE, /* it refuses tasks that its threads would have had time for */
    BOTTLENECK_RESOURCE,
    BOTTLENECK_CPU,
    BOTTLENECK_LOCK,
} bottleneck_kind;

typedef struct {
    bottleneck_kind kind;
    unsigned index;   /* of the pool or resource */
    const char *name; /* of the pool or resource, if it has one; otherwise that of the kind */
    double units;     /* threads, places in the queue, units or CPUs */
    double needed;    /* the units that the load would keep busy; for a queue, NAN */
} bottleneck;

/* The arguments are those of model_run. Threads that wait for something scarcer are not blamed. */
bottleneck bottleneck_of(const workload_spec *spec, const model_pool *pools,
                         const model_machine *host, const model_result *result);

/* "task", "threads", "queue", "resource", "cpu" or "lock" */
const char *bottleneck_kind_name(bottleneck_kind kind);

/* Such as "the 8 units of db". The caller frees it. */
char *bottleneck_describe(const bottleneck *found);

#endif
