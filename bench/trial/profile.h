/* The machine that the model plays on, with what it cannot work out measured in short real trials.
 */
#ifndef BENCH_TRIAL_PROFILE_H
#define BENCH_TRIAL_PROFILE_H

#include "bench/model/model.h"

/* Sets extra_cpu and extra_block, if the task has a part whose time is not known. */
bool profile_task(const scenario *whole, model_costs *costs, GError **error);

/* Takes from 50 ms to half a second. */
bool profile_machine(const scenario *whole, const machine *host, model_machine *modelled,
                     GError **error);

#endif
