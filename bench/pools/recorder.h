/* Turns what a workload reports into a record, for real pools and the simulator alike. */
#ifndef BENCH_POOLS_RECORDER_H
#define BENCH_POOLS_RECORDER_H

#include "bench/model/model.h"
#include "results/record.h"
#include "workloads/driver/driver.h"

/* The times of a run on real threads. */
typedef struct recorder recorder;

recorder *recorder_new(const workload_spec *spec);
void recorder_free(recorder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recorder, recorder_free)

/* Fits workload_options.record, with the recorder as its context. */
void recorder_add(void *self, unsigned lane, const task_timing *timings, size_t count);

/* Call it once, after the run. Returns the times by class, for recorder_add_parts. */
const model_times *recorder_set_times(recorder *self, trial_record *record);

/* Fills in the books, rates and timeline. */
void recorder_finish(const workload_spec *spec, const workload_outcome *outcome,
                     trial_record *record);

/* NAN: not known. */
typedef struct {
    double largest_pool, threads_started, largest_queue;
} pool_sizes;

/* The figures of each class and pool of a timed load that has a name. `classes` is read only for
 * those classes. */
void recorder_add_parts(const workload_spec *spec, const workload_outcome *outcome,
                        const model_times *classes, const pool_spec *pools, const pool_sizes *sizes,
                        trial_record *record);

/* Fails the record, with the time and the names of the cycle's pools. */
void recorder_set_deadlock(const pool_spec *pools, const deadlock_cycle *cycle,
                           trial_record *record);

#endif
