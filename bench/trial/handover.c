/* The arguments are a handover in Base64, and then the texts that its scenario points to: the same
 * program is at both ends. */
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

/* Of const char **, for each text that the scenario has. Any other pointer in it is not for a
 * trial. */
static GPtrArray *texts_of(scenario *whole) {
    GPtrArray *texts = g_ptr_array_new();
    for (size_t i = 0; i < WORKLOAD_MAX_POOLS; i++) {
        g_ptr_array_add(texts, &whole->pools[i].kind);
        g_ptr_array_add(texts, &whole->pools[i].own_queue);
    }
    g_ptr_array_add(texts, &whole->load.task.plugin_path);
    g_ptr_array_add(texts, &whole->load.task.plugin_argument);
    for (unsigned i = texts->len; i-- > 0;)
        if (!*(const char **)texts->pdata[i])
            g_ptr_array_remove_index(texts, i);
    return texts;
}

char **handover_write(const handover *order, int *requests_file, GError **error) {
    const request_log *log = &order->log;
    *requests_file = log->count ? memfd_create("requests", MFD_CLOEXEC) : -1;
    if (log->count && (*requests_file < 0 || !write_all(*requests_file, log->requests,
                                                        log->count * sizeof *log->requests))) {
        failure(error, "cannot hand the log to a trial: %s", g_strerror(errno));
        if (*requests_file >= 0)
            close(*requests_file);
        return NULL;
    }
    scenario whole = order->whole;
    g_autoptr(GPtrArray) texts = texts_of(&whole);
    char **arguments = g_new0(char *, texts->len + 2);
    arguments[0] = g_base64_encode((const void *)order, sizeof *order);
    for (unsigned i = 0; i < texts->len; i++)
        arguments[i + 1] = g_strdup(*(const char **)texts->pdata[i]);
    return arguments;
}

const handover *handover_read(char **arguments, int requests_file, GError **error) {
    static handover order;
    size_t size = 0;
    g_autofree void *bytes = g_base64_decode(arguments[0] ? arguments[0] : "", &size);
    if (size != sizeof order) {
        bad_input(error, "only poolbench itself starts a trial; see poolbench run --help");
        return NULL;
    }
    memcpy(&order, bytes, size);
    g_autoptr(GPtrArray) texts = texts_of(&order.whole);
    for (unsigned i = 0; i < texts->len; i++)
        *(const char **)texts->pdata[i] = arguments[i + 1];
    order.whole.log = (log_origin){0};
    if (order.log.count == 0)
        return &order;

    /* Populated, so that no page fault falls within the measurement. */
    order.log.requests = mmap(NULL, order.log.count * sizeof(log_request), PROT_READ,
                              MAP_SHARED | MAP_POPULATE, requests_file, 0);
    if (order.log.requests == MAP_FAILED) {
        failure(error, "cannot take over the log: %s", g_strerror(errno));
        return NULL;
    }
    close(requests_file);
    order.log.summary = NULL;
    order.whole.load.log = &order.log;
    return &order;
}
