/* For what uses libtpe's pools outside a trial. */
#ifndef BENCH_POOLS_LIBTPE_H
#define BENCH_POOLS_LIBTPE_H

#include "bench/pools/pool.h"

#include <tpe.h>

bool pool_is_libtpe(const pool_kind *pool);

/* The map of CPUs to nodes is the caller's to add. */
tpe_variant libtpe_variant(const pool_spec *pool);

#endif
