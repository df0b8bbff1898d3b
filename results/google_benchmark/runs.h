/* Which entries of a Google Benchmark file belong to one benchmark, in any version's layout. */
#ifndef RESULTS_GOOGLE_BENCHMARK_RUNS_H
#define RESULTS_GOOGLE_BENCHMARK_RUNS_H

#include <jansson.h>

/* An array of {"name", "trials": [entries]}, in which two may have one name. The trials are the
 * repetitions, or else the one aggregate that stands for them. */
json_t *google_benchmark_runs(const json_t *entries);

#endif
