/* A plan as the manifest that its results are stored and drawn with. */
#ifndef BENCH_SWEEP_DESCRIBE_H
#define BENCH_SWEEP_DESCRIBE_H

#include "bench/sweep/plan.h"
#include "results/manifest.h"

/* The manifest's points are the plan's, in order. The caller sets `command`. */
sweep_manifest *plan_describe(harness *shared, const sweep_plan *plan);

#endif
