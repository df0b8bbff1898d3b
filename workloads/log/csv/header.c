#include "workloads/log/csv/header.h"

#include "workloads/log/csv/rows.h"
#include "workloads/log/memory.h"
#include "workloads/log/parse.h"

enum { ROWS_SEARCHED = 100, MOST_COLUMNS = 16384 };

typedef struct {
    const table_layout *layout;
    const log_options *options;
    char delimiter;
    size_t rows_seen;
    size_t widest; /* of those rows */
    csv_header *best;
} search;

/* The more fields a row names, the likelier it is the header and not a title above it. Takes
 * `names`. */
static void try_names(search *self, const table_layout *layout, char **names, const csv_row *row,
                      size_t first_line) {
    csv_header tried = {.columns = columns_find(layout, self->options, names, row->line),
                        .delimiter = self->delimiter,
                        .names = names,
                        .first_line = first_line,
                        .count = row->count,
                        .width = row->width};
    tried.score = tried.columns.fields_found * MOST_COLUMNS * 2 + row->count;
    bool better = tried.score > self->best->score;
    csv_header_clear(better ? self->best : &tried);
    if (better)
        *self->best = tried;
}

/* The names that are `known`, and numbers for the other columns. */
static char **made_names(const char *known, size_t width) {
    g_auto(GStrv) given = g_strsplit(known, ",", 0);
    size_t count = g_strv_length(given);
    char **names = g_new0(char *, width + 1);
    for (size_t i = 0; i < width; i++)
        names[i] = i < count ? g_strdup(given[i]) : g_strdup_printf("%zu", i + 1);
    return names;
}

static bool has_stamp_at(const csv_row *row, size_t number) {
    parsed_number count;
    parsed_date date;
    return number && number <= row->count &&
           (parse_number(row->cells[number - 1], 0, &count) ||
            parse_date(row->cells[number - 1], 0, &date));
}

static bool try_row(const csv_row *row, void *data, G_GNUC_UNUSED GError **error) {
    search *self = data;
    const table_layout *layout = self->layout;
    if (row->width > MOST_COLUMNS)
        return false;
    /* A row above that is about as wide would be the header. */
    bool may_be_first = self->widest * 2 <= row->count;
    const char *known = may_be_first && layout->names_without_header
                            ? layout->names_without_header(row->cells, row->width)
                            : NULL;
    if (known || has_stamp_at(row, column_number(self->options->arrival))) {
        if (may_be_first)
            try_names(self, known ? layout : &plain_layout,
                      made_names(known ? known : "", row->width), row, row->line);
        return false;
    }
    bool named = self->options->format && *self->options->format;
    try_names(self, named || columns_fit(layout, row->cells) ? layout : &plain_layout,
              g_strdupv(row->cells), row, row->line + 1);
    self->widest = MAX(self->widest, row->count);
    return ++self->rows_seen < ROWS_SEARCHED;
}

bool csv_header_find(const table_layout *layout, log_source *source, const log_options *options,
                     csv_header *header, GError **error) {
    table_columns *columns = &header->columns;
    bool enough_memory = true;
    /* The first wins a tie, so a lone column keeps its decimal commas. */
    for (const char *delimiter = ";,\t|"; *delimiter && enough_memory; delimiter++) {
        search self = {
            .layout = layout, .options = options, .delimiter = *delimiter, .best = header};
        g_autoptr(GError) unreadable = NULL;
        csv_scan(source, *delimiter, try_row, &self, &unreadable);
        enough_memory = !g_error_matches(unreadable, WORKLOAD_ERROR, WORKLOAD_ERROR_SYSTEM);
        if (!columns->layout && !columns->problem)
            columns->problem = g_steal_pointer(&unreadable);
    }
    if (!columns->layout && !columns->problem)
        workload_refuse(&columns->problem, "no header and no rows");
    return enough_memory || log_out_of_memory(error);
}
