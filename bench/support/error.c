#include "bench/support/error.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

exit_status status_of(const GError *error) {
    if (g_error_matches(error, WORKLOAD_ERROR, WORKLOAD_ERROR_INPUT) ||
        g_error_matches(error, WORKLOAD_ERROR, WORKLOAD_ERROR_UNAVAILABLE))
        return STATUS_BAD_INPUT;
    if (error->domain == G_OPTION_ERROR || error->domain == SETTING_ERROR)
        return STATUS_BAD_INPUT;
    return error->domain == STATUS_ERROR ? (exit_status)error->code : STATUS_FAILED;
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
