/* Finds the column for each role, from a table's names, its layout and the user's choices. */
#ifndef WORKLOADS_LOG_TABLE_COLUMNS_H
#define WORKLOADS_LOG_TABLE_COLUMNS_H

#include "workloads/log/table/layout.h"

typedef struct {
    const table_layout *layout;
    log_field roles[ROLE_COUNT]; /* their names are borrowed */
    size_t fields_found;         /* of the arrival and the costs */
    GError *problem;             /* why the table cannot be read; the caller's to release */
} table_columns;

/* Whether `names`, which end with NULL, have the layout's signature. */
bool columns_fit(const table_layout *layout, char **names);

/* `line` is that of the names, for messages. */
table_columns columns_find(const table_layout *layout, const log_options *options, char **names,
                           size_t line);

/* False if they have a problem, which it hands on. */
bool columns_check(table_columns *columns, GError **error);

/* The column, from 1, that a choice such as "2:ms" gives by number; 0 if it gives none. */
size_t column_number(const char *choice);

#endif
