#ifndef BENCH_COMMANDS_RUN_H
#define BENCH_COMMANDS_RUN_H

#include "bench/commands/command.h"

/* The body of `run`, for real or in the simulator. */
bool run_one_point(const command *self, bool simulated, int argc, char **argv, GError **error);

#endif
