/* A Java pool as a workload_pool. */
#ifndef BENCH_PEERS_JVM_BRIDGE_H
#define BENCH_PEERS_JVM_BRIDGE_H

#include "bench/pools/pool.h"

/* The first starts the JVM and warms it up, which takes about a second for each kind of pool. */
bool jvm_pool_open(const trial_context *trial, workload_pool *driven, GError **error);
void jvm_pool_close(const workload_pool *driven, trial_record *record);

#endif
