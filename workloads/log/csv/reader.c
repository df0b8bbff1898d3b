#include "workloads/log/csv/rows.h"
#include "workloads/log/csv/table.h"

typedef struct {
    const csv_header *header;
    log_entry entry;
    normaliser *out;
    size_t entries, other_metrics, repeated_headers;
} reader;

static const char *cell_of(const csv_row *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}

static bool check_width(const reader *self, const csv_row *row, GError **error) {
    if (row->count > self->header->width)
        return workload_refuse(error,
                               "line %zu, column %zu: '%s' lies beyond the header's columns; a "
                               "cell with the separator in it needs quotes",
                               row->line, row->count, excerpt(row->cells[row->count - 1]).text);
    /* Some programs leave out empty cells at the end of a row, but a torn row has a torn cell. */
    bool torn = row->cut_short && row->width < self->header->count;
    for (field_id id = 0; torn && id < FIELD_COUNT; id++)
        if (self->entry.fields[id].name && self->entry.fields[id].column == row->width - 1)
            return entry_refuse(&self->entry, id, error,
                                "may be cut short: the file ends in the middle of the row");
    return true;
}

/* As where logs were joined, or a tool was started twice on one file. */
static bool repeats_header(const log_field *arrival) {
    const char *text = arrival->text;
    return !g_ascii_isdigit(*text) &&
           !g_ascii_strcasecmp(text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), arrival->name);
}

static bool read_row(const csv_row *row, void *data, GError **error) {
    reader *self = data;
    const char *metric = self->header->layout->metric;
    if (row->line <= self->header->line)
        return true;
    self->entry.line = row->line;
    for (field_id id = 0; id < FIELD_COUNT; id++)
        self->entry.fields[id].text = cell_of(row, self->entry.fields[id].column);
    if (repeats_header(&self->entry.fields[FIELD_ARRIVAL]))
        self->repeated_headers++;
    else if (metric && g_ascii_strcasecmp(cell_of(row, self->header->metric_column), metric) != 0)
        self->other_metrics++;
    else if (check_width(self, row, error) && normaliser_add(self->out, &self->entry, error))
        self->entries++;
    else
        return false;
    return true;
}

size_t csv_recognise(const void *layout, log_source *source, const log_options *options,
                     GError **error) {
    if (layout == &csv_plain)
        return 1;
    g_auto(csv_header) header = {0};
    bool found = csv_header_find(layout, source, options, &header, error);
    return found && header.layout == layout ? header.score : 0;
}

bool csv_read(const void *layout, log_source *source, const log_options *options, normaliser *out,
              GString *notes, GError **error) {
    g_auto(csv_header) header = {0};
    if (!csv_header_find(layout, source, options, &header, error))
        return false;
    if (header.problem)
        return workload_refuse(error, "%s", header.problem->message);
    reader self = {.header = &header, .entry = header.entry, .out = out};
    if (!csv_scan(source, header.delimiter, read_row, &self, error))
        return false;
    if (self.other_metrics)
        g_string_append_printf(notes, "; %zu rows of other metrics", self.other_metrics);
    if (self.repeated_headers)
        g_string_append_printf(notes, "; header repeated on %zu more rows", self.repeated_headers);
    const char *metric = header.layout->metric;
    return self.entries ||
           workload_refuse(error, "no %s%s below the header on line %zu", metric ? "rows of " : "",
                           metric ? metric : "requests", header.line);
}
