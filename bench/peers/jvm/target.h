/* A Java pool as a workload_target. */
#ifndef BENCH_PEERS_JVM_TARGET_H
#define BENCH_PEERS_JVM_TARGET_H

#include "bench/pools/pool.h"

/* Starts the JVM and warms it up, which takes about a second. */
bool jvm_target_open(const trial_context *trial, workload_target *target, GError **error);
void jvm_target_close(const workload_target *target, trial_record *record);

#endif
