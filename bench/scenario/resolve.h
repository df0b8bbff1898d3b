/* The one place where settings become a scenario. */
#ifndef BENCH_SCENARIO_RESOLVE_H
#define BENCH_SCENARIO_RESOLVE_H

#include "bench/scenario/scenario.h"
#include "bench/settings/settings.h"

/* From complete settings. Nothing is checked, a log is not read, and the targets are left out. */
scenario scenario_of(const settings *point);

#endif
