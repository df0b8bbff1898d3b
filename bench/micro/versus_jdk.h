/* Futures and timers, timed in libtpe and then in the JDK. */
#ifndef BENCH_MICRO_VERSUS_JDK_H
#define BENCH_MICRO_VERSUS_JDK_H

#include "bench/support/error.h"

/* Prints a table of times and ratios, or the same as JSON. `flags` are Google Benchmark's, and end
 * with NULL. */
bool micro_versus_jdk(const char *const *flags, bool json, GError **error);

#endif
