/* One run of a random script on a new queue, under one schedule. */
#ifndef TESTS_LIBTPE_QUEUES_TRIAL_H
#define TESTS_LIBTPE_QUEUES_TRIAL_H

#include "executor/queues/queue.h"
#include "tests/libtpe/queues/history.h"
#include "tests/libtpe/queues/scheduler.h"

typedef struct subject {
    const char *name;
    const tpe_queue_impl *impl; /* with BY_NODE, that of each shard */
    tpe_queue_kind kind;
    unsigned traits;
    bool unbounded, fair;
    int more_room; /* added to the small capacities and ceiling of a trial */
} subject;

/* The seed decides the capacity, what the queue has been through before the threads start, and the
 * calls that each makes. The record ends with the queue being emptied. */
run_result run_trial(const subject *tested, uint64_t seed, const plan *schedule, history *record);

#endif
