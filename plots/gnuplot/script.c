/* Everything is placed here, in pixels from the top left, so that panels line up and share one
 * legend. */
#include "plots/gnuplot/script.h"

#include "plots/assets.h"
#include "results/formats/columns.h"

#include <math.h>

enum { CHARACTER = 7, LINE = 18, EDGE = 14, LEGEND_SAMPLE = 34, LONGEST_LABEL = 60 };

typedef struct {
    const chart *figure;
    GString *script, *data;
    GString *styles; /* the line style of each block of data */
    unsigned blocks;
    unsigned columns;
    double width, height, top;
    double cell_width, cell_height;
    double left, right; /* within a cell */
} page;

static bool is_horizontal(const chart *figure) {
    return figure->spec->kind->layout == ALONG_REST;
}

static bool is_grid(const chart *figure) {
    return figure->spec->kind->layout == ALONG_GRID;
}

/* gnuplot runs `commands` and expands @macros even in double quotes, so punctuation goes in as
 * octal: four digits, or the next digit would be swallowed. Ticks are also format strings. */
static void put_text(GString *out, const char *text, bool tick) {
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

static double text_width(const char *text) {
    return text ? CHARACTER * (double)g_utf8_strlen(text, -1) : 0;
}

static short_text screen(const page *p, double x, double y) {
    return short_format("screen %s, %s", quantity_plain(x / p->width).text,
                        quantity_plain(1 - y / p->height).text);
}

static void put_label(const page *p, const char *text, double x, double y, const char *options) {
    g_string_append(p->script, "set label ");
    put_text(p->script, text, false);
    g_string_append_printf(p->script, " at %s %s\n", screen(p, x, y).text, options);
}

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

static bool series_is_drawn(const chart *figure, unsigned series) {
    for (unsigned p = 0; p < figure->panels->len; p++) {
        const GArray *marks = ((chart_panel *)figure->panels->pdata[p])->marks;
        for (unsigned i = 0; i < marks->len; i++)
            if (g_array_index(marks, chart_mark, i).series == series)
                return true;
    }
    return false;
}

/* Returns the height of the title, caption and legend. Only measures unless `draw`. */
static double put_heading(const page *p, bool draw) {
    const chart *figure = p->figure;
    g_autofree char *caption = script_caption(figure);
    double y = 20, x = EDGE, room = p->width - 2 * EDGE;
    y += 2 + LINE * put_wrapped(p, figure->title, EDGE, y, room / 1.25,
                                draw ? "font \"Helvetica Bold,16\"" : NULL);
    y += 6 + LINE * put_wrapped(p, caption, EDGE, y, room * 1.15,
                                draw ? "font \",12\" tc rgb \"#555555\"" : NULL);
    for (unsigned i = 0; figure->series_settings->len && i < figure->series->len; i++) {
        const char *name = g_array_index(figure->series, chart_series, i).name;
        if (!series_is_drawn(figure, i))
            continue;
        double width = LEGEND_SAMPLE + 18 + 0.92 * text_width(name);
        if (x > EDGE && x + width > p->width) {
            x = EDGE;
            y += LINE;
        }
        if (draw) {
            g_string_append_printf(p->script, "set arrow from %s to %s nohead ls %u\n",
                                   screen(p, x, y).text, screen(p, x + LEGEND_SAMPLE, y).text,
                                   i + 1);
            put_label(p, "", x + LEGEND_SAMPLE / 2.0, y, short_format("point ls %u", i + 1).text);
            put_label(p, name, x + LEGEND_SAMPLE + 5, y, "");
        }
        x += width;
    }
    return x > EDGE ? y + LINE : y - 6;
}

/* Leaves out the ticks whose labels would collide along `length` pixels. */
static void put_axis(const page *p, const char *name, const chart_axis *axis, double length) {
    g_string_append_printf(p->script, "unset logscale %s\nset %srange [%s:%s]\n", name, name,
                           quantity_plain(axis->min).text, quantity_plain(axis->max).text);
    if (axis->log)
        g_string_append_printf(p->script, "set logscale %s\n", name);
    g_string_append_printf(p->script, "set %stics (", name);
    double free_from = -INFINITY;
    for (unsigned i = 0; axis->ticks && i < axis->ticks->len; i++) {
        const axis_tick *tick = &g_array_index(axis->ticks, axis_tick, i);
        double centre = length * fabs(axis_share(axis, tick->at) - (axis->min > axis->max));
        double half = *name == 'x' ? text_width(tick->label) / 2 + 2 : 6;
        if (centre - half < free_from)
            continue;
        g_string_append(p->script, i ? ", " : "");
        put_text(p->script, tick->label, true);
        g_string_append_printf(p->script, " %s", quantity_plain(tick->at).text);
        free_from = centre + half;
    }
    g_string_append(p->script, ")\n");
}

static int by_series_then_place(const void *a, const void *b) {
    const chart_mark *x = a, *y = b;
    return x->series != y->series ? (int)x->series - (int)y->series
                                  : (x->at > y->at) - (x->at < y->at);
}

static void put_data(page *p, const chart_panel *panel, bool labelled) {
    g_autoptr(GArray) sorted = g_array_copy(panel->marks);
    g_array_sort(sorted, by_series_then_place);
    const chart_mark *marks = (const chart_mark *)sorted->data;
    for (unsigned i = 0; i < sorted->len; i++) {
        const chart_mark *mark = &marks[i];
        if (i == 0 || mark->series != marks[i - 1].series) {
            g_autofree char *names =
                g_strjoin(" | ", panel->title,
                          g_array_index(p->figure->series, chart_series, mark->series).name, NULL);
            g_autofree char *comment = printable_text(names);
            g_string_append_printf(p->data, "%s# %s\n", p->blocks ? "\n\n" : "", comment);
            g_string_append_printf(p->styles, "%s%u", p->blocks++ ? ", " : "", mark->series + 1);
        }
        double cells[] = {mark->at,
                          mark->row,
                          mark->value,
                          fmin(mark->low, mark->value),
                          fmax(mark->high, mark->value),
                          round(100 * axis_share(&panel->values, mark->value)) / 100};
        for (size_t c = 0; c < G_N_ELEMENTS(cells); c++)
            g_string_append_printf(p->data, "%s ", quantity_plain(cells[c]).text);
        g_string_append_printf(p->data, "\"%s\"\n", labelled ? mark->label.text : "");
    }
}

static void put_axes(const page *p, const chart_panel *panel, double width, double height) {
    const chart *figure = p->figure;
    bool horizontal = is_horizontal(figure);
    put_axis(p, horizontal ? "y" : "x", &panel->along, horizontal ? height : width);
    put_axis(p, figure->spec->kind->value_axis, &panel->values, horizontal ? width : height);
    if (is_grid(figure))
        put_axis(p, "y", &panel->rows, height);
    else if (!isnan(figure->target))
        g_string_append_printf(p->script,
                               horizontal ? "set arrow from first %s, graph 0 to first %s, graph 1"
                                          : "set arrow from graph 0, first %s to graph 1, first %s",
                               quantity_plain(figure->target).text,
                               quantity_plain(figure->target).text);
    if (!is_grid(figure) && !isnan(figure->target))
        g_string_append(p->script, " nohead dt 2 lc rgb \"#333333\"\n");
}

/* A heat map's cells carry their values where those fit; otherwise a colour bar explains them. */
static bool cells_fit_labels(const page *p, const chart_panel *panel) {
    return (p->cell_width - p->left - p->right) / panel->along.ticks->len >= 48 &&
           panel->rows.ticks->len <= 10;
}

static void put_panel(page *p, const chart_panel *panel, unsigned index) {
    const chart *figure = p->figure;
    unsigned column = index % p->columns, row = index / p->columns;
    double cell_top = p->top + row * p->cell_height;
    double left = column * p->cell_width + p->left, right = (column + 1) * p->cell_width - p->right;
    double top = cell_top + (*panel->title ? 26 : 8), bottom = cell_top + p->cell_height - 50;
    bool labelled = !is_grid(figure) || cells_fit_labels(p, panel);
    if (!labelled) {
        right -= 60;
        g_string_append_printf(p->script, "set colorbox user origin %s size %s\n",
                               screen(p, right + 6, bottom).text,
                               screen(p, 9, p->height - (bottom - top)).text);
    }
    g_string_append_printf(
        p->script, "\nset margins at screen %s, at screen %s, at screen %s, at screen %s\n",
        quantity_plain(left / p->width).text, quantity_plain(right / p->width).text,
        quantity_plain(1 - bottom / p->height).text, quantity_plain(1 - top / p->height).text);
    int title_size =
        (int)CLAMP(13 * (p->cell_width - 30) / (0.9 * text_width(panel->title) + 1), 8, 12);
    put_label(p, panel->title, right, top - 13,
              short_format("right font \"Helvetica Bold,%d\"", title_size).text);
    put_label(p, is_horizontal(figure) ? figure->value_label : figure->along_label,
              (left + right) / 2, bottom + 35, "center");
    if (column == 0 && !is_horizontal(figure))
        put_label(p,
                  is_grid(figure) ? manifest_setting_at(figure->data->manifest, figure->rows)->label
                                  : figure->value_label,
                  EDGE + 4, (top + bottom) / 2, "center rotate by 90");
    put_axes(p, panel, right - left, bottom - top);

    unsigned first = p->blocks;
    put_data(p, panel, labelled);
    g_string_append_printf(p->script, "first = %u; last = %u; edge = %s\n%s", first, p->blocks - 1,
                           quantity_plain(panel->values.max).text, figure->spec->kind->script);
    g_string_append(p->script, "unset label; unset arrow; unset colorbox\n");
}

static void lay_out(page *p) {
    const chart *figure = p->figure;
    unsigned count = figure->panels->len, lines = 0;
    g_assert(count > 0);
    bool horizontal = is_horizontal(figure);
    double widest = 0;
    for (unsigned i = 0; i < count; i++) {
        const chart_panel *panel = figure->panels->pdata[i];
        const GArray *ticks = (horizontal        ? &panel->along
                               : is_grid(figure) ? &panel->rows
                                                 : &panel->values)
                                  ->ticks;
        for (unsigned t = 0; ticks && t < ticks->len; t++)
            widest = fmax(widest, text_width(g_array_index(ticks, axis_tick, t).label));
        lines = MAX(lines, panel->marks->len * 14 + (ticks ? ticks->len * 8 : 0));
    }
    p->columns = horizontal ? 1 : count == 4 ? 2 : count % 4 == 0 && count > 6 ? 4 : MIN(count, 3);
    p->left = fmin(widest, LONGEST_LABEL * CHARACTER) * 0.92 + (horizontal ? 24 : 52);
    p->right = horizontal ? 76 : 14;
    p->cell_width = horizontal        ? fmax(720, p->left + 480)
                    : p->columns == 1 ? 680
                    : p->columns == 2 ? 400
                                      : 1000.0 / p->columns;
    p->cell_height = horizontal ? MAX(lines, 50) + 80 : count == 1 ? 360 : 250;
    p->width = round(p->cell_width * p->columns);
    p->top = put_heading(p, false);
    unsigned rows = (count + p->columns - 1) / p->columns;
    p->height = p->top + p->cell_height * rows;
}

char *script_caption(const chart *figure) {
    const sweep_manifest *manifest = figure->data->manifest;
    unsigned simulated = 0;
    for (unsigned i = 0; i < figure->points->len; i++)
        simulated += dataset_outcome(figure->data, index_at(figure->points, i)).simulated;
    return g_strconcat(simulated == figure->points->len ? "simulated, on " : "",
                       manifest->machine_name ? manifest->machine_name : "unnamed machine",
                       simulated == figure->points->len ? "; "
                       : simulated                      ? "; partly simulated; "
                                                        : "; ",
                       figure->method,
                       figure->cut_short ? "; only the first configurations fit here" : "", NULL);
}

void script_write(const chart *figure, const char *name, GString *script, GString *data) {
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) styles = g_string_new(NULL);
    page p = {figure, body, data, .styles = styles};
    lay_out(&p);
    put_heading(&p, true);
    g_string_append(data, "# position row value low high share-of-axis label\n");
    for (unsigned i = 0; i < figure->panels->len; i++)
        put_panel(&p, figure->panels->pdata[i], i);

    g_string_append_printf(script,
                           SCRIPT_MARK " To draw it: gnuplot [-e \"format='png'\"] %s.gp\n"
                                       "name = \"%s\"; width = %.0f; height = %.0f\n%s",
                           name, name, p.width, p.height, PAGE_GP);
    for (unsigned i = 0; i < figure->series->len; i++) {
        const chart_series *series = &g_array_index(figure->series, chart_series, i);
        g_string_append_printf(script,
                               "set style line %u lc rgb \"%s\" lw 1.8 dt %d pt %d ps 0.7\n", i + 1,
                               series->colour, series->dash, series->symbol);
    }
    g_string_append_printf(script, "array style[%u] = [%s]\nset multiplot\n%sunset multiplot\n",
                           p.blocks, styles->str, body->str);
}
