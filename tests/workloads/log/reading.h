/* Reads a log from a string, for the tests of its formats. */
#ifndef TESTS_WORKLOADS_LOG_READING_H
#define TESTS_WORKLOADS_LOG_READING_H

#include "workloads/log/log.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define NO_OPTIONS ((log_options){0})

/* Fails the test if the log is refused. */
log_file *read_text(const char *text, log_options options);

/* `expected` is "FORMAT: ARRIVAL+DURATION CLASS, ..." in milliseconds, with " failed" after a
 * request that failed and " unknown" after one whose cost is not known. */
void expect_requests(const char *text, log_options options, const char *expected);

/* `part` is in those requests with a full stop and the notes after them, or else in "refused: " and
 * the message. */
void expect_of_name(const char *name, log_options options, const char *part);

void expect_note(const char *text, log_options options, size_t left_out, const char *note);
void expect_refusal(const char *text, log_options options, const char *reason);
void expect_bytes_refused(const char *bytes, size_t size, const char *reason);

#endif
