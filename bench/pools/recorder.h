/* Turns what a workload reports into a record, for real pools and the simulator alike. */
#ifndef BENCH_POOLS_RECORDER_H
#define BENCH_POOLS_RECORDER_H

#include "results/record.h"
#include "workloads/driver/driver.h"

enum { LATENCY, QUEUE_WAIT, SERVICE, LATENESS, TIME_KINDS };

/* A run needs workload_lane_count() of these, zeroed. They are large enough to come from fresh
 * pages, of which only those written become resident. */
typedef histogram lane_times[TIME_KINDS];

/* Fits workload_options.record, with the lanes as its context. */
void recorder_add(void *lanes, unsigned lane, const workload_timing *timings, size_t count);

/* Merges the lanes into the first, so call it once. */
void recorder_set_times(lane_times *lanes, trial_record *record);

/* Fills in the books, rates and timeline. */
void recorder_finish(const workload_spec *spec, const workload_outcome *outcome,
                     trial_record *record);

#endif
