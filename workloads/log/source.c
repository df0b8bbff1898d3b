#include "workloads/log/source.h"

#include "workloads/log/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool source_scan(log_source *self, line_visitor *visit, void *data, GError **error) {
    char chunk[SOURCE_CHUNK_BYTES];
    size_t line = 1;
    for (off_t offset = 0;;) {
        ssize_t got = pread(self->file, chunk, sizeof chunk, offset);
        if (got <= 0)
            return got == 0 || workload_refuse(error, "%s", g_strerror(errno));
        offset += got;
        for (const char *at = chunk, *end = chunk + got; at < end;) {
            const char *line_end = memchr(at, self->line_end, (size_t)(end - at));
            const char *next = line_end ? line_end + 1 : end;
            if (!visit(at, (size_t)(next - at), line, data, error))
                return false;
            line += line_end != NULL;
            at = next;
        }
    }
}

typedef struct {
    whole_line_visitor *visit;
    void *data;
    char line_end;
    char *text;
    size_t size, room, line;
} line_buffer;

static bool flush_line(line_buffer *self, GError **error) {
    char *start = self->text, *end = start + self->size;
    self->size = 0;
    while (end > start && g_ascii_isspace(end[-1]))
        end--;
    *end = '\0';
    /* Joining files with cat leaves byte order marks in the middle. */
    start += g_str_has_prefix(start, "\uFEFF") ? strlen("\uFEFF") : 0;
    while (g_ascii_isspace(*start))
        start++;
    return start == end || self->visit(start, (size_t)(end - start), self->line, self->data, error);
}

static bool gather_line(const char *text, size_t size, size_t line, void *data, GError **error) {
    line_buffer *self = data;
    if (self->size + size > SOURCE_MOST_LINE_BYTES)
        return workload_refuse(error, "line %zu is longer than the limit of 1 MiB", line);
    if (self->size + size >= self->room) {
        void *grown = self->text;
        self->room = 2 * (self->size + size);
        bool has_room = log_reallocate(&grown, self->room, error);
        self->text = grown;
        if (!has_room)
            return false;
    }
    memcpy(self->text + self->size, text, size);
    self->size += size;
    self->line = line;
    return text[size - 1] != self->line_end || flush_line(self, error);
}

bool source_lines(log_source *self, whole_line_visitor *visit, void *data, GError **error) {
    enum { FIRST_ROOM = 4096 };
    line_buffer buffer = {.visit = visit,
                          .data = data,
                          .line_end = self->line_end,
                          .text = g_malloc0(FIRST_ROOM),
                          .room = FIRST_ROOM};
    bool whole = source_scan(self, gather_line, &buffer, error) && flush_line(&buffer, error);
    g_free(buffer.text);
    return whole;
}

static gboolean locate_line(const GMatchInfo *match, GString *located, void *data) {
    const GArray *parts = data;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    size_t line = g_ascii_strtoull(digits, NULL, 10);
    const source_part *part = &g_array_index(parts, source_part, parts->len - 1);
    while (part->first_line > line && part->first_line > 1)
        part--;
    g_string_append_printf(located, "line %zu of %s", line - part->first_line + 1, part->name);
    return FALSE;
}

char *source_locate(const log_source *self, const char *message) {
    if (self->parts->len < 2)
        return g_strdup(message);
    g_autoptr(GRegex) lines = g_regex_new("\\bline ([1-9]\\d*)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(lines, message, -1, 0, 0, locate_line, self->parts, NULL);
}

char *printable(const char *text, gssize length) {
    char *valid = g_utf8_make_valid(text, length);
    for (char *c = valid; *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    return valid;
}

log_excerpt excerpt(const char *text) {
    size_t length = strnlen(text, EXCERPT_BYTES);
    g_autofree char *start = printable(text, (gssize)length);
    log_excerpt made;
    g_snprintf(made.text, sizeof made.text, "%s%s", start, text[length] ? "..." : "");
    return made;
}
