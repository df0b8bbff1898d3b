/* Times, in a short real trial, the parts of a task that the model cannot work out. */
#ifndef BENCH_SIMULATE_PROFILE_H
#define BENCH_SIMULATE_PROFILE_H

#include "bench/settings/settings.h"
#include "bench/simulate/model/model.h"

/* Sets the extra costs, if the task has a plug-in, a working set or a large allocation. The other
 * costs must be calibrated already. */
bool profile_task(const settings *point, model_costs *costs, GError **error);

#endif
