/* Points that differ only in labels and in settings with no effect, and so are measured once. */
#ifndef BENCH_SWEEP_EQUAL_H
#define BENCH_SWEEP_EQUAL_H

#include "bench/sweep/plan.h"

/* Sets each one's `same_as`, and counts them. */
void plan_find_equal_points(sweep_plan *plan);

#endif
