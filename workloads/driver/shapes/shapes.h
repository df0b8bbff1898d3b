#ifndef WORKLOADS_DRIVER_SHAPES_SHAPES_H
#define WORKLOADS_DRIVER_SHAPES_SHAPES_H

#include "workloads/driver/run.h"

extern const load_shape flood_shape;
extern const load_shape tree_shape;
extern const load_shape fork_join_shape;
extern const load_shape burst_shape; /* a round trip is a burst of one */
extern const load_shape open_loop_shape;
extern const load_shape closed_loop_shape;

/* The number of tasks in each tree. Returns 0, with an error, if the queue cannot hold one. */
unsigned tree_size(const workload_spec *spec, size_t capacity, GError **error);

/* Keeps the pool supplied with the roots of trees, until the run is over. */
void plant_roots(submitter *producer, workload_task_fn root);

#endif
