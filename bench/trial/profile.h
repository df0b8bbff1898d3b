/* The machine that the model plays on, with what it cannot work out measured in short real trials.
 */
#ifndef BENCH_TRIAL_PROFILE_H
#define BENCH_TRIAL_PROFILE_H

#include "bench/model/model.h"

#include <jansson.h>

/* `known` is an object of what has been measured already. What is measured now is added to it, and
 * gives the same costs after it has been stored and read back. */

/* Sets extra_cpu and extra_block, if the task has a part whose time is not known. */
bool profile_task(json_t *known, const scenario *whole, model_costs *costs, GError **error);

/* Takes from 50 ms to half a second if nothing is known. */
bool profile_machine_once(json_t *known, const scenario *whole, const machine *host,
                          model_machine *modelled, GError **error);

/* The same, afresh. */
bool profile_machine(const scenario *whole, const machine *host, model_machine *modelled,
                     GError **error);

#endif
