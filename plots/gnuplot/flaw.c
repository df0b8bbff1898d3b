#include "plots/gnuplot/flaw.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* GMarkup checks the structure, but lets pass some characters that XML forbids. */
static bool is_xml(const char *text, size_t size) {
    static const GMarkupParser no_callbacks;
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&no_callbacks, 0, NULL, NULL);
    return g_utf8_validate_len(text, size, NULL) &&
           !g_regex_match_simple("[\\x01-\\x08\\x0b\\x0c\\x0e-\\x1f]|\\xef\\xbf[\\xbe\\xbf]", text,
                                 G_REGEX_RAW, 0) &&
           (!strstr(text, "]]>") || strstr(text, "<![CDATA[")) &&
           g_markup_parse_context_parse(parser, text, (gssize)size, NULL) &&
           g_markup_parse_context_end_parse(parser, NULL);
}

const char *drawing_flaw(const char *format, const char *contents, size_t size) {
    enum { TAIL = 32 };
    bool svg = g_str_equal(format, "svg");
    const char *end = svg ? "</svg>" : g_str_equal(format, "png") ? "IEND" : "%%EOF";
    if (!memmem(contents + size - MIN(size, TAIL), MIN(size, TAIL), end, strlen(end)))
        return "is unfinished; is the disk full?";
    if (svg && !is_xml(contents, size))
        return "is not valid XML";
    return svg && !strstr(contents, "<text") ? "is blank" : NULL;
}
