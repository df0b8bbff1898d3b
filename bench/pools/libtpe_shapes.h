/* What the shapes fork-join and batches ask of libtpe, written as its users would. */
#ifndef BENCH_POOLS_LIBTPE_SHAPES_H
#define BENCH_POOLS_LIBTPE_SHAPES_H

#include "workloads/driver/driver.h"

#include <tpe.h>

/* As a workload_pool's fork_join. One pool at a time in a process. */
void libtpe_prepare_to_fork(tpe_pool *pool, bool stealing);
uint64_t libtpe_fork_join(void *handle, workload_leaf_fn leaf, uint64_t first, unsigned count);

/* As a workload_pool's submit_batch, but returns tpe_execute_batch's result. */
int libtpe_submit_batch(tpe_pool *pool, workload_task_fn run, uint64_t first, unsigned count,
                        size_t *accepted);

#endif
