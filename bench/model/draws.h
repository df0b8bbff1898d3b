/* The generator's costs, drawn in batches where tasks begin in a known order. */
#ifndef BENCH_MODEL_DRAWS_H
#define BENCH_MODEL_DRAWS_H

#include "workloads/model/generator.h"

/* The requests of one client, or all the arrivals, counted from 0. */
typedef struct {
    uint64_t expected;  /* the one after the last to begin */
    uint64_t batch_end; /* the one after the last that has been drawn */
} draw_series;

typedef struct {
    const workload_spec *spec;
    unsigned step_count;   /* that are played of the first class */
    unsigned series_count; /* 0: each task is drawn alone */
    draw_series *series;
    draw_batch *batches; /* for each series, one for each step */
} model_draws;

model_draws draws_new(const workload_spec *spec, unsigned step_count);
void draws_clear(model_draws *self);

/* The same as generate_class_costs, for the steps that are played. */
void draws_take(model_draws *self, unsigned class_index, uint64_t id, task_costs *costs);

#endif
