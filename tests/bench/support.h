/* Runs the built poolbench as a user would, in a scratch folder. */
#ifndef TESTS_BENCH_SUPPORT_H
#define TESTS_BENCH_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <jansson.h>
#include <string.h>

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr((text), (part)))                                                               \
            fail_msg("'%s' is not in: %s", (part), (text));                                        \
    } while (0)

typedef struct {
    int status; /* 128 and the signal, if one ended it */
    char *out, *err;
} finished;

void finished_free(finished *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finished, finished_free)

/* A cmocka set-up and teardown: a new, empty current folder. */
int enter_scratch(void **state);
int leave_scratch(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

/* A command for sh, in which $POOLBENCH is the program and $PLUGIN the misbehaving plug-in. */
finished *shell(const char *command);

/* The program with these arguments, which must end with `status`. */
finished *poolbench(int status, const char *arguments);

/* The same, for one that prints JSON and succeeds. */
json_t *poolbench_json(const char *arguments);

/* `path` is keys between dots: "latency_ns.p99". The member must exist. */
json_t *json_at(json_t *json, const char *path);
double number_at(json_t *json, const char *path);

void write_file(const char *path, const char *text);
char *read_file(const char *path);

#endif
