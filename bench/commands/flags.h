/* The settings table as command-line flags. */
#ifndef BENCH_COMMANDS_FLAGS_H
#define BENCH_COMMANDS_FLAGS_H

#include "bench/commands/command.h"
#include "bench/settings/request.h"

/* As command_parse, with a flag for every setting besides. Returns those given, or NULL. */
request *command_parse_settings(const command *self, const GOptionEntry *flags, int least, int most,
                                int *argc, char ***argv, GError **error);

/* For a command that takes one point: those flags, over the script that an operand may name. */
request *command_parse_scenario(const command *self, const GOptionEntry *flags, int *argc,
                                char ***argv, GError **error);

/* The same, with --out for a page, and --json. */
request *command_parse_for_page(const command *self, char **out, gboolean *json, int *argc,
                                char ***argv, GError **error);

/* As command_parse_settings, with no flags but the settings in `names`, a NULL-terminated list. */
request *command_parse_some_settings(const command *self, const char *const *names, int operands,
                                     int *argc, char ***argv, GError **error);

/* The same, with `flags` and the settings that say how to read a log, and at most one operand. */
request *command_parse_log_settings(const command *self, const GOptionEntry *flags, int *argc,
                                    char ***argv, GError **error);

#endif
