/* The times of a run that the user left open. */
#ifndef BENCH_SWEEP_SCHEDULE_H
#define BENCH_SWEEP_SCHEDULE_H

#include "bench/scenario/scenario.h"
#include "bench/settings/settings.h"

/* Makes the warm-up and duration as long as the workload needs, and places its incident, in both
 * forms of the point. Its workload must be valid, apart from the incident. */
void schedule_fit(settings *point, scenario *whole, double cpus);

#endif
