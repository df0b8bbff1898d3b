#include "workloads/log/csv/rows.h"

#include "workloads/log/memory.h"

#include <csv.h>
#include <string.h>

enum { STRICT_OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL };
enum { FIRST_ROOM = 1024 };

typedef struct {
    struct csv_parser parser;
    row_visitor *visit;
    void *data;
    GError **error;
    bool stopped;

    size_t line;      /* being parsed */
    size_t row_bytes; /* parsed since the last row ended */
    csv_row row;
    char *text; /* the row's cells, end to end; each took at least its own size of the file */
    size_t text_used;
    size_t room; /* in bytes of text and in cells, which share one block */
} scan;

/* libcsv leaves the spaces inside quotes, and does not know the no-break space. */
static inline size_t space_size(const char *text, size_t size, bool at_end) {
    if (size >= 2 && memcmp(at_end ? text + size - 2 : text, "\u00A0", 2) == 0)
        return 2;
    return size && g_ascii_isspace(text[at_end ? size - 1 : 0]);
}

static void take_cell(void *content, size_t size, void *data) {
    scan *self = data;
    const char *text = content ? content : "";
    for (size_t space = size; space; text += space, size -= space)
        space = space_size(text, size, false);
    for (size_t space = size; space; size -= space)
        space = space_size(text, size, true);
    char *cell = memcpy(self->text + self->text_used, text, size);
    cell[size] = '\0';
    self->text_used += size + 1;
    self->row.cells[self->row.width++] = cell;
    if (size)
        self->row.count = self->row.width;
}

static void end_row(int terminator, void *data) {
    scan *self = data;
    self->row.cut_short = terminator < 0;
    self->row.cells[self->row.count] = NULL;
    if (self->row.count && !self->stopped)
        self->stopped = !self->visit(&self->row, self->data, self->error);
    self->row = (csv_row){.cells = self->row.cells, .line = self->line};
    self->text_used = 0;
    self->row_bytes = 0;
}

/* For all the cells that `size` more bytes can end, with what the parser holds. */
static bool make_room(scan *self, size_t size) {
    size_t needed = self->text_used + self->parser.entry_pos + size + 2;
    if (needed <= self->room)
        return true;
    size_t room = MAX(2 * needed, FIRST_ROOM), bytes = room * (sizeof(char *) + 1);
    char **cells = room == FIRST_ROOM ? g_malloc(bytes) : log_allocate(bytes, self->error);
    if (!cells)
        return false;
    char *text = (char *)(cells + room);
    for (size_t i = 0; i < self->row.width; i++)
        cells[i] = text + (self->row.cells[i] - self->text);
    if (self->text_used)
        memcpy(text, self->text, self->text_used);
    g_free(self->row.cells);
    self->row.cells = cells;
    self->text = text;
    self->room = room;
    /* libcsv would grow its own buffer 128 bytes at a time, and may copy it each time. */
    csv_set_blk_size(&self->parser, room);
    return true;
}

static bool bad_quote(const scan *self) {
    return workload_refuse(
        self->error, "line %zu, column %zu: a quoted cell starts here and is not closed properly",
        self->row.line, self->row.width + 1);
}

/* A quoted cell must end properly, or it would swallow the rows below. A quote in the middle of
 * a bare cell, which strict parsing refuses as well, does no harm and is let through. */
static bool parse_line(const char *piece, size_t size, size_t line, void *data, GError **error) {
    scan *self = data;
    self->line = line;
    if (!self->row_bytes)
        self->row.line = self->line;
    self->row_bytes += size;
    if (self->row_bytes > CSV_MOST_ROW_BYTES)
        return workload_refuse(error,
                               "line %zu: the row is longer than the limit of 1 MiB, or has a "
                               "quote that is never closed",
                               self->row.line);
    if (!make_room(self, size))
        return false;
    for (;;) {
        size_t parsed = csv_parse(&self->parser, piece, size, take_cell, end_row, self);
        if (self->stopped || parsed == size)
            return !self->stopped;
        if (csv_error(&self->parser) == CSV_ENOMEM)
            return log_out_of_memory(error);
        if (self->parser.quoted || csv_error(&self->parser) != CSV_EPARSE)
            return bad_quote(self);
        csv_set_opts(&self->parser, STRICT_OPTIONS & ~CSV_STRICT);
        csv_parse(&self->parser, piece + parsed, 1, take_cell, end_row, self);
        csv_set_opts(&self->parser, STRICT_OPTIONS);
        piece += parsed + 1;
        size -= parsed + 1;
    }
}

bool csv_scan(log_source *source, char delimiter, row_visitor *visit, void *data, GError **error) {
    scan self = {.visit = visit, .data = data, .error = error};
    csv_init(&self.parser, STRICT_OPTIONS);
    csv_set_delim(&self.parser, (unsigned char)delimiter);
    /* libcsv counts no lines, so it is fed one at a time. */
    bool whole = source_scan(source, parse_line, &self, error) &&
                 (csv_fini(&self.parser, take_cell, end_row, &self) == 0 || bad_quote(&self));
    csv_free(&self.parser);
    g_free(self.row.cells);
    return whole && !self.stopped;
}
