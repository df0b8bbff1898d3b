/* Turns what a workload reports into a record, for real pools and the simulator alike. */
#ifndef BENCH_POOLS_RECORDER_H
#define BENCH_POOLS_RECORDER_H

#include "results/record.h"
#include "workloads/driver/driver.h"

typedef struct recorder recorder;

recorder *recorder_new(unsigned lanes);
void recorder_free(recorder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recorder, recorder_free)

/* Fits workload_options.record, with the recorder as its context. */
void recorder_add(void *context, unsigned lane, const workload_timing *timings, size_t count);

/* Fills in the books, rates, times and timeline. Call it once. */
void recorder_finish(recorder *self, const workload_spec *spec, const workload_outcome *outcome,
                     trial_record *record);

#endif
