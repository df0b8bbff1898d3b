/* Makes requests of a table's rows. */
#ifndef WORKLOADS_LOG_TABLE_TABLE_H
#define WORKLOADS_LOG_TABLE_TABLE_H

#include "workloads/log/table/columns.h"

struct table {
    const table_columns *columns;
    const log_options *options;
    normaliser *out;
    log_entry entry;
    void *state; /* the sieve's */
};

table table_open(const table_columns *columns, const log_options *options, normaliser *out);

/* Picks each role's cell from those of a line. */
table_row table_row_of(const table *self, const char *const *cells, size_t count, size_t line);

/* Passes a row through the layout's sieve. False ends the reading. */
bool table_take(table *self, const table_row *row, GError **error);

/* For a sieve: the row is one request. */
bool table_add(table *self, const table_row *row, GError **error);

/* After the last row. */
bool table_finish(table *self, GString *notes, GError **error);

void table_clear(table *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table, table_clear)

#endif
