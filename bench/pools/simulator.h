/* Between a scenario and the model. */
#ifndef BENCH_POOLS_SIMULATOR_H
#define BENCH_POOLS_SIMULATOR_H

#include "bench/pools/pool.h"

model_pool model_pool_of(const scenario *whole, const pool_spec *pool);

/* Whether the pool has room for every client, but not if the workers are slow to come back. How
 * many it refuses is then up to the scheduler, and varies tenfold between real runs. */
bool model_is_unsure(const scenario *whole);

/* Runs the model, and fills in the record as a real trial would. */
void model_record(const workload_spec *spec, const model_pool *pools, const model_machine *host,
                  trial_record *record);

/* The same, for a run that has been made. */
void model_result_record(const workload_spec *spec, const model_pool *pools,
                         const model_machine *host, const model_result *result,
                         trial_record *record);

#endif
