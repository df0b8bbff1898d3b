/* The file is a request_log followed by its requests: the same program is at both ends. */
#include "bench/trial/handover.h"

#include "bench/support/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static bool write_all(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)bytes + done, size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

int handover_write(const request_log *log, GError **error) {
    int file = memfd_create("requests", MFD_CLOEXEC);
    if (file >= 0 && write_all(file, log, sizeof *log) &&
        write_all(file, log->requests, log->count * sizeof *log->requests))
        return file;
    failure(error, "cannot hand the log to a trial: %s", g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

const request_log *handover_read(int file, GError **error) {
    /* Populated, so that no page fault falls within the measurement. */
    request_log *log = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_POPULATE, file, 0);
    if (log == MAP_FAILED) {
        failure(error, "cannot take over the log: %s", g_strerror(errno));
        return NULL;
    }
    close(file);
    log->requests = (log_request *)(log + 1);
    log->summary = NULL;
    return log;
}
