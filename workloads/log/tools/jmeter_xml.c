/* JMeter's XML, as rows of its CSV. GMarkup knows no DTD, and so loads no entity. */
#include "workloads/log/readers.h"
#include "workloads/log/table/table.h"

enum { BYTES_SEARCHED = 4096, MOST_TEXT_MIB = 16, MOST_DEPTH = 100, COLUMNS = 12 };

static const char attributes[COLUMNS][3] = {"ts", "t",  "lb", "rc", "rm", "tn",
                                            "s",  "na", "it", "lt", "ct", "hn"};
static char *names[COLUMNS + 1] = {"timeStamp",       "elapsed",    "label",   "responseCode",
                                   "responseMessage", "threadName", "success", "allThreads",
                                   "IdleTime",        "Latency",    "Connect", "Hostname"};

typedef struct {
    GMarkupParseContext *context;
    table *rows;
    size_t line, depth;
    size_t text_bytes; /* since the last tag; the parser holds them all */
    size_t nul_matched;

    /* The last sample to start. It is a request if it ends before another starts. */
    bool held;
    size_t held_line;
    const char *cells[COLUMNS];
    GStringChunk *texts; /* of those cells */
} reader;

static bool is_sample(const char *element) {
    return !strcmp(element, "httpSample") || !strcmp(element, "sample");
}

/* COLUMNS for any other attribute. Those that are read have one or two letters. */
static size_t column_of(const char *key) {
    if (key[1] && key[2])
        return COLUMNS;
    size_t column = 0;
    while (column < COLUMNS && memcmp(key, attributes[column], 2) != 0)
        column++;
    return column;
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **keys, const char **values, void *data, GError **error) {
    reader *self = data;
    self->text_bytes = 0;
    if (++self->depth > MOST_DEPTH) {
        workload_refuse(error, "line %zu: elements nest more than %d deep", self->line, MOST_DEPTH);
        return;
    }
    if (!is_sample(element))
        return;
    if (self->held)
        normaliser_leave_out(self->rows->out, "samples that sum others");
    self->held = true;
    self->held_line = self->line;
    for (size_t i = 0; i < COLUMNS; i++)
        self->cells[i] = "";
    g_string_chunk_clear(self->texts);
    for (; *keys; keys++, values++) {
        size_t column = column_of(*keys);
        if (column < COLUMNS)
            self->cells[column] = g_string_chunk_insert(self->texts, *values);
    }
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
                        GError **error) {
    reader *self = data;
    self->text_bytes = 0;
    self->depth--;
    if (!self->held || !is_sample(element))
        return;
    self->held = false;
    table_row row = table_row_of(self->rows, self->cells, COLUMNS, self->held_line);
    row.is_leaf = true;
    table_take(self->rows, &row, error);
}

/* JMeter writes a NUL in a response as "&#x0;", which XML forbids. Returns where its digit is in
 * this piece, or `size`. `matched` carries a start of it over from the last piece. */
static size_t find_nul(const char *text, size_t size, size_t *matched) {
    static const char START[] = "&#x0";
    for (size_t at = 0; at < size; at++) {
        const char *next = *matched ? text + at : memchr(text + at, '&', size - at);
        if (!next)
            break;
        at = (size_t)(next - text);
        *matched = *next == START[*matched] ? *matched + 1 : *next == '&';
        if (*matched == strlen(START)) {
            *matched = 0;
            return at;
        }
    }
    return size;
}

/* With a space in place of each such NUL. */
static bool parse_text(reader *self, const char *text, size_t size, GError **error) {
    for (;;) {
        size_t before = find_nul(text, size, &self->nul_matched);
        if (!g_markup_parse_context_parse(self->context, text, (gssize)before, error))
            return false;
        if (before == size)
            return true;
        text += before + 1;
        size -= before + 1;
        const char *digits = size && *text != ';' ? "0" : "20";
        if (!g_markup_parse_context_parse(self->context, digits, -1, error))
            return false;
    }
}

static bool parse_piece(const char *text, size_t size, size_t line, void *data, GError **error) {
    reader *self = data;
    self->line = line;
    self->text_bytes += size;
    if (self->text_bytes > (size_t)MOST_TEXT_MIB << 20)
        return workload_refuse(error, "line %zu: an element is longer than the limit of %d MiB",
                               line, MOST_TEXT_MIB);
    g_autoptr(GError) problem = NULL;
    if (parse_text(self, text, size, &problem))
        return true;
    if (problem->domain == G_MARKUP_ERROR)
        return workload_refuse(error, "not valid XML: %s", excerpt(problem->message).text);
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

static bool gather(const char *text, size_t size, G_GNUC_UNUSED size_t line, void *start,
                   G_GNUC_UNUSED GError **error) {
    return g_string_append_len(start, text, (gssize)size)->len < BYTES_SEARCHED;
}

size_t jmeter_xml_recognise(G_GNUC_UNUSED const void *layout, log_source *source,
                            G_GNUC_UNUSED const log_options *options,
                            G_GNUC_UNUSED GError **error) {
    g_autoptr(GString) start = g_string_new(NULL);
    source_scan(source, gather, start, NULL);
    return *g_strchug(start->str) == '<' && strstr(start->str, "<testResults") ? SCORE_CERTAIN : 0;
}

bool jmeter_xml_read(const void *layout, log_source *source, const log_options *options,
                     normaliser *out, GString *notes, GError **error) {
    static const GMarkupParser parser = {.start_element = start_element,
                                         .end_element = end_element};
    table_columns columns = columns_find(layout, options, names, 1);
    if (!columns_check(&columns, error))
        return false;
    g_auto(table) rows = table_open(&columns, options, out);
    reader self = {.rows = &rows};
    self.context = g_markup_parse_context_new(&parser, 0, &self, NULL);
    self.texts = g_string_chunk_new(256);
    bool read = source_scan(source, parse_piece, &self, error);
    /* JMeter closes the document only when its test ends in good order. */
    if (read && self.depth)
        g_string_append(notes, "; the XML stops before its closing tag");
    if (read && self.held)
        normaliser_leave_out(out, "unfinished samples");
    g_string_chunk_free(self.texts);
    g_markup_parse_context_free(self.context);
    return read && table_finish(&rows, notes, error);
}
