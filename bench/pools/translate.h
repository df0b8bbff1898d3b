/* Between a point's settings and the model. */
#ifndef BENCH_POOLS_TRANSLATE_H
#define BENCH_POOLS_TRANSLATE_H

#include "bench/model/model.h"
#include "bench/settings/settings.h"
#include "results/record.h"

model_pool model_pool_of(const settings *point);

/* Whether the pool has room for every client, but not if the workers are slow to come back. How
 * many it refuses is then up to the scheduler, and varies tenfold between real runs. */
bool model_is_unsure(const settings *point);

/* Calibrates, and profiles for real what the model cannot work out, so it takes from 50 ms to
 * half a second. */
bool model_machine_of(const settings *point, const machine *host, model_machine *modelled,
                      GError **error);

/* Runs the model, and fills in the record as a real trial would. */
void model_record(const workload_spec *spec, const model_pool *pool, const model_machine *host,
                  trial_record *record);

#endif
