#include "plots/gnuplot/page.h"

#include "plots/verdict.h"

enum { LINE = 18, LEGEND_SAMPLE = 34 }; /* pixels */

/* Breaks at spaces, and returns the number of lines. Only counts unless `options` is given. */
static int put_wrapped(const page *p, const char *text, double x, double y, double room,
                       const char *options) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(GString) line = g_string_new(NULL);
    int lines = 0;
    for (char **word = words; *word; word++) {
        g_string_append_printf(line, "%s%s", line->len ? " " : "", *word);
        if (word[1] && text_width(line->str) + text_width(word[1]) < room)
            continue;
        if (options)
            put_label(p, line->str, x, y + lines * LINE, options);
        g_string_truncate(line, 0);
        lines++;
    }
    return lines;
}

typedef struct {
    bool series[CHART_MOST_SERIES];
    bool overload;
} legend_needs;

static legend_needs what_is_drawn(const chart *figure) {
    legend_needs drawn = {0};
    for (unsigned p = 0; p < figure->panels->len; p++) {
        const GArray *marks = ((chart_panel *)figure->panels->pdata[p])->marks;
        for (unsigned i = 0; i < marks->len; i++) {
            const chart_mark *mark = &g_array_index(marks, chart_mark, i);
            drawn.series[mark->series] = true;
            drawn.overload |= mark->overloaded;
        }
    }
    return drawn;
}

/* The figure's small print: the machine and the method. */
static char *caption_of(const chart *figure) {
    if (verdict_source(figure->data->manifest))
        return g_strdup(verdict_source(figure->data->manifest));
    const char *machine = figure->data->manifest->machine_name;
    unsigned simulated = 0;
    for (unsigned i = 0; i < figure->points->len; i++)
        simulated += dataset_outcome(figure->data, index_at(figure->points, i)).simulated;
    bool wholly = simulated == figure->points->len;
    return g_strconcat(wholly ? "simulated, on " : "", machine ? machine : "unnamed machine",
                       simulated && !wholly ? "; partly simulated" : "", "; ", figure->method,
                       figure->cut_short ? "; only the first configurations fit here" : "", NULL);
}

static void put_overload_key(const page *p, double y) {
    if (is_grid(p->figure)) {
        put_label(p, "* overloaded: tasks were lost, or the backlog grew", EDGE, y, "");
        return;
    }
    put_label(p, "", EDGE + LEGEND_SAMPLE / 2.0, y, "point ls ring");
    put_label(p,
              p->figure->spec->kind->has_baseline
                  ? "overloaded on one side or both: tasks were lost, or the backlog grew"
                  : "overloaded: tasks were lost, or the backlog grew",
              EDGE + LEGEND_SAMPLE + 5, y, "");
}

double put_heading(const page *p, bool draw) {
    const chart *figure = p->figure;
    g_autofree char *caption = caption_of(figure);
    legend_needs drawn = what_is_drawn(figure);
    double y = 20, x = EDGE, room = p->width - 2 * EDGE;
    y += 2 + LINE * put_wrapped(p, figure->title, EDGE, y, room / 1.25,
                                draw ? "font \"Helvetica Bold,16\"" : NULL);
    if (*figure->subtitle)
        y += LINE *
             put_wrapped(p, figure->subtitle, EDGE, y, room * 1.08, draw ? "font \",12\"" : NULL);
    y += 6 + LINE * put_wrapped(p, caption, EDGE, y, room * 1.15,
                                draw ? "font \",12\" tc rgb \"#555555\"" : NULL);
    for (unsigned i = 0; figure->series_settings->len && i < figure->series->len; i++) {
        const char *name = g_array_index(figure->series, chart_series, i).name;
        if (!drawn.series[i])
            continue;
        double width = LEGEND_SAMPLE + 24 + 0.96 * text_width(name);
        if (x > EDGE && x + width > p->width) {
            x = EDGE;
            y += LINE;
        }
        if (draw) {
            g_string_append_printf(p->script, "set arrow from %s to %s nohead ls %u\n",
                                   screen_position(p, x, y).text,
                                   screen_position(p, x + LEGEND_SAMPLE, y).text, i + 1);
            put_label(p, "", x + LEGEND_SAMPLE / 2.0, y, short_format("point ls %u", i + 1).text);
            put_label(p, name, x + LEGEND_SAMPLE + 5, y, "");
        }
        x += width;
    }
    if (!drawn.overload)
        return x > EDGE ? y + LINE : y - 6;
    y += x > EDGE ? LINE : 0;
    if (draw)
        put_overload_key(p, y);
    return y + LINE;
}
