/* Made-up sweeps with known answers. */
#ifndef TESTS_RESULTS_SAMPLES_H
#define TESTS_RESULTS_SAMPLES_H

#include "results/folder.h"
#include "tests/scratch.h"

#include <math.h>

#define assert_near(value, expected, share)                                                        \
    assert_true(fabs((double)(value) - (expected)) <= (share) * (expected))

/* Pools fast, jdk and tbb (both peers), each with core 1 to `cores`. Point 3 * (core - 1) + i is
 * pool i. */
sweep_manifest *sample_manifest(unsigned cores);

/* Throughput is 1000/s per core, times 6, 1 and 2 for the three pools, times `factor`. */
trial_record *sample_record(unsigned point, unsigned repeat, double factor);

/* Five trials of each point in the manifest's share, with lognormal noise. */
dataset *sample_dataset(sweep_manifest *manifest, double factor, double noise, unsigned seed);

/* Checks and clears the error. */
void assert_refused(GError **error, exit_status code, const char *part);

#endif
