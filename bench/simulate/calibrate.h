/* Measures what threads cost on this machine, on a real pool, in about 50 ms. */
#ifndef BENCH_SIMULATE_CALIBRATE_H
#define BENCH_SIMULATE_CALIBRATE_H

#include "bench/simulate/model/model.h"

/* No other thread of the process may be running. None is left behind. */
bool calibrate_costs(model_costs *costs, GError **error);

#endif
