#include "workloads/log/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool source_scan(log_source *self, line_visitor *visit, void *data, GError **error) {
    char raw[SOURCE_CHUNK_BYTES];
    size_t line = 1, used = 0;
    for (off_t offset = self->start;; offset += (off_t)used) {
        ssize_t got = pread(self->file, raw, sizeof raw, offset);
        if (got <= 0)
            return got == 0 || workload_refuse(error, "%s", g_strerror(errno));
        size_t size = used = (size_t)got;
        g_autofree char *converted =
            self->encoding ? g_convert(raw, got, "UTF-8", self->encoding, &used, &size, NULL)
                           : NULL;
        const char *chunk = self->encoding ? converted : raw;
        if (!chunk || !used)
            return workload_refuse(error, "not valid %s", self->encoding);
        if (!self->line_end)
            self->line_end = !memchr(chunk, '\n', size) && memchr(chunk, '\r', size) ? '\r' : '\n';
        for (const char *at = chunk, *end = chunk + size; at < end;) {
            const char *line_end = memchr(at, self->line_end, (size_t)(end - at));
            const char *next = line_end ? line_end + 1 : end;
            if (!visit(at, (size_t)(next - at), line, data, error))
                return false;
            line += line_end != NULL;
            at = next;
        }
    }
}

static void read_byte_order_mark(log_source *self) {
    static const char *const marks[][2] = {
        {"\xEF\xBB\xBF", NULL}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};
    char first[4] = "";
    if (pread(self->file, first, sizeof first - 1, 0) < 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (g_str_has_prefix(first, marks[i][0])) {
            self->start = (off_t)strlen(marks[i][0]);
            self->encoding = marks[i][1];
        }
    }
}

/* A pass of its own, many times faster than parsing, so that a refusal comes at once. */
static bool count_line(const char *text, size_t size, size_t line, void *data, GError **error) {
    log_source *self = data;
    if (memchr(text, '\0', size))
        return workload_refuse(error,
                               "line %zu is not text; unpack a compressed log, and save a "
                               "spreadsheet as CSV in UTF-8",
                               line);
    self->lines = line + (text[size - 1] == self->line_end);
    return self->lines <= SOURCE_MOST_LINES + 1 ||
           workload_refuse(error, "longer than the limit of %d million lines",
                           SOURCE_MOST_LINES / 1000000);
}

bool source_open(log_source *self, const char *path, GError **error) {
    /* O_NONBLOCK: opening a named pipe would wait for its writer. */
    *self = (log_source){.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), .lines = 1};
    struct stat status;
    if (self->file < 0 || fstat(self->file, &status) != 0)
        return workload_refuse(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return workload_refuse(
            error, "not a regular file, which a log must be, as it takes several passes");
    if (status.st_size > SOURCE_MOST_BYTES)
        return workload_refuse(error, "larger than the limit of %d GiB",
                               (int)(SOURCE_MOST_BYTES >> 30));
    read_byte_order_mark(self);
    return source_scan(self, count_line, self, error);
}

void source_close(log_source *self) {
    if (self->file >= 0)
        close(self->file);
}

log_excerpt excerpt(const char *text) {
    size_t length = strnlen(text, EXCERPT_BYTES);
    g_autofree char *start = g_utf8_make_valid(text, (gssize)length);
    log_excerpt made;
    g_snprintf(made.text, sizeof made.text, "%s%s", start, text[length] ? "..." : "");
    for (char *c = made.text; *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    return made;
}
