/* One trial, in the process that is its own. */
#ifndef BENCH_TRIAL_MEASURE_H
#define BENCH_TRIAL_MEASURE_H

#include "bench/trial/handover.h"
#include "results/record.h"

/* A trial that fails still gives a record. NULL means bad input, such as a file that is not a
 * plug-in. */
trial_record *trial_measure(const handover *order, GError **error);

#endif
