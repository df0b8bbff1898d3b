/* A plain pool that misbehaves on request, and a run of a workload against it. */
#ifndef TESTS_WORKLOADS_DRIVER_MOCK_POOL_H
#define TESTS_WORKLOADS_DRIVER_MOCK_POOL_H

#include "workloads/driver/driver.h"

typedef enum { ACCEPT, REFUSE, DROP, RUN_IN_CALLER, RUN_IN_NEW_THREAD, LOSE, RUN_TWICE } mock_fate;

typedef struct {
    unsigned workers; /* 0: 2 */
    size_t capacity;  /* 0: unbounded */
    /* What happens to submissions `period`, 2 * `period`, ...; the others are accepted. */
    mock_fate fate;
    unsigned period;
    /* Loses the submission after each of those. */
    bool loses_next;
    bool newest_first;
    bool may_come_free; /* is what it claims */
} mock_behaviour;

typedef struct {
    workload_outcome outcome;
    GError *error;
    /* As the pool saw it, warm-up included. */
    uint64_t ran, ran_in_caller;
    size_t longest_queue;
    int highest_priority;
    /* From the timings. */
    uint64_t timings;
    int64_t longest_latency_ns;
    int64_t shortest_service_ns;
    uint64_t latencies;
} mock_result;

mock_result mock_run(workload_spec spec, mock_behaviour behaviour);

/* With a behaviour for each pool of the spec. What the pool saw is the first one's. */
mock_result mock_run_pools(workload_spec spec, const mock_behaviour *behaviours);

#endif
