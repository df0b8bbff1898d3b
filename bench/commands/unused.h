/* The settings that a command has no use for. As flags they are hidden and refused, but a script
 * may hold them for other commands. */
#ifndef BENCH_COMMANDS_UNUSED_H
#define BENCH_COMMANDS_UNUSED_H

#include "bench/settings/request.h"

bool setting_is_unused(const char *command, setting_id id);

/* Names the commands that take the flag. */
bool refuse_unused_flags(const char *command, const request *flags, GError **error);

/* For a command that writes a page only with --out. `given` may hold a script's settings too. */
bool refuse_page_flags(const request *given, GError **error);

#endif
