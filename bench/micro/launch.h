/* How poolbench starts the program that holds the microbenchmarks. */
#ifndef BENCH_MICRO_LAUNCH_H
#define BENCH_MICRO_LAUNCH_H

#include "bench/support/error.h"

/* The program, then our defaults, then `flags`: of two equal flags the later wins. Both lists end
 * with NULL. */
char **micro_command_line(const char *const *defaults, const char *const *flags);

#endif
