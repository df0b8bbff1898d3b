/* A modelled pool's moving limit: the engine's own controller, given samples of the model. */
#ifndef BENCH_MODEL_SIZER_H
#define BENCH_MODEL_SIZER_H

#include "bench/model/scheduler.h"

typedef struct {
    model_event sample; /* first, so that the event leads to its sizer */
    struct pool_state *pool;
    model_scheduler *scheduler;
    void *controller; /* the owner frees it */
    unsigned cpus;
    bool awake;
    double refused, queued; /* since the last sample, and at it */
    double sampled_ns, last_change_ns;
    uint64_t inspections;
} model_sizer;

/* Returns the first limit. */
unsigned sizer_begin(model_sizer *self, struct pool_state *pool, model_scheduler *scheduler,
                     unsigned core);

/* Call when the pool is offered a task. */
void sizer_rouse(model_sizer *self);

/* Of all the busy workers. */
typedef struct {
    int runnable, parked;
    int at_lock; /* of the parked. Those who wait for a connection each have their own futex. */
} worker_census;

/* Looks at a few of the sample's busy workers, as the engine does. `draws` counts the random
 * numbers used. */
void sizer_inspect(tpe_sample *sample, worker_census all, uint64_t *draws);

/* Called at its EVENT_SAMPLE. Returns the new limit. */
unsigned sizer_sample(model_sizer *self, const model_pool *config, size_t queued, unsigned waking);

#endif
