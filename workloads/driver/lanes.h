/* Hands timings to the caller in batches, on lanes that follow the CPUs. Histograms per thread
 * would cost a pool of thousands of threads more memory than the threads themselves. */
#ifndef WORKLOADS_DRIVER_LANES_H
#define WORKLOADS_DRIVER_LANES_H

#include "workloads/driver/books.h"

typedef struct timing_lanes timing_lanes;

/* Free with g_aligned_free. */
timing_lanes *lanes_new(const workload_options *options);

/* Empties the ledger's timings. */
void lanes_flush(timing_lanes *lanes, ledger *own);

static inline void lanes_record(timing_lanes *lanes, ledger *own, task_timing timing) {
    own->timings[own->timing_count++] = timing;
    if (own->timing_count == LEDGER_TIMINGS)
        lanes_flush(lanes, own);
}

#endif
