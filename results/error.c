#include "results/error.h"

G_DEFINE_QUARK(poolbench_results_error, results_error)

bool results_fail(GError **error, results_error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(RESULTS_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}
