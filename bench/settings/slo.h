/* The setting `slo`, as `run` and `tune` both read it. */
#ifndef BENCH_SETTINGS_SLO_H
#define BENCH_SETTINGS_SLO_H

#include "bench/settings/settings.h"
#include "results/metric.h"

/* The latency that it names; p99 if there is no target. */
metric_id slo_metric(const settings *given);

/* Refuses a target that no run of these settings could meet or miss. */
bool slo_check(const settings *given, GError **error);

#endif
