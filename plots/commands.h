/* The commands that measure again what a page shows. NULL if there is none; free with g_free(). */
#ifndef PLOTS_COMMANDS_H
#define PLOTS_COMMANDS_H

#include "results/manifest.h"

/* The command that made the folder, but into a new one. */
char *command_to_repeat(const sweep_manifest *manifest);
char *command_for_point(const sweep_manifest *manifest, unsigned point);

/* The flags that give a point's settings. */
void command_append_settings(GString *line, const sweep_manifest *manifest, unsigned point);

#endif
