/* A poolbench command: one file in this folder and one row in table.c. */
#ifndef BENCH_COMMANDS_COMMAND_H
#define BENCH_COMMANDS_COMMAND_H

#include "bench/support/error.h"

typedef struct command {
    const char *name;
    const char *operands; /* for the usage line: "FILE --out DIR" */
    const char *summary;  /* one line, lower case */
    const char *example;  /* whole command lines, one a line */
    const char *chooses;  /* optional: the settings that it works out unless given, as "core max" */
    const char *common;   /* optional: the only flags that --help shows, as "rate slo json" */
    const char *note;     /* optional: a line under those flags */
    /* argv[0] is the command's name. On false with `error` set, main prints the message and exits
     * with status_of(error). False with no error is exit 1 in silence: a target was not met and
     * the output has said so. */
    bool (*run)(const struct command *self, int argc, char **argv, GError **error);
} command;

/* Flags that several commands have. */
static inline GOptionEntry json_flag(gboolean *json) {
    return (GOptionEntry){"json", 0, 0, G_OPTION_ARG_NONE, json, "Print JSON", NULL};
}

static inline GOptionEntry page_flag(char **out) {
    return (GOptionEntry){
        "out", 0, 0, G_OPTION_ARG_FILENAME, out, "Write a page to share, and its records, here",
        "DIR"};
}

static inline GOptionEntry png_flag(gboolean *png) {
    return (GOptionEntry){"png", 0, 0, G_OPTION_ARG_NONE, png, "Draw the figures as PNG too", NULL};
}

static inline GOptionEntry pdf_flag(gboolean *pdf) {
    return (GOptionEntry){"pdf", 0, 0, G_OPTION_ARG_NONE, pdf, "Draw the figures as PDF too", NULL};
}

/* In the order of `poolbench --help`; NULL-terminated. */
extern const command *const command_table[];

/* Parses `flags` (may be NULL) and leaves the operands in (*argv)[1] onwards. Answers --help and
 * exits. An unknown flag, or a number of operands outside least..most, is bad input. */
bool command_parse(const command *self, const GOptionEntry *flags, int least, int most, int *argc,
                   char ***argv, GError **error);

/* The same, with further groups of flags: a NULL-terminated list, which this takes over. `names`
 * lists their flags, for suggestions. */
bool command_parse_groups(const command *self, const GOptionEntry *flags, GOptionGroup **groups,
                          const char *const *names, int least, int most, int *argc, char ***argv,
                          GError **error);

#endif
