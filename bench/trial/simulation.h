/* A simulated trial. The model is pure and runs none of the user's code, so it needs no process of
 * its own, and keeps to the limits by itself. */
#ifndef BENCH_TRIAL_SIMULATION_H
#define BENCH_TRIAL_SIMULATION_H

#include "bench/trial/harness.h"
#include "results/record.h"

#include <stdatomic.h>

typedef struct simulation simulation;

/* Measures whatever the scenario needs and shared->calibration lacks, on real threads, so nothing
 * else may be running. False on bad input. */
bool simulation_calibrate(harness *shared, const scenario *asked, GError **error);

/* Calibrates if need be. It shares the requests of `earlier`, which may be NULL, if both play the
 * same log. NULL on bad input. */
simulation *simulation_new(harness *shared, const scenario *asked, unsigned repeat,
                           const simulation *earlier, GError **error);
void simulation_free(simulation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(simulation, simulation_free)

/* Whether it holds the requests of a log that it does not share with an earlier one. */
bool simulation_has_new_log(const simulation *self);

/* On any thread, within a share of the memory limit. NULL if it was cancelled; `cancelled` may be
 * NULL. */
trial_record *simulation_play(const simulation *self, double memory_share,
                              const atomic_bool *cancelled);

#endif
