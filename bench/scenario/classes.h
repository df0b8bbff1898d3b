/* The part of resolve.c that turns the settings of classes and resources into a workload's. */
#ifndef BENCH_SCENARIO_CLASSES_H
#define BENCH_SCENARIO_CLASSES_H

#include "bench/settings/settings.h"
#include "workloads/model/spec.h"

/* `one` may be NULL, for no time at all. */
distribution distribution_of_value(const parsed_value *one, double scale);

/* The settings have passed class_settings_check. The classes last as long as the process. */
void resolve_classes(const settings *point, double slowdown, workload_spec *load);

#endif
