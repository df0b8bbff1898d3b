#include "plots/gnuplot/script.h"

#include "plots/assets.h"
#include "plots/gnuplot/page.h"
#include "results/formats/columns.h"

#include <math.h>

enum { LONGEST_LABEL = 60 };

/* Keeps both ends of a label that is too long, since either may be what tells it from the next. */
static char *shortened(const char *label) {
    long length = g_utf8_strlen(label, -1), kept = LONGEST_LABEL / 2;
    if (length <= LONGEST_LABEL)
        return g_strdup(label);
    g_autofree char *start = g_utf8_substring(label, 0, kept - 1);
    return g_strconcat(start, "…", g_utf8_offset_to_pointer(label, length - kept), NULL);
}

/* gnuplot takes a tick's text for a format and cuts it at 49 bytes, even within a character. Any
 * but a short, plain one is therefore added to `labels` instead. */
static void put_tick(const page *p, const char *axis, const axis_tick *tick, GString *labels) {
    g_autofree char *valid = printable_text(tick->label);
    g_autofree char *text = shortened(valid);
    short_text at = quantity_plain(tick->at);
    if (strlen(text) < 45 && !strpbrk(text, "&>\\") && strchr(text, '%') == strrchr(text, '%')) {
        g_autoptr(GString) format = g_string_new(text);
        g_string_replace(format, "%", "%%", 0);
        put_text(p->script, format->str);
    } else {
        g_string_append(p->script, "\"\"");
        g_string_append(labels, "set label ");
        put_text(labels, text);
        g_string_append_printf(labels,
                               *axis == 'x' ? " at first %s, graph 0 center offset 0,-0.9"
                                            : " at graph 0, first %s right offset -1,0",
                               at.text);
        g_string_append(labels, " font \",12\" tc rgb \"#222222\"\n");
    }
    g_string_append_printf(p->script, " %s", at.text);
}

/* Leaves out the ticks whose labels would collide along `length` pixels. */
static void put_axis(const page *p, const char *name, const chart_axis *axis, double length) {
    g_string_append_printf(p->script, "unset logscale %s\nset %srange [%s:%s]\n", name, name,
                           quantity_plain(axis->min).text, quantity_plain(axis->max).text);
    if (axis->log)
        g_string_append_printf(p->script, "set logscale %s\n", name);
    g_string_append_printf(p->script, "set %stics (", name);
    g_autoptr(GString) labels = g_string_new(NULL);
    double free_from = -INFINITY;
    for (unsigned i = 0; axis->ticks && i < axis->ticks->len; i++) {
        const axis_tick *tick = &g_array_index(axis->ticks, axis_tick, i);
        double centre = length * fabs(axis_share(axis, tick->at) - (axis->min > axis->max));
        double half = *name == 'x' ? text_width(tick->label) / 2 + 2 : 6;
        if (centre - half < free_from)
            continue;
        g_string_append(p->script, i ? ", " : "");
        put_tick(p, name, tick, labels);
        free_from = centre + half;
    }
    g_string_append_printf(p->script, ")\n%s", labels->str);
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
        double cells[] = {
            mark->at, mark->row, mark->value, fmin(mark->low, mark->value),
            fmax(mark->high, mark->value),
            /* A cell with no value stays as light as the highest. */
            isnan(mark->value) ? 1 : round(100 * axis_share(&panel->values, mark->value)) / 100};
        for (size_t c = 0; c < G_N_ELEMENTS(cells); c++)
            g_string_append_printf(p->data, "%s ",
                                   isfinite(cells[c]) ? quantity_plain(cells[c]).text : "NaN");
        g_string_append_printf(p->data, "\"%s%s\" %d\n", labelled ? mark->label.text : "",
                               mark->overloaded && is_grid(p->figure) ? "*" : "", mark->overloaded);
    }
}

static void put_target(const page *p) {
    short_text at = quantity_plain(p->figure->target);
    g_string_append_printf(p->script,
                           is_horizontal(p->figure)
                               ? "set arrow from first %s, graph 0 to first %s, graph 1"
                               : "set arrow from graph 0, first %s to graph 1, first %s",
                           at.text, at.text);
    g_string_append(p->script, " nohead dt 2 lc rgb \"#333333\"\n");
}

/* A frame round a cell, or else a line across the panel. Of two such lines, the first has its word
 * on the left. Returns whether there were any. */
static bool put_notes(const page *p, const chart_panel *panel) {
    const chart_mark *marks = (const chart_mark *)panel->marks->data;
    const char *last = NULL;
    for (const chart_mark *mark = marks; mark < marks + panel->marks->len; mark++) {
        if (!mark->note || g_strcmp0(mark->note, last) == 0)
            continue;
        short_text at = quantity_plain(mark->at), place;
        if (is_grid(p->figure)) {
            g_string_append_printf(p->script,
                                   "set object rect at first %s, %s size 1, 1 front fs empty "
                                   "border rgb \"black\" lw 4\n",
                                   at.text, quantity_plain(mark->row).text);
            place = short_format("first %s, %s center boxed", at.text,
                                 quantity_plain(mark->row + 0.42).text);
        } else if (is_horizontal(p->figure)) {
            place = short_format("graph 1, first %s left offset 0.5,0", at.text);
        } else {
            g_string_append_printf(p->script,
                                   "set arrow from first %s, graph 0 to first %s, graph 1 nohead "
                                   "lw 1.5 lc rgb \"#009E73\"\n",
                                   at.text, at.text);
            place = short_format("first %s, graph 0.96 %s", at.text,
                                 last ? "left offset 0.5,0" : "right offset -0.5,0");
        }
        g_string_append(p->script, "set style textbox opaque noborder\nset label ");
        put_text(p->script, mark->note);
        g_string_append_printf(p->script, " at %s front font \"Helvetica Bold,11\"\n", place.text);
        last = mark->note;
    }
    return last;
}

static bool put_shade(const page *p, const chart_panel *panel) {
    if (panel->shaded_to <= panel->shaded_from)
        return false;
    g_string_append_printf(p->script,
                           "set object rect from first %s, graph 0 to first %s, graph 1 behind "
                           "fc rgb \"#fbe9c6\" fs solid noborder\n",
                           quantity_plain(panel->shaded_from).text,
                           quantity_plain(panel->shaded_to).text);
    return true;
}

static void put_axes(const page *p, const chart_panel *panel, double width, double height) {
    const chart *figure = p->figure;
    bool horizontal = is_horizontal(figure);
    put_axis(p, horizontal ? "y" : "x", &panel->along, horizontal ? height : width);
    const char *value_axis = is_grid(figure) ? "cb" : horizontal ? "x" : "y";
    put_axis(p, value_axis, &panel->values, horizontal ? width : height);
    if (is_grid(figure))
        put_axis(p, "y", &panel->rows, height);
    else if (!isnan(figure->target))
        put_target(p);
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
                               screen_position(p, right + 6, bottom).text,
                               screen_position(p, 9, p->height - (bottom - top)).text);
    }
    g_string_append_printf(
        p->script, "\nset margins at screen %s, at screen %s, at screen %s, at screen %s\n",
        quantity_plain(left / p->width).text, quantity_plain(right / p->width).text,
        quantity_plain(1 - bottom / p->height).text, quantity_plain(1 - top / p->height).text);
    put_label(p, panel->title, right, top - 13,
              short_format("right font \"Helvetica Bold,%d\"", p->title_size).text);
    put_label(p, is_horizontal(figure) ? figure->value_label : figure->along_label,
              (left + right) / 2, bottom + 35, "center");
    if (panel->value_label)
        put_label(p, panel->value_label, column * p->cell_width + EDGE + 4, (top + bottom) / 2,
                  "center rotate by 90");
    else if (column == 0 && !is_horizontal(figure))
        put_label(p,
                  is_grid(figure) ? manifest_setting_at(figure->data->manifest, figure->rows)->label
                                  : figure->value_label,
                  EDGE + 4, (top + bottom) / 2, "center rotate by 90");
    put_axes(p, panel, right - left, bottom - top);

    bool has_objects = put_notes(p, panel);
    has_objects |= put_shade(p, panel);
    unsigned first = p->blocks;
    put_data(p, panel, labelled);
    g_string_append_printf(p->script, "first = %u; last = %u; edge = %s\n%s", first, p->blocks - 1,
                           quantity_plain(panel->values.max).text, figure->spec->kind->script);
    g_string_append(p->script, "unset label; unset arrow; unset colorbox\n");
    g_string_append(p->script, has_objects ? "unset object\n" : "");
}

/* Full rows where the count allows. */
static unsigned columns_for(unsigned panels) {
    if (panels == 4)
        return 2;
    return panels % 4 == 0 ? 4 : MIN(panels, 3);
}

static void lay_out(page *p) {
    const chart *figure = p->figure;
    unsigned count = figure->panels->len, rows_height = 0;
    g_assert(count > 0);
    bool horizontal = is_horizontal(figure);
    double widest = 0, widest_title = 0;
    for (unsigned i = 0; i < count; i++) {
        const chart_panel *panel = figure->panels->pdata[i];
        const GArray *ticks = (horizontal        ? &panel->along
                               : is_grid(figure) ? &panel->rows
                                                 : &panel->values)
                                  ->ticks;
        for (unsigned t = 0; ticks && t < ticks->len; t++)
            widest = fmax(widest, text_width(g_array_index(ticks, axis_tick, t).label));
        widest_title = fmax(widest_title, text_width(panel->title));
        rows_height = MAX(rows_height, panel->marks->len * 14 + (ticks ? ticks->len * 8 : 0));
    }
    /* Facets share their axis of time, so one set is stacked. Several sets get a row each. */
    unsigned facets = figure->spec->kind->facets;
    bool stacked = count == facets;
    p->columns = horizontal || stacked ? 1 : facets ? facets : columns_for(count);
    p->left = fmin(widest, LONGEST_LABEL * CHARACTER) * 0.92 + (horizontal ? 24 : 52);
    p->right = horizontal ? 76 : 14;
    p->cell_width = horizontal        ? fmax(720, p->left + 480)
                    : p->columns == 1 ? 680
                    : p->columns == 2 ? 400
                                      : 1000.0 / p->columns;
    p->cell_height = horizontal   ? MAX(rows_height, 50) + 80
                     : count == 1 ? 360
                     : stacked    ? 190
                                  : 250;
    p->title_size = (int)CLAMP(13 * (p->cell_width - 30) / (0.9 * widest_title + 1), 8, 12);
    p->width = round(p->cell_width * p->columns);
    p->top = put_heading(p, false);
    unsigned rows = (count + p->columns - 1) / p->columns;
    p->height = p->top + p->cell_height * rows;
}

/* gnuplot takes only an identifier for the title of an SVG. */
static char *svg_title(const chart *figure) {
    enum { LONGEST = 80 };
    g_autofree char *text = g_strjoin(" ", figure->title, figure->subtitle, NULL);
    g_autoptr(GString) title = g_string_new(g_ascii_isalpha(*text) ? "" : "Figure_");
    for (const char *c = text; *c && title->len < LONGEST; c++)
        if (g_ascii_isalnum(*c))
            g_string_append_c(title, *c);
        else if (title->str[title->len - 1] != '_' && c[1])
            g_string_append_c(title, '_');
    return g_strdup(title->str);
}

void script_write(const chart *figure, const char *name, GString *script, GString *data) {
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) styles = g_string_new(NULL);
    page p = {figure, body, data, .styles = styles};
    g_autofree char *title = svg_title(figure);
    lay_out(&p);
    put_heading(&p, true);
    g_string_append(data, "# position row value low high share-of-axis label overloaded\n");
    for (unsigned i = 0; i < figure->panels->len; i++)
        put_panel(&p, figure->panels->pdata[i], i);

    g_string_append_printf(script,
                           SCRIPT_FIRST_LINE
                           "name = \"%s\"; svg_title = \"%s\"; width = %.0f; height = %.0f\n%s",
                           name, name, title, p.width, p.height, PAGE_GP);
    for (unsigned i = 0; i < figure->series->len; i++) {
        const chart_series *series = &g_array_index(figure->series, chart_series, i);
        g_string_append_printf(script,
                               "set style line %u lc rgb \"%s\" lw 1.8 dt %d pt %d ps 0.7\n", i + 1,
                               series->colour, series->dash, series->symbol);
    }
    g_string_append_printf(script, "array style[%u] = [%s]\nset multiplot\n%sunset multiplot\n",
                           p.blocks, styles->str, body->str);
}
