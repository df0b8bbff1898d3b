/* How a function reports a problem. Every message is complete and fit to show to the user. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,    /* the work failed, or a target was not met */
    STATUS_BAD_INPUT = 2, /* bad usage or input: the same command can never succeed */
} exit_status;

/* The code of an error in this domain is its exit_status. */
#define STATUS_ERROR g_quark_from_static_string("poolbench")

/* Sets `error` and returns false, so that a check reads `return bad_input(error, ...)`. */
G_GNUC_PRINTF(4, 5)
static inline bool error_set(GError **error, GQuark domain, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(domain, code, format, arguments));
    va_end(arguments);
    return false;
}

#define bad_input(error, ...) error_set(error, STATUS_ERROR, STATUS_BAD_INPUT, __VA_ARGS__)
#define failure(error, ...) error_set(error, STATUS_ERROR, STATUS_FAILED, __VA_ARGS__)

#endif
