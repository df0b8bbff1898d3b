/* Whether pools wait for each other, or for themselves, for ever. */
#ifndef WORKLOADS_MODEL_DEADLOCK_H
#define WORKLOADS_MODEL_DEADLOCK_H

#include "workloads/model/spec.h"

/* One pool at one moment. */
typedef struct {
    unsigned threads;
    /* Those of them that wait in a call for unfinished tasks of each pool. */
    unsigned waiting_for[WORKLOAD_MAX_POOLS];
    uint64_t calls_ended; /* by its threads, so far */
    /* Tasks that are yet to be submitted could still give it a thread or empty its queue. */
    bool may_come_free;
} pool_waits;

/* Each of its pools waits for the next, and the last for the first. */
typedef struct {
    unsigned length; /* 0: there is no deadlock */
    unsigned pools[WORKLOAD_MAX_POOLS];
    int64_t since_ns; /* from the start of the warm-up */
} deadlock_cycle;

/* How long pools that may come free are given to end one call. Without a limit, the verdict would
 * depend on whether the run is long enough to fill their queues. */
enum { DEADLOCK_PATIENCE_NS = 1000000000 };

/* Starts zeroed. */
typedef struct {
    deadlock_cycle cycle; /* the last seen, until one of its calls ends */
    uint64_t calls_ended;
} deadlock_watch;

typedef enum { DEADLOCK_NONE, DEADLOCK_SUSPECTED, DEADLOCK_FOUND } deadlock_verdict;

deadlock_verdict deadlock_judge(deadlock_watch *watch, const pool_waits *pools, unsigned count,
                                int64_t now_ns);

#endif
