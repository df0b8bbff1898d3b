#include "bench/trial/process_status.h"

#include "workloads/machine/kernel_file.h"

#include <glib.h>

process_status process_status_of(pid_t process) {
    g_autofree char *folder = g_strdup_printf("/proc/%d", process);
    g_autofree char *status = kernel_file_text(folder, "status");
    return (process_status){number_after(status, "\nVmHWM:") * 1024,
                            number_after(status, "\nVmPeak:") * 1024,
                            number_after(status, "\nThreads:")};
}
