#include "results/formats/columns.h"

#include <stdbool.h>

enum { GAP = 2 };

typedef struct {
    char *text;
    unsigned column, width;
    bool right;
} cell;

struct columns {
    GArray *cells;  /* row after row */
    GArray *widths; /* of unsigned */
    unsigned next_column;
};

static void clear_cell(void *pointer) {
    g_free(((cell *)pointer)->text);
}

columns *columns_new(void) {
    columns *table = g_new0(columns, 1);
    table->cells = g_array_new(FALSE, FALSE, sizeof(cell));
    table->widths = g_array_new(FALSE, TRUE, sizeof(unsigned));
    g_array_set_clear_func(table->cells, clear_cell);
    return table;
}

void columns_free(columns *table) {
    g_array_unref(table->cells);
    g_array_unref(table->widths);
    g_free(table);
}

char *printable_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        if ((letter | 1) == 0xFFFF) /* XML allows neither of these two */
            letter = 0xFFFD;
        g_string_append_unichar(out, g_unichar_iscntrl(letter) ? ' ' : letter);
    }
    return g_string_free(out, FALSE);
}

void lines_add(GPtrArray *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(lines, printable_text(text));
}

static void add_cell(columns *table, const char *text, bool right) {
    cell added = {printable_text(text ? text : "-"), table->next_column++, 0, right};
    for (const char *c = added.text; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        added.width += g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
    }
    g_array_append_val(table->cells, added);
    g_array_set_size(table->widths, MAX(table->widths->len, table->next_column));
    unsigned *width = &g_array_index(table->widths, unsigned, added.column);
    *width = MAX(*width, added.width);
}

void columns_left(columns *table, const char *text) {
    add_cell(table, text, false);
}

void columns_right(columns *table, const char *text) {
    add_cell(table, text, true);
}

void columns_end_row(columns *table) {
    table->next_column = 0;
}

void columns_append_to(const columns *table, GString *out) {
    const cell *cells = (const cell *)table->cells->data;
    int owed = 0; /* spaces, written only if text follows them on the line */
    for (unsigned i = 0; i < table->cells->len; i++) {
        int slack = (int)(g_array_index(table->widths, unsigned, cells[i].column) - cells[i].width);
        owed += cells[i].right ? slack : 0;
        if (*cells[i].text) {
            g_string_append_printf(out, "%*s%s", owed, "", cells[i].text);
            owed = 0;
        }
        owed += GAP + (cells[i].right ? 0 : slack);
        if (i + 1 == table->cells->len || cells[i + 1].column == 0) {
            g_string_append_c(out, '\n');
            owed = 0;
        }
    }
}

json_t *columns_to_json(const columns *table) {
    json_t *rows = json_array(), *row = NULL;
    for (unsigned i = 0; i < table->cells->len; i++) {
        const cell *one = &g_array_index(table->cells, cell, i);
        if (one->column == 0) {
            row = json_array();
            json_array_append_new(rows, row);
        }
        json_array_append_new(row, json_string(one->text));
    }
    return rows;
}

static void wrap(GString *out, const char *text, const char *indent) {
    enum { WIDTH = 100 };
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    long column = 0;
    for (char **word = words; *word; word++) {
        long width = g_utf8_strlen(*word, -1);
        bool breaks = column + 1 + width > WIDTH - (long)strlen(indent);
        if (column > 0)
            g_string_append_c(out, breaks ? '\n' : ' ');
        if (column > 0 && breaks)
            g_string_append(out, indent);
        column = breaks || column == 0 ? width : column + 1 + width;
        g_string_append(out, *word);
    }
    g_string_append_c(out, '\n');
}

void paragraph_append(GString *out, const char *text) {
    wrap(out, text, "");
}

void list_item_append(GString *out, const char *text) {
    wrap(g_string_append(out, "- "), text, "  ");
}
