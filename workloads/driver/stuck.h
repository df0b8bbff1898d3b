/* Finds, from the books of a run in progress, pools that wait for each other for ever. */
#ifndef WORKLOADS_DRIVER_STUCK_H
#define WORKLOADS_DRIVER_STUCK_H

#include "workloads/driver/run.h"

/* Whether some pool's calls can lead back to it. */
bool pools_call_in_a_circle(const workload_spec *spec);

/* Starts zeroed. */
typedef struct {
    deadlock_verdict verdict;
    deadlock_watch watch;
    int64_t watched_ns; /* by the last look, leaving out long gaps between looks */
    int64_t looked_ns;  /* from the start of the warm-up */
} stuck_pools;

void stuck_look(stuck_pools *self);

#endif
