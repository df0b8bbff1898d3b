/* Settings that were given, but have no effect at any point of a plan. */
#ifndef BENCH_SWEEP_IDLE_H
#define BENCH_SWEEP_IDLE_H

#include "bench/sweep/plan.h"

/* Warns of each, or refuses one that shows a misunderstanding. `keys` are plan_keys(). */
bool plan_check_idle(const sweep_plan *plan, const GPtrArray *keys, GError **error);

#endif
