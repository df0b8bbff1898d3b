#include "plots/report/parts.h"

#include "results/formats/columns.h"

void html_put(GString *html, const char *before, const char *text, const char *after) {
    g_autofree char *printable = printable_text(text ? text : "-");
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append_printf(html, "%s%s%s", before, escaped, after);
}

void html_put_code(GString *html, const char *class, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    g_string_append_printf(html, "<div class=\"code\"><pre class=\"%s\">", class);
    for (char **line = lines; *line; line++)
        html_put(html, line == lines ? "" : "\n", *line, "");
    g_string_append(html, "</pre></div>");
}

void html_put_list(GString *html, const char *before, const GPtrArray *items, const char *after) {
    if (items->len == 0)
        return;
    g_string_append_printf(html, "%s<ul>\n", before);
    for (unsigned i = 0; i < items->len; i++)
        html_put(html, "<li>", items->pdata[i], "</li>\n");
    g_string_append_printf(html, "</ul>%s\n", after);
}

static void put_encoded(GString *html, const char *type, const char *contents) {
    g_autofree char *encoded = g_base64_encode((const guchar *)contents, strlen(contents));
    g_string_append_printf(html, "\"data:%s;base64,%s\"", type, encoded);
}

/* As an image, so that no two drawings' element ids can clash. The page's script points the first
 * link at that image, so that it works where the page has been sent alone. */
static void put_figure(GString *html, const GArray *figures, unsigned index) {
    if (index >= figures->len)
        return;
    const report_figure *figure = &g_array_index(figures, report_figure, index);
    g_string_append_printf(html, "<figure id=\"figure-%u\">", index + 1);
    if (!figure->svg) {
        html_put(html, "<p class=\"aside\">", figure->drawn->title,
                 ": not drawn. With gnuplot installed, poolbench's plot command draws it.</p>"
                 "</figure>\n");
        return;
    }
    html_put(html, "<div class=\"frame\"><img alt=\"", figure->drawn->title, "\" src=");
    put_encoded(html, "image/svg+xml", figure->svg);
    g_string_append_printf(html,
                           "></div>\n<figcaption>Figure %u. <a class=\"drawing\" "
                           "href=\"plots/%s.svg\" download=\"%s.svg\">plots/%s.svg</a> &middot; "
                           "<a download=\"%s.dat\" href=",
                           index + 1, figure->name, figure->name, figure->name, figure->name);
    put_encoded(html, "text/plain", figure->numbers);
    g_string_append(html, ">its data</a></figcaption></figure>\n");
}

void html_begin_answer(GString *html, const char *tone, const char *heading) {
    g_string_append(html, "<section class=\"opening\"><div>\n<div class=\"answer\"");
    if (tone)
        html_put(html, " data-tone=\"", tone, "\"");
    html_put(html, "><h2>", heading, "</h2>\n");
}

void html_end_answer(GString *html, const GPtrArray *warnings, const GArray *figures,
                     unsigned shown) {
    g_string_append(html, "</div>\n");
    html_put_list(html, "<div class=\"warnings\"><h3>Read this with care</h3>\n", warnings,
                  "</div>");
    g_string_append(html, "</div>\n<div>");
    put_figure(html, figures, shown);
    g_string_append(html, "</div></section>\n");
}

void html_put_other_figures(GString *html, const GArray *figures, unsigned shown) {
    if (figures->len > 1)
        g_string_append(html, "<h2>More figures</h2>\n");
    for (unsigned i = 0; i < figures->len; i++)
        if (i != shown)
            put_figure(html, figures, i);
}
