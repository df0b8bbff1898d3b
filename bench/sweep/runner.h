/* Runs the trials that a plan still lacks. */
#ifndef BENCH_SWEEP_RUNNER_H
#define BENCH_SWEEP_RUNNER_H

#include "bench/sweep/plan.h"
#include "results/dataset.h"

typedef struct {
    harness *shared;
    const sweep_plan *plan;
    const dataset *data; /* the trials so far */
    /* Takes the record and adds it to `data`. False stops the sweep. */
    bool (*store)(void *context, trial_record *record, GError **error);
    void *context;
    bool fills_states; /* measure again where a state of the machine has too few trials */
    /* Optional. Keeps what simulated trials take as given, for a manifest to bring back. */
    bool (*store_calibration)(void *context, const json_t *calibration, GError **error);
} sweep_runner;

typedef struct {
    unsigned trials, done; /* leaving out any repeats for precision or states */
    double seconds_left;
    double seconds_draining; /* of those, after the last arrival of each trial */
} sweep_outlook;

sweep_outlook runner_outlook(const sweep_runner *self);

/* Runs in rounds. Each round measures every point once, in an order shuffled by the seed, so that
 * a machine that drifts touches all points alike. Simulated trials play on all CPUs at once, but
 * never beside a real one. */
bool runner_run(const sweep_runner *self, GError **error);

#endif
