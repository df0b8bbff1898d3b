/* How anything under bench/ reports a problem, and the exit status that it leads to. */
#ifndef BENCH_SUPPORT_ERROR_H
#define BENCH_SUPPORT_ERROR_H

#include "workloads/error.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,    /* the work failed, or a target was not met */
    STATUS_BAD_INPUT = 2, /* bad usage or input: the same command can never succeed */
} exit_status;

/* The code of an error in this domain is its exit_status. */
#define BENCH_ERROR bench_error_quark()
GQuark bench_error_quark(void);

/* Both set `error` and return false, so that a check reads `return bad_input(error, ...)`. */
bool bad_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For an error of any domain. What is not known to be the user's mistake is a failure. */
exit_status status_of(const GError *error);

/* One line on stderr, for something that does not stop the command. */
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* From now on, an allocation that GLib cannot make ends the process with a message and
 * STATUS_FAILED, and not with an abort. */
void fail_when_out_of_memory(void);

#endif
