#include "workloads/error.h"

/* GLib's macro fixes the names of these. */
typedef setting_fault SettingErrorPrivate;

static void setting_error_private_init(setting_fault *fault) {
    *fault = (setting_fault){0};
}

static void setting_error_private_copy(const setting_fault *from, setting_fault *to) {
    *to = (setting_fault){g_strdup(from->setting), g_strdup(from->problem), g_strdup(from->remedy)};
}

static void setting_error_private_clear(setting_fault *fault) {
    g_free(fault->setting);
    g_free(fault->problem);
    g_free(fault->remedy);
}

G_DEFINE_EXTENDED_ERROR(SettingError, setting_error) // NOLINT(*-int-to-ptr): within GLib

bool refuse_setting(GError **error, const char *setting, const char *remedy, const char *format,
                    ...) {
    va_list arguments;
    va_start(arguments, format);
    setting_fault fault = {g_strdup(setting), g_strdup_vprintf(format, arguments),
                           g_strdup(remedy)};
    va_end(arguments);
    GError *made = g_error_new(SETTING_ERROR, 0, "%s: %s%s%s", setting, fault.problem,
                               remedy ? "; " : "", remedy ? remedy : "");
    *setting_error_get_private(made) = fault;
    g_propagate_error(error, made);
    return false;
}

const setting_fault *setting_fault_of(const GError *error) {
    return error && error->domain == SETTING_ERROR ? setting_error_get_private(error) : NULL;
}
