/* A command's --help, which is short, and its --help-all. */
#ifndef BENCH_COMMANDS_HELP_H
#define BENCH_COMMANDS_HELP_H

#include "bench/commands/command.h"

/* `context` holds the command's flags. Free with g_free(). */
char *help_text(const command *self, GOptionContext *context, bool all);

#endif
