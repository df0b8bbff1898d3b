/* What the calls between a workload's classes mean for its pools. */
#ifndef BENCH_SCENARIO_CALLS_H
#define BENCH_SCENARIO_CALLS_H

#include "workloads/model/spec.h"

/* The mean number of tasks that a request gives rise to: of one class, and in one pool. */
double calls_tasks_of_class(const workload_spec *spec, unsigned class_index);
double calls_tasks_in_pool(const workload_spec *spec, unsigned pool);

/* The tasks of `callee` that one task of `caller` gives rise to, at any depth; 1 for its own class.
 */
unsigned calls_tasks_under(const workload_spec *spec, unsigned caller, unsigned callee);

/* The most tasks that one call submits to the pool; 0 if nothing calls it. */
unsigned calls_widest(const workload_spec *spec, unsigned pool);

/* Whether a task of the class runs on the pool, or waits for one that does. */
bool calls_reach(const workload_spec *spec, unsigned class_index, unsigned pool);

/* Whether the pool's threads can wait for the pool's own tasks, directly or through other pools. */
bool calls_form_cycle(const workload_spec *spec, unsigned pool);

#endif
