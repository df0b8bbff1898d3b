/* The lists and ranges that a setting takes in a sweep: "1, 2, 4", "[1, 2]", "1..8",
 * "1000/s..5000/s step 1000/s", "1..4x times 2". */
#ifndef BENCH_SETTINGS_LIST_H
#define BENCH_SETTINGS_LIST_H

#include "bench/settings/value.h"

/* Appends the values (const parsed_value *). Fails as value_parse does. */
bool list_parse(setting_id id, const char *text, double cpus, GPtrArray *values, GError **error);

#endif
