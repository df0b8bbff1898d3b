#include "workloads/log/error.h"

#include <string.h>

enum { EXCERPT_BYTES = 120 };

GQuark log_error_quark(void) {
    return g_quark_from_static_string("log-error");
}

bool log_fail(GError **error, log_error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LOG_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

char *log_excerpt(const char *text) {
    size_t length = strnlen(text, EXCERPT_BYTES);
    g_autofree char *start = g_utf8_make_valid(text, (gssize)length);
    for (char *c = start; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return g_strconcat(start, text[length] ? "..." : "", NULL);
}
