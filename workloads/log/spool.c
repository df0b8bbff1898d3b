/* Opens a log. Reading takes several passes, so all but one plain file is first copied, as text,
 * into a temporary file that has no name. */
#include "workloads/log/paths.h"
#include "workloads/log/source.h"
#include "workloads/log/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { WRITER_WAIT_MS = 3000 };

typedef struct {
    log_source *source;
    int64_t bytes;
    char last;
    uLong checksum; /* of the file being copied */
} spool;

static bool check_size(int64_t bytes, GError **error) {
    return bytes <= SOURCE_MOST_BYTES || workload_refuse(error, "larger than the limit of %d GiB",
                                                         (int)(SOURCE_MOST_BYTES >> 30));
}

static const char *advice_for_binary(const char *start, size_t size) {
    /* A zero for the record of the run, and then a version after its length in four bytes. */
    if (size > 6 && memcmp(start, "\0\0\0\0", 4) == 0 && g_ascii_isdigit(start[5]) &&
        start[6] == '.')
        return "this is Gatling's binary log, which only Gatling reads; use the text log of an "
               "older Gatling, or the server's access log";
    if (memmem(start, MIN(size, 16), "\6Result", strlen("\6Result")))
        return "these are vegeta's binary results; pass them through 'vegeta encode'";
    return "unpack anything but gzip, and save a spreadsheet as CSV in UTF-8";
}

/* Many times faster than parsing, so that a refusal comes at once. */
static bool count_lines(const char *text, size_t size, void *data, GError **error) {
    log_source *self = data;
    if (!self->line_end)
        self->line_end = !memchr(text, '\n', size) && memchr(text, '\r', size) ? '\r' : '\n';
    const char *end = text + strnlen(text, size);
    for (const char *at = memchr(text, self->line_end, (size_t)(end - text)); at;
         at = memchr(at + 1, self->line_end, (size_t)(end - at - 1)))
        self->lines++;
    if (end < text + size)
        return workload_refuse(error, "line %zu is not text; %s", self->lines,
                               advice_for_binary(text, size));
    return self->lines <= SOURCE_MOST_LINES + 1 ||
           workload_refuse(error, "longer than the limit of %d million lines",
                           SOURCE_MOST_LINES / 1000000);
}

static bool cannot_spool(GError **error) {
    return workload_fail(error, WORKLOAD_ERROR_SYSTEM,
                         "cannot unpack the log in %s: %s; set TMPDIR to another folder",
                         g_get_tmp_dir(), g_strerror(errno));
}

static bool append(const char *text, size_t size, void *data, GError **error) {
    spool *self = data;
    self->bytes += (int64_t)size;
    self->last = text[size - 1];
    self->checksum = crc32_z(self->checksum, (const Bytef *)text, size);
    if (!check_size(self->bytes, error) || !count_lines(text, size, self->source, error))
        return false;
    for (ssize_t written = 0; size; text += written, size -= (size_t)written) {
        written = write(self->source->file, text, size);
        if (written < 0)
            return cannot_spool(error);
    }
    return true;
}

/* A plain open would wait for ever on a named pipe that nobody writes to. */
static int open_input(const char *path, GError **error) {
    bool standard = g_str_equal(path, LOG_STANDARD_INPUT);
    int file = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0) {
        workload_refuse(error, "%s", g_strerror(errno));
    } else if (isatty(file)) {
        workload_refuse(error, "this is a terminal; pipe a log in, or name its file");
        close(file);
        file = -1;
    } else {
        poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, WRITER_WAIT_MS);
        fcntl(file, F_SETFL, fcntl(file, F_GETFL) & ~O_NONBLOCK);
    }
    return file;
}

static bool unpack_path(const char *path, text_sink *sink, void *data, GError **error) {
    int file = open_input(path, error);
    if (file < 0)
        return false;
    bool whole = unpack(file, sink, data, error);
    close(file);
    return whole;
}

/* A file beside its own packed copy would double the load. */
static bool check_new(const GArray *parts, const source_part *part, GError **error) {
    for (unsigned i = 0; part->bytes && i < parts->len; i++) {
        const source_part *other = &g_array_index(parts, source_part, i);
        if (other->bytes == part->bytes && other->checksum == part->checksum)
            return workload_refuse(error, "holds the same as %s; leave one out", other->name);
    }
    return true;
}

static bool append_file(spool *self, const char *path, GError **error) {
    log_source *source = self->source;
    if (self->bytes && self->last != source->line_end && !append(&source->line_end, 1, self, error))
        return false;
    g_autofree char *name = g_filename_display_name(path);
    source_part part = {.name = g_intern_string(name), .first_line = source->lines};
    int64_t before = self->bytes;
    self->checksum = 0;
    bool copied = unpack_path(path, append, self, error);
    part.bytes = self->bytes - before;
    part.checksum = (uint32_t)self->checksum;
    copied = copied && check_new(source->parts, &part, error);
    g_array_append_val(source->parts, part);
    return copied;
}

static bool spool_files(log_source *source, char **paths, GError **error) {
    g_autofree char *name = g_build_filename(g_get_tmp_dir(), "poolbench-log-XXXXXX", NULL);
    source->file = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
    if (source->file < 0)
        return cannot_spool(error);
    unlink(name);
    spool self = {.source = source};
    for (char **path = paths; *path; path++) {
        if (!append_file(&self, *path, error)) {
            if (paths[1])
                g_prefix_error(error, "%s: ", excerpt(*path).text);
            return false;
        }
    }
    return true;
}

static bool is_stream(const char *path) {
    return g_str_equal(path, LOG_STANDARD_INPUT) || !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static log_source copy_of(const log_source *source) {
    log_source copy = *source;
    copy.file = fcntl(source->file, F_DUPFD_CLOEXEC, 0);
    g_array_ref(copy.parts);
    return copy;
}

/* A pipe gives its text once, and a sweep may read it under several settings. So its copy is kept
 * until the process ends. */
static bool spool_streams(log_source *self, const char *name, char **paths, GError **error) {
    static GData *kept;
    const log_source *earlier = g_datalist_get_data(&kept, name);
    if (earlier) {
        source_close(self);
        *self = copy_of(earlier);
        return true;
    }
    if (!spool_files(self, paths, error))
        return false;
    log_source copy = copy_of(self);
    g_datalist_set_data(&kept, name, g_memdup2(&copy, sizeof copy));
    return true;
}

bool source_open(log_source *self, const char *name, GError **error) {
    *self = (log_source){
        .file = -1, .lines = 1, .parts = g_array_new(FALSE, FALSE, sizeof(source_part))};
    g_auto(GStrv) paths = log_paths(name, error);
    if (!paths)
        return false;
    for (char **path = paths; *path; path++)
        if (is_stream(*path))
            return spool_streams(self, name, paths, error);
    if (g_strv_length(paths) != 1)
        return spool_files(self, paths, error);
    self->file = open_input(paths[0], error);
    if (self->file < 0)
        return false;
    if (is_unpacked(self->file)) {
        struct stat status = {0};
        fstat(self->file, &status);
        return check_size(status.st_size, error) && unpack(self->file, count_lines, self, error);
    }
    close(self->file);
    return spool_files(self, paths, error);
}

void source_close(log_source *self) {
    if (self->file >= 0)
        close(self->file);
    g_array_unref(self->parts);
}
