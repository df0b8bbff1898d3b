#include "plots/gnuplot/page.h"

#include "results/formats/columns.h"

/* gnuplot runs `commands` and expands @macros even in double quotes, so punctuation goes in as
 * octal: four digits, or the next digit would be swallowed. Ticks are also format strings. */
void put_text(GString *out, const char *text, bool tick) {
    g_autofree char *printable = printable_text(text ? text : "");
    g_string_append_c(out, '"');
    for (const char *c = printable; *c; c++) {
        if (*c == '%' && tick)
            g_string_append(out, "%%");
        else if (g_ascii_ispunct(*c) && !strchr(",.-/():=+%", *c))
            g_string_append_printf(out, "\\%04o", *c);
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
    put_text(p->script, text, false);
    g_string_append_printf(p->script, " at %s %s\n", screen_position(p, x, y).text, options);
}
