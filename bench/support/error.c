#include "bench/support/error.h"

#include "results/error.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

GQuark bench_error_quark(void) {
    return g_quark_from_static_string("poolbench");
}

static void set_error(GError **error, exit_status status, const char *format, va_list arguments) {
    g_propagate_error(error, g_error_new_valist(BENCH_ERROR, (int)status, format, arguments));
}

bool bad_input(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool failure(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, STATUS_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

exit_status status_of(const GError *error) {
    if (g_error_matches(error, WORKLOAD_ERROR, WORKLOAD_ERROR_INPUT) ||
        g_error_matches(error, WORKLOAD_ERROR, WORKLOAD_ERROR_UNAVAILABLE))
        return STATUS_BAD_INPUT;
    if (error->domain == G_OPTION_ERROR || error->domain == SETTING_ERROR)
        return STATUS_BAD_INPUT;
    bool carries_status = error->domain == BENCH_ERROR || error->domain == RESULTS_ERROR;
    return carries_status ? (exit_status)error->code : STATUS_FAILED;
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "poolbench: warning: %s\n", message);
}

/* GLib marks a failed allocation by its words alone. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                          void *data) {
    if (strstr(message, "failed to allocate")) {
        fputs("poolbench: not enough memory; use a shorter log or a smaller load, or raise the "
              "limit (ulimit -v)\n",
              stderr);
        _exit(STATUS_FAILED);
    }
    g_log_default_handler(domain, level, message, data);
}

void fail_when_out_of_memory(void) {
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
}
