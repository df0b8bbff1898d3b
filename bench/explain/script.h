/* A script for `poolbench explain`: one command a line. docs/explain.md has the language. */
#ifndef BENCH_EXPLAIN_SCRIPT_H
#define BENCH_EXPLAIN_SCRIPT_H

#include "bench/support/error.h"

#include <tpe.h>

enum { LIMIT_EXPLAIN_BYTES = 16 << 20 };

typedef enum {
    VERB_POOL,
    VERB_EXECUTE,
    VERB_SUBMIT,
    VERB_FINISH,
    VERB_FAIL,
    VERB_CANCEL,
    VERB_STATUS,
    VERB_REMOVE,
    VERB_PURGE,
    VERB_PRESTART,
    VERB_PRESTART_ALL,
    VERB_SET,
    VERB_EXPIRE,
    VERB_SHUTDOWN,
    VERB_SHUTDOWN_NOW,
    VERB_COUNT
} explain_verb;

typedef enum {
    OPTION_CORE,
    OPTION_MAX,
    OPTION_QUEUE,
    OPTION_REJECT,
    OPTION_CORE_TIMEOUT,
    OPTION_PRIORITY,
    OPTION_STUBBORN,
    OPTION_INTERRUPT,
    OPTION_COUNT
} explain_option;

typedef struct {
    int line;
    char *text; /* as typed, with one space between words */
    explain_verb verb;
    unsigned task; /* tasks are numbered in order of submission */
    bool given[OPTION_COUNT];
    int values[OPTION_COUNT]; /* of the numbers and of core-timeout */
} explain_step;

typedef struct {
    tpe_config config;     /* what the `pool` command says */
    GArray *steps;         /* of explain_step; the first is that command */
    GPtrArray *task_names; /* by number */
} explain_script;

/* Checks all that can be checked without running it. On bad input, NULL and a message that starts
 * with `path` and the line. */
explain_script *explain_parse(const char *path, const char *text, size_t length, GError **error);
void explain_script_free(explain_script *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(explain_script, explain_script_free)

#endif
