#include "bench/trial/process_status.h"

#include <glib.h>
#include <string.h>

static uint64_t field(const char *status, const char *label) {
    const char *line = strstr(status, label);
    return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

process_status process_status_of(pid_t process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/status", process);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return (process_status){0};
    return (process_status){field(status, "\nVmHWM:") * 1024, field(status, "\nVmPeak:") * 1024,
                            field(status, "\nThreads:")};
}
