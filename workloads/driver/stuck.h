/* Finds, from the books of a run in progress, pools that wait for each other for ever. */
#ifndef WORKLOADS_DRIVER_STUCK_H
#define WORKLOADS_DRIVER_STUCK_H

#include "workloads/driver/run.h"

/* Whether some pool's calls can lead back to it. */
bool pools_call_in_a_circle(const workload_spec *spec);

/* Starts zeroed. */
typedef struct {
    deadlock_cycle found;
    bool suspected;   /* pools are stuck, and have yet to show that they stay so */
    uint64_t changes; /* of those pools, when they last made any */
    int64_t changed_ns;
} deadlock_watch;

typedef enum {
    ATTEMPTS_TO_COME,
    ATTEMPTS_AWAITED, /* none will come before a task ends */
    ATTEMPTS_OVER,    /* every request has its outcome */
} attempts_outlook;

void deadlock_look(deadlock_watch *watch, attempts_outlook outlook);

#endif
