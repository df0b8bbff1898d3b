#ifndef WORKLOADS_LOG_ERROR_H
#define WORKLOADS_LOG_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Every failure is bad input; the message names the file and, where it can, line, column, value. */
#define LOG_ERROR (log_error_quark())
GQuark log_error_quark(void);

typedef enum { LOG_ERROR_UNREADABLE, LOG_ERROR_INVALID, LOG_ERROR_LIMIT } log_error_code;

/* Sets `error` and returns false. */
bool log_fail(GError **error, log_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Text from a file, made fit for a message: short, on one line, and valid UTF-8. */
char *log_excerpt(const char *text);

#endif
