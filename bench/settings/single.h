/* A request for one point. */
#ifndef BENCH_SETTINGS_SINGLE_H
#define BENCH_SETTINGS_SINGLE_H

#include "bench/settings/request.h"

/* Gives `given` the one value of every setting, dotted ones too, and the targets. A list is bad
 * input. `cpus` is what 1x stands for, unless `cpus` is given. */
bool request_single(const request *self, double cpus, settings *given, GError **error);

#endif
