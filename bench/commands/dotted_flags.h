/* Flags such as --pools.web.max, whose names no table can list. */
#ifndef BENCH_COMMANDS_DOTTED_FLAGS_H
#define BENCH_COMMANDS_DOTTED_FLAGS_H

#include "bench/settings/request.h"

/* Moves them, with their values, from the arguments into `given`. */
bool take_dotted_flags(request *given, int *argc, char **argv, GError **error);

#endif
