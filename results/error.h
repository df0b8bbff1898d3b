/* The errors of results/ and plots/. Every message is complete and fit to show to the user. */
#ifndef RESULTS_ERROR_H
#define RESULTS_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define RESULTS_ERROR (results_error_quark())
GQuark results_error_quark(void);

/* Each code is the exit status that it calls for. */
typedef enum {
    RESULTS_ERROR_FAILED = 1, /* a full disk, a missing gnuplot */
    RESULTS_ERROR_INPUT = 2,  /* a damaged, newer, busy or foreign folder; a bad figure */
} results_error_code;

/* Sets `error` and returns false, so that a caller can `return results_fail(...)`. */
bool results_fail(GError **error, results_error_code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#endif
