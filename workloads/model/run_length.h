/* How long a workload must run to reach a steady state and show it. */
#ifndef WORKLOADS_MODEL_RUN_LENGTH_H
#define WORKLOADS_MODEL_RUN_LENGTH_H

#include "workloads/model/demand.h"

typedef struct {
    double warmup_ns, duration_ns;
} run_length;

/* `least`, or as much longer as the workload needs. Not for a log, which plays whole. */
run_length run_length_for(const workload_spec *spec, const workload_supply *supply,
                          run_length least);

/* How long it must go on after its incident, for a recovery to show. */
double run_length_after_incident(const workload_spec *spec, const workload_supply *supply,
                                 double least_ns);

/* A longer `least`, for clients whose tasks overtake each other in a queue of this capacity. In
 * order, the first to find the queue full already waits as long as any will. */
run_length run_length_out_of_order(const workload_spec *spec, const workload_supply *supply,
                                   size_t capacity, run_length least);

#endif
