/* A delimited text file as a stream of rows, in memory that does not grow with the file. */
#ifndef WORKLOADS_LOG_TABLE_H
#define WORKLOADS_LOG_TABLE_H

#include "workloads/error.h"

#define TABLE_MOST_BYTES (G_GINT64_CONSTANT(4) << 30)
enum { TABLE_MOST_LINES = 50000000, TABLE_MOST_ROW_BYTES = 1 << 20 };

typedef struct {
    const char *const *cells; /* trimmed, and without the empty ones that end the row */
    size_t count;             /* at least 1 */
    size_t line;              /* on which the row starts */
    bool cut_short;           /* the file ends here without a line break */
    size_t width;             /* `count` with those empty cells */
} table_row;

/* Returning false ends the scan. */
typedef bool table_visitor(const table_row *row, void *data, GError **error);

typedef struct table table;

/* Refuses a file that is past the limits, or is not text. Messages do not name the file. */
table *table_open(const char *path, GError **error);
void table_close(table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_close)

/* No scan visits more rows than this, unless the file has grown. */
size_t table_lines(const table *self);

/* Visits the rows that have content, from the top. False if the scan did not reach the end. */
bool table_scan(table *self, char delimiter, table_visitor *visit, void *data, GError **error);

/* Text from a table, made fit for a message: short, on one line, and valid UTF-8. */
char *table_excerpt(const char *text);

#endif
