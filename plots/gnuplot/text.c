#include "plots/gnuplot/page.h"

#include "results/formats/columns.h"

static bool needs_entity(const char *text, const char *c) {
    return g_str_has_prefix(c, "&#") || g_str_has_prefix(c, "\\U+") ||
           (*c == '>' && c > text && c[-1] == ']');
}

/* gnuplot runs `commands` and expands @macros even in double quotes, so punctuation goes in as
 * octal. Its versions differ in how many digits they then read, so the string is broken before a
 * digit. */
void put_text(GString *out, const char *text) {
    g_autofree char *printable = printable_text(text ? text : "");
    g_string_append_c(out, '"');
    for (const char *c = printable; *c; c++) {
        if (needs_entity(printable, c))
            g_string_append_printf(out, "\".literal(\"\\%03o\", %d).\"", *c, *c);
        else if (g_ascii_ispunct(*c) && !strchr(",.-/():=+%", *c))
            g_string_append_printf(out, "\\%03o%s", *c, g_ascii_isdigit(c[1]) ? "\".\"" : "");
        else
            g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
}

double text_width(const char *text) {
    return text ? CHARACTER * (double)g_utf8_strlen(text, -1) : 0;
}

short_text screen_position(const page *p, double x, double y) {
    return short_format("screen %s, %s", quantity_plain(x / p->width).text,
                        quantity_plain(1 - y / p->height).text);
}

void put_label(const page *p, const char *text, double x, double y, const char *options) {
    g_string_append(p->script, "set label ");
    put_text(p->script, text);
    g_string_append_printf(p->script, " at %s %s\n", screen_position(p, x, y).text, options);
}
