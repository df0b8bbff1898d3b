/* Measures, in short real trials, what the model cannot work out. */
#ifndef BENCH_TRIAL_PROFILE_H
#define BENCH_TRIAL_PROFILE_H

#include "bench/model/model.h"
#include "bench/settings/settings.h"

/* Sets the extra costs, if the task has a plug-in, a working set or a large allocation. The other
 * costs must be calibrated already. */
bool profile_task(const settings *point, model_costs *costs, GError **error);

/* Whether clients can come back, to a full queue, before the workers that answered them. */
bool clients_race_workers(const settings *point);

/* Sets overtaken_share, if they can. */
bool profile_race(const settings *point, bool on_one_cpu, model_costs *costs, GError **error);

#endif
