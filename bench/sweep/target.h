/* The setting `slo`, as `run` and `tune` both read it. */
#ifndef BENCH_SWEEP_TARGET_H
#define BENCH_SWEEP_TARGET_H

#include "bench/settings/settings.h"
#include "results/metric.h"

/* The latency that it names; p99 if there is no target. */
metric_id target_metric(const settings *given);

/* Refuses a target that no run of these settings could meet or miss. */
bool target_check(const settings *given, GError **error);

#endif
