/* A table of text, aligned for a terminal. */
#ifndef RESULTS_FORMATS_COLUMNS_H
#define RESULTS_FORMATS_COLUMNS_H

#include <glib.h>
#include <jansson.h>

typedef struct columns columns;

columns *columns_new(void);
void columns_free(columns *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(columns, columns_free)

/* Each adds a cell to the current row. The text is copied, and NULL is shown as "-". */
void columns_left(columns *table, const char *text);
void columns_right(columns *table, const char *text);
void columns_end_row(columns *table);

void columns_append_to(const columns *table, GString *out);

/* An array of rows, each an array of texts. */
json_t *columns_to_json(const columns *table);

/* Appends the text, broken between words into lines that fit a terminal. */
void paragraph_append(GString *out, const char *text);

/* The same after a dash, and indented. */
void list_item_append(GString *out, const char *text);

/* Valid UTF-8 with a space for each control character. Free with g_free(). */
char *printable_text(const char *text);

/* Adds a printable line to a list (of char *) that owns its lines. */
void lines_add(GPtrArray *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
