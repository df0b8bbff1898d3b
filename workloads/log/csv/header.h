/* Finds the delimiter of a CSV table, and the names of its columns. */
#ifndef WORKLOADS_LOG_CSV_HEADER_H
#define WORKLOADS_LOG_CSV_HEADER_H

#include "workloads/log/table/columns.h"

typedef struct {
    table_columns columns; /* in the layout sought, or else the plain one; none without rows */
    char delimiter;
    char **names;
    size_t first_line;   /* of the rows below it */
    size_t count, width; /* as in its csv_row */
    size_t score;        /* rises with the fields that it names, and then with its columns */
} csv_header;

/* Fills a zeroed `header` from the likeliest row. Fails only for lack of memory. */
bool csv_header_find(const table_layout *layout, log_source *source, const log_options *options,
                     csv_header *header, GError **error);

static inline void csv_header_clear(csv_header *header) {
    g_strfreev(header->names);
    g_clear_error(&header->columns.problem);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(csv_header, csv_header_clear)

#endif
