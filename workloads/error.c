#include "workloads/error.h"

G_DEFINE_QUARK(poolbench_workload_error, workload_error)

bool workload_fail(GError **error, workload_error code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(WORKLOAD_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}
