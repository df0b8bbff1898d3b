/* How long a trial warms up and measures when the user has not said. */
#ifndef BENCH_TRIAL_LENGTHS_H
#define BENCH_TRIAL_LENGTHS_H

#include "bench/trial/harness.h"
#include "results/record.h"
#include "workloads/model/run_length.h"

/* `least`, or as much longer as the load needs for a steady state. Not for a log. */
run_length lengths_for(const scenario *whole, double usable_cpus, run_length least);

/* Whether the duration is the one that its classes' targets ask for. */
bool lengths_serve_targets(const scenario *whole, double usable_cpus);

/* Only a run can tell how long a plug-in or a working set takes. This makes one, once for each
 * harness, and returns whether it has lengthened the scenario. It is left until the trial, since
 * a plan that rested on a timing could be neither resumed nor merged. */
bool lengths_fit_measured(harness *shared, scenario *whole);

/* Puts the lengths that were played among what was in force. */
void lengths_note(const workload_spec *load, trial_record *record);

#endif
