/* Runs a real trial in a fresh process: this program again, as `poolbench trial`. */
#ifndef BENCH_TRIAL_TRIAL_H
#define BENCH_TRIAL_TRIAL_H

#include "bench/trial/harness.h"
#include "results/record.h"

#define TRIAL_COMMAND "trial"

/* For a scenario that has been checked. A trial that crashes, hangs or passes a limit gives
 * a record that says so. NULL means that no trial could be run: bad input, or no process. */
trial_record *trial_run(harness *shared, const scenario *asked, unsigned repeat, GError **error);

/* The other end: argv[0] is TRIAL_COMMAND. */
bool trial_serve(char **argv, GError **error);

#endif
