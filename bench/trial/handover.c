/* The arguments are a handover and its classes in Base64, and then the texts that they point to:
 * the same program is at both ends. */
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

/* A handover with what it points to. */
typedef struct {
    handover order;
    char *log_class_names[WORKLOAD_MAX_CLASSES];
    task_class classes[WORKLOAD_MAX_CLASSES]; /* last, as only those in use are sent */
} parcel;

static size_t size_of(const parcel *sent) {
    return offsetof(parcel, classes) + sent->order.whole.load.class_count * sizeof(task_class);
}

/* Of const char **, for each text that it has. Any other pointer in it is not for a trial. */
static GPtrArray *texts_of(parcel *sent) {
    scenario *whole = &sent->order.whole;
    GPtrArray *texts = g_ptr_array_new();
    for (size_t i = 0; i < WORKLOAD_MAX_POOLS; i++) {
        g_ptr_array_add(texts, &whole->pools[i].name);
        g_ptr_array_add(texts, &whole->pools[i].kind);
        g_ptr_array_add(texts, &whole->pools[i].own_queue);
    }
    for (size_t i = 0; i < WORKLOAD_MAX_CLASSES; i++) {
        g_ptr_array_add(texts, &sent->classes[i].name);
        g_ptr_array_add(texts, &sent->log_class_names[i]);
    }
    for (size_t i = 0; i < WORKLOAD_MAX_RESOURCES; i++)
        g_ptr_array_add(texts, &whole->load.resources[i].name);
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
    if (log->count &&
        (*requests_file < 0 ||
         !write_all(*requests_file, log->requests, log->count * sizeof *log->requests) ||
         !write_all(*requests_file, log->classes, log->classes ? log->count : 0))) {
        failure(error, "cannot hand the log to a trial: %s", g_strerror(errno));
        if (*requests_file >= 0)
            close(*requests_file);
        return NULL;
    }
    g_autofree parcel *sent = g_new0(parcel, 1);
    sent->order = *order;
    for (unsigned i = 0; i < order->whole.load.class_count; i++)
        sent->classes[i] = order->whole.load.classes[i];
    for (unsigned i = 0; i < log->class_count; i++)
        sent->log_class_names[i] = log->class_names[i];
    g_autoptr(GPtrArray) texts = texts_of(sent);
    char **arguments = g_new0(char *, texts->len + 2);
    arguments[0] = g_base64_encode((const void *)sent, size_of(sent));
    for (unsigned i = 0; i < texts->len; i++)
        arguments[i + 1] = g_strdup(*(const char **)texts->pdata[i]);
    return arguments;
}

const handover *handover_read(char **arguments, int requests_file, GError **error) {
    static parcel sent;
    handover *order = &sent.order;
    size_t size = 0;
    g_autofree void *bytes = g_base64_decode(arguments[0] ? arguments[0] : "", &size);
    if (size > 0)
        memcpy(&sent, bytes, MIN(size, sizeof sent));
    if (size > sizeof sent || size != size_of(&sent)) {
        bad_input(error, "only poolbench itself starts a trial; see poolbench run --help");
        return NULL;
    }
    g_autoptr(GPtrArray) texts = texts_of(&sent);
    for (unsigned i = 0; i < texts->len; i++)
        *(const char **)texts->pdata[i] = arguments[i + 1];
    order->whole.load.classes = sent.classes;
    order->whole.log = (log_origin){0};
    request_log *log = &order->log;
    if (log->count == 0)
        return order;

    /* Populated, so that no page fault falls within the measurement. */
    log->requests = mmap(NULL, log->count * (sizeof(log_request) + (log->classes ? 1 : 0)),
                         PROT_READ, MAP_SHARED | MAP_POPULATE, requests_file, 0);
    if (log->requests == MAP_FAILED) {
        failure(error, "cannot take over the log: %s", g_strerror(errno));
        return NULL;
    }
    close(requests_file);
    log->classes = log->classes ? (uint8_t *)(log->requests + log->count) : NULL;
    log->class_names = sent.log_class_names;
    log->summary = NULL;
    order->whole.load.log = log;
    return order;
}
