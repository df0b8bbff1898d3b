/* Measures what threads cost on this machine, on a real pool, in about 50 ms. */
#ifndef BENCH_TRIAL_CALIBRATE_H
#define BENCH_TRIAL_CALIBRATE_H

#include "bench/model/model.h"

/* No other thread of the process may be running. None is left behind. */
bool calibrate_costs(model_costs *costs, GError **error);

#endif
