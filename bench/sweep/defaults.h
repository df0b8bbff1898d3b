/* Completes the settings that the user gave. */
#ifndef BENCH_SWEEP_DEFAULTS_H
#define BENCH_SWEEP_DEFAULTS_H

#include "bench/pools/pool.h"
#include "bench/settings/settings.h"

/* Fills in, from the strongest source to the weakest: the preset, the named workload, the pool's
 * own defaults, what follows from other settings, and the table's defaults. A default that has no
 * effect is left unset, and a given value that has none is marked idle. `cpus` is the machine's.
 * Each named pool is completed in the same way. Fails on an unknown pool, queue or workload. */
bool defaults_apply(settings *point, double cpus, GError **error);

/* The value that `pairs` ("core=1 max=1"; may be NULL) has for a setting, or NULL. */
const parsed_value *implied_value(const char *pairs, setting_id id);

/* What a setting needs to have any effect, as "a rate"; NULL if it always has one. */
const char *setting_needs(setting_id id);

/* True also of every setting that is not about the pool. */
bool pool_honours(const pool_kind *pool, setting_id id);

#endif
