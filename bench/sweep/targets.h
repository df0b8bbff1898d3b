/* A point's latency targets, matched with the classes of its scenario or its log. */
#ifndef BENCH_SWEEP_TARGETS_H
#define BENCH_SWEEP_TARGETS_H

#include "bench/settings/settings.h"
#include "bench/trial/harness.h"

/* Fills in whole->targets. A log must have been read. An unknown class is a SETTING_ERROR. */
bool targets_resolve(harness *shared, const settings *point, scenario *whole, GError **error);

#endif
