/* The man page and bash completion, written at build time so that neither can fall behind. */
#ifndef PACKAGING_MANUAL_MANUAL_H
#define PACKAGING_MANUAL_MANUAL_H

#include "bench/commands/command.h"
#include "bench/settings/table.h"

typedef struct {
    char *name;
    char *placeholder; /* "" for a switch */
    char *help;
} flag_help;

typedef struct {
    const command *row;
    GPtrArray *own_flags; /* of flag_help */
    bool takes_settings;
    bool uses[SETTING_COUNT]; /* if it does: which of them */
} command_help;

typedef struct {
    GPtrArray *commands; /* of command_help */
    flag_help *settings[SETTING_COUNT];
} manual;

/* A command names its own flags only as it runs, so this asks `program` for each one's help. */
bool manual_read(manual *self, const char *program, GError **error);
void manual_clear(manual *self);

/* Both write to stdout. */
void print_man_page(const manual *self);
void print_completion(const manual *self);

#endif
