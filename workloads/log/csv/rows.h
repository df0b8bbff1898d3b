/* Delimited text as a stream of rows. */
#ifndef WORKLOADS_LOG_CSV_ROWS_H
#define WORKLOADS_LOG_CSV_ROWS_H

#include "workloads/log/source.h"

enum { CSV_MOST_ROW_BYTES = 1 << 20 };

typedef struct {
    char **cells;   /* trimmed, and with NULL in place of the empty ones that end the row */
    size_t count;   /* at least 1 */
    size_t width;   /* `count` with those empty cells */
    size_t line;    /* on which the row starts */
    bool cut_short; /* the file ends here without a line break */
} csv_row;

/* Returning false ends the scan. */
typedef bool row_visitor(const csv_row *row, void *data, GError **error);

/* Visits the rows that have content, from the top. False if the scan did not reach the end. */
bool csv_scan(log_source *source, char delimiter, row_visitor *visit, void *data, GError **error);

#endif
