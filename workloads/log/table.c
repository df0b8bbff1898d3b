#include "workloads/log/table.h"

#include "workloads/log/memory.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, STRICT_OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL };

struct table {
    int file;
    off_t start;          /* after the byte order mark */
    const char *encoding; /* NULL: the bytes are used as they are */
    char line_end;
    size_t lines;

    off_t offset; /* of the next chunk */
    char raw[CHUNK_BYTES];
    char *converted;
    const char *chunk;
    size_t chunk_size; /* 0 at the end of the file */
};

static bool next_chunk(table *self, GError **error) {
    ssize_t got = pread(self->file, self->raw, sizeof self->raw, self->offset);
    if (got < 0)
        return workload_refuse(error, "%s", g_strerror(errno));
    size_t used = (size_t)got;
    self->chunk = self->raw;
    self->chunk_size = used;
    if (self->encoding) {
        g_free(self->converted);
        self->chunk = self->converted =
            g_convert(self->raw, got, "UTF-8", self->encoding, &used, &self->chunk_size, NULL);
        if (!self->chunk || (got && !used))
            return workload_refuse(error, "not valid %s", self->encoding);
    }
    self->offset += (off_t)used;
    return true;
}

static void read_byte_order_mark(table *self) {
    static const struct {
        const char *mark;
        const char *encoding;
    } marks[] = {{"\xEF\xBB\xBF", NULL}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};
    char first[4] = "";
    if (pread(self->file, first, sizeof first - 1, 0) < 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (g_str_has_prefix(first, marks[i].mark)) {
            self->start = (off_t)strlen(marks[i].mark);
            self->encoding = marks[i].encoding;
        }
    }
}

/* A pass of its own, many times faster than parsing, so that a refusal comes at once. */
static bool count_lines(table *self, GError **error) {
    self->offset = self->start;
    if (!next_chunk(self, error))
        return false;
    bool bare_returns =
        !memchr(self->chunk, '\n', self->chunk_size) && memchr(self->chunk, '\r', self->chunk_size);
    self->line_end = bare_returns ? '\r' : '\n';
    while (self->chunk_size) {
        const char *end = self->chunk + self->chunk_size;
        const char *nul = memchr(self->chunk, '\0', self->chunk_size);
        for (const char *at = self->chunk; at; self->lines += at != NULL) {
            at = memchr(at, self->line_end, (size_t)((nul ? nul : end) - at));
            at = at ? at + 1 : NULL;
        }
        if (nul)
            return workload_refuse(error,
                                   "line %zu is not text; unpack a compressed log, and save a "
                                   "spreadsheet as CSV in UTF-8",
                                   self->lines + 1);
        if (self->lines > TABLE_MOST_LINES)
            return workload_refuse(error, "longer than the limit of %d million lines",
                                   TABLE_MOST_LINES / 1000000);
        if (!next_chunk(self, error))
            return false;
    }
    return true;
}

static bool inspect(table *self, GError **error) {
    struct stat status;
    if (self->file < 0 || fstat(self->file, &status) != 0)
        return workload_refuse(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return workload_refuse(
            error, "not a regular file, which a log must be, as it takes several passes");
    if (status.st_size > TABLE_MOST_BYTES)
        return workload_refuse(error, "larger than the limit of %d GiB",
                               (int)(TABLE_MOST_BYTES >> 30));
    read_byte_order_mark(self);
    return count_lines(self, error);
}

table *table_open(const char *path, GError **error) {
    g_autoptr(table) self = log_allocate(sizeof *self, error);
    if (!self)
        return NULL;
    /* O_NONBLOCK: opening a named pipe would wait for its writer. */
    self->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return inspect(self, error) ? g_steal_pointer(&self) : NULL;
}

void table_close(table *self) {
    if (self->file >= 0)
        close(self->file);
    g_free(self->converted);
    g_free(self);
}

size_t table_lines(const table *self) {
    return self->lines + 1;
}

/* A row that starts after a stray carriage return is counted from the next piece on. */
enum { ROW_ROOM = TABLE_MOST_ROW_BYTES + 2 * CHUNK_BYTES };

typedef struct {
    struct csv_parser parser;
    table_visitor *visit;
    void *data;
    GError **error;
    bool stopped;

    size_t line;      /* being parsed */
    size_t row_bytes; /* parsed since the last row ended */
    table_row row;
    /* The row's cells, one after another. Each took at least its own size of the file. */
    char text[ROW_ROOM];
    size_t text_used;
    const char *cells[ROW_ROOM];
} scan;

/* libcsv leaves the spaces inside quotes, and does not know the no-break space. */
static size_t leading_space(const char *text, size_t size) {
    if (size >= 2 && memcmp(text, "\u00A0", 2) == 0)
        return 2;
    return size && g_ascii_isspace(*text);
}

static size_t trailing_space(const char *text, size_t size) {
    if (size >= 2 && memcmp(text + size - 2, "\u00A0", 2) == 0)
        return 2;
    return size && g_ascii_isspace(text[size - 1]);
}

static void take_cell(void *content, size_t size, void *data) {
    scan *self = data;
    const char *text = content ? content : "";
    for (size_t space = leading_space(text, size); space; space = leading_space(text, size)) {
        text += space;
        size -= space;
    }
    for (size_t space = trailing_space(text, size); space; space = trailing_space(text, size))
        size -= space;
    char *cell = memcpy(self->text + self->text_used, text, size);
    cell[size] = '\0';
    self->text_used += size + 1;
    self->cells[self->row.width++] = cell;
    if (size)
        self->row.count = self->row.width;
}

static void end_row(int terminator, void *data) {
    scan *self = data;
    self->row.cut_short = terminator < 0;
    if (self->row.count && !self->stopped)
        self->stopped = !self->visit(&self->row, self->data, self->error);
    self->row = (table_row){.cells = self->cells, .line = self->line};
    self->text_used = 0;
    self->row_bytes = 0;
}

static bool bad_quote(const scan *self) {
    return workload_refuse(
        self->error, "line %zu, column %zu: a quoted cell starts here and is not closed properly",
        self->row.line, self->row.width + 1);
}

/* A quoted cell must end properly, or it would swallow the rows below. A quote in the middle of
 * a bare cell, which strict parsing refuses as well, does no harm and is let through. */
static bool parse_piece(scan *self, const char *piece, size_t size) {
    if (!self->row_bytes)
        self->row.line = self->line;
    self->row_bytes += size;
    if (self->row_bytes > TABLE_MOST_ROW_BYTES)
        return workload_refuse(
            self->error,
            "line %zu: the row is longer than the limit of 1 MiB, or has a quote "
            "that is never closed",
            self->row.line);
    for (;;) {
        size_t parsed = csv_parse(&self->parser, piece, size, take_cell, end_row, self);
        if (self->stopped || parsed == size)
            return !self->stopped;
        if (csv_error(&self->parser) == CSV_ENOMEM)
            return log_out_of_memory(self->error);
        if (self->parser.quoted || csv_error(&self->parser) != CSV_EPARSE)
            return bad_quote(self);
        csv_set_opts(&self->parser, STRICT_OPTIONS & ~CSV_STRICT);
        csv_parse(&self->parser, piece + parsed, 1, take_cell, end_row, self);
        csv_set_opts(&self->parser, STRICT_OPTIONS);
        piece += parsed + 1;
        size -= parsed + 1;
    }
}

/* libcsv counts no lines, so it is fed one at a time. */
static bool parse_file(scan *self, table *source) {
    source->offset = source->start;
    while (next_chunk(source, self->error)) {
        if (!source->chunk_size)
            return csv_fini(&self->parser, take_cell, end_row, self) == 0 ? !self->stopped
                                                                          : bad_quote(self);
        const char *end = source->chunk + source->chunk_size;
        for (const char *at = source->chunk; at < end;) {
            const char *line_end = memchr(at, source->line_end, (size_t)(end - at));
            const char *next = line_end ? line_end + 1 : end;
            if (!parse_piece(self, at, (size_t)(next - at)))
                return false;
            self->line += line_end != NULL;
            at = next;
        }
    }
    return false;
}

bool table_scan(table *self, char delimiter, table_visitor *visit, void *data, GError **error) {
    /* Large, but only the pages that a row reaches become resident. */
    g_autofree scan *pass = log_allocate(sizeof *pass, error);
    if (!pass)
        return false;
    pass->visit = visit;
    pass->data = data;
    pass->error = error;
    pass->line = 1;
    pass->row.cells = pass->cells;
    csv_init(&pass->parser, STRICT_OPTIONS);
    csv_set_delim(&pass->parser, (unsigned char)delimiter);
    bool whole = parse_file(pass, self);
    csv_free(&pass->parser);
    return whole;
}

char *table_excerpt(const char *text) {
    enum { EXCERPT_BYTES = 120 };
    size_t length = strnlen(text, EXCERPT_BYTES);
    g_autofree char *start = g_utf8_make_valid(text, (gssize)length);
    for (char *c = start; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return g_strconcat(start, text[length] ? "..." : "", NULL);
}
