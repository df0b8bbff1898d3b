#include "workloads/log/csv/header.h"
#include "workloads/log/csv/rows.h"
#include "workloads/log/readers.h"
#include "workloads/log/table/table.h"

typedef struct {
    const csv_header *header;
    table *rows;
} reader;

static bool check_width(const reader *self, const csv_row *row, GError **error) {
    if (row->count > self->header->width)
        return workload_refuse(error,
                               "line %zu, column %zu: '%s' lies beyond the header's columns; a "
                               "cell with the separator in it needs quotes",
                               row->line, row->count, excerpt(row->cells[row->count - 1]).text);
    /* Some programs leave out empty cells at the end of a row, but a torn row has a torn cell. */
    if (!row->cut_short || row->width >= self->header->count)
        return true;
    log_entry entry = self->rows->entry;
    entry.line = row->line;
    for (field_id id = 0; id < FIELD_COUNT; id++) {
        entry.fields[id].text = row->width == row->count ? row->cells[row->count - 1] : "";
        if (entry.fields[id].name && entry.fields[id].column == row->width - 1)
            return entry_refuse(&entry, id, error,
                                "may be cut short: the file ends in the middle of the row");
    }
    return true;
}

static bool is_name_of(const log_field *field, const char *text) {
    return !g_ascii_isdigit(*text) &&
           !g_ascii_strcasecmp(text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), field->name);
}

/* As where logs were joined, or a tool was started twice on one file. */
static bool pass_over_header(reader *self, const table_row *row, GError **error) {
    const log_field *roles = self->header->columns.roles;
    for (int role = 0; role < ROLE_COUNT; role++)
        if (roles[role].name && !is_name_of(&roles[role], row->cells[role]))
            return workload_refuse(error, "line %zu: a second header has '%s' in place of '%s'",
                                   row->line, excerpt(row->cells[role]).text,
                                   excerpt(roles[role].name).text);
    normaliser_leave_out(self->rows->out, "repeated headers");
    return true;
}

static bool read_row(const csv_row *cells, void *data, GError **error) {
    reader *self = data;
    if (cells->line < self->header->first_line)
        return true;
    table_row row =
        table_row_of(self->rows, (const char *const *)cells->cells, cells->count, cells->line);
    if (is_name_of(&self->header->columns.roles[FIELD_ARRIVAL], row.cells[FIELD_ARRIVAL]))
        return pass_over_header(self, &row, error);
    GError *problem = NULL;
    return check_width(self, cells, &problem)
               ? table_take(self->rows, &row, error)
               : normaliser_unusable(self->rows->out, problem, error);
}

size_t csv_recognise(const void *layout, log_source *source, const log_options *options,
                     GError **error) {
    if (layout == &plain_layout)
        return 1;
    g_auto(csv_header) header = {0};
    bool found = csv_header_find(layout, source, options, &header, error);
    return found && header.columns.layout == layout ? header.score : 0;
}

bool csv_read(const void *layout, log_source *source, const log_options *options, normaliser *out,
              GString *notes, GError **error) {
    g_auto(csv_header) header = {0};
    if (!csv_header_find(layout, source, options, &header, error) ||
        !columns_check(&header.columns, error))
        return false;
    g_auto(table) rows = table_open(&header.columns, options, out);
    rows.entry.decimal_comma = header.delimiter == ';' && header.width > 1;
    return csv_scan(source, header.delimiter, read_row, &(reader){&header, &rows}, error) &&
           table_finish(&rows, notes, error);
}
