/* The machine that the model plays on, with what it cannot work out measured in short real trials.
 */
#ifndef BENCH_TRIAL_PROFILE_H
#define BENCH_TRIAL_PROFILE_H

#include "bench/model/model.h"

/* Takes from 50 ms to half a second. */
bool profile_machine(const scenario *whole, const machine *host, model_machine *modelled,
                     GError **error);

#endif
