/* Between settings and the structs of workloads/. */
#ifndef BENCH_SCENARIO_SCENARIO_H
#define BENCH_SCENARIO_SCENARIO_H

#include "bench/settings/settings.h"
#include "workloads/machine/placement.h"
#include "workloads/model/demand.h"

/* `log` is the point's log, or NULL if it has none. The seed follows from the point's seed and the
 * repeat alone, so that the pools being compared get the same arrivals and costs. */
workload_spec workload_of(const settings *point, const request_log *log, unsigned repeat);

/* Whether the pool adds threads before it queues. A delay queue never does. */
bool grows_threads_first(const settings *point);

/* The most threads that the point's load can have running its tasks, and its CPUs. */
workload_supply supply_of(const settings *point, double usable_cpus);

placement_spec placement_of(const settings *point);
log_columns log_columns_of(const settings *point);
log_playback log_playback_of(const settings *point);

/* Sets the task settings that `point` lacks from a named workload. */
void settings_fill_task(settings *point, const task_spec *task);

#endif
