/* Latency targets: the setting `slo`, and a class's own. */
#ifndef BENCH_SETTINGS_SLO_H
#define BENCH_SETTINGS_SLO_H

#include "bench/settings/request.h"
#include "results/metric.h"

struct slo_target {
    const char *class_name; /* interned; NULL for all requests together */
    const parsed_value *value;
    const char *setting; /* that gave it: "slo" or "classes.item.slo" */
};

/* Gives `given` all the targets, and as its `slo` the first that names no class. The setting `slo`
 * wins over a class's own for the same statistic. Fails with a SETTING_ERROR. */
bool slo_take(const request *source, settings *given, GError **error);

/* The latency that a value of `slo` names. */
metric_id slo_value_metric(const parsed_value *value);

/* Refuses a target that no run of these settings could meet or miss. */
bool slo_check(const settings *given, GError **error);

#endif
