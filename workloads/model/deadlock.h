/* Whether pools wait for each other, or for themselves, for ever. */
#ifndef WORKLOADS_MODEL_DEADLOCK_H
#define WORKLOADS_MODEL_DEADLOCK_H

#include "workloads/model/spec.h"

/* One pool at one moment. */
typedef struct {
    unsigned threads;
    /* Those of them that wait in a call for unfinished tasks of each pool. */
    unsigned waiting_for[WORKLOAD_MAX_POOLS];
    /* Tasks that are yet to be submitted could still give it a thread or empty its queue. */
    bool may_come_free;
} pool_waits;

/* Each of its pools waits for the next, and the last for the first. */
typedef struct {
    unsigned length; /* 0: there is no deadlock */
    unsigned pools[WORKLOAD_MAX_POOLS];
} deadlock_cycle;

deadlock_cycle deadlock_find(const pool_waits *pools, unsigned count);

#endif
