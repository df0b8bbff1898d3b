/* Runs the built poolbench as a user would, in a scratch folder. */
#ifndef TESTS_BENCH_SUPPORT_H
#define TESTS_BENCH_SUPPORT_H

#include "tests/scratch.h"

#include <jansson.h>

typedef struct {
    int status; /* 128 and the signal, if one ended it */
    char *out, *err;
} finished;

void finished_free(finished *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finished, finished_free)

/* A command for sh, in which $POOLBENCH is the program and $PLUGIN the misbehaving plug-in. */
finished *shell(const char *command);

/* The program with these arguments, which must end with `status`. */
finished *poolbench(int status, const char *arguments);

/* The same, for one whose stderr must hold `message`. */
void assert_says(int status, const char *arguments, const char *message);

/* The same, for one that prints JSON and succeeds. */
json_t *poolbench_json(const char *arguments);

/* `path` is keys between dots: "latency_ns.p99". The member must exist. */
json_t *json_at(json_t *json, const char *path);
double number_at(json_t *json, const char *path);
const char *text_at(json_t *json, const char *path);

#endif
