/* A figure's page. Everything is placed by us, in pixels from the top left, so that panels line up
 * and share one legend. */
#ifndef PLOTS_GNUPLOT_PAGE_H
#define PLOTS_GNUPLOT_PAGE_H

#include "plots/chart/chart.h"

enum { CHARACTER = 7, EDGE = 14 }; /* pixels */

typedef struct {
    const chart *figure;
    GString *script, *data;
    GString *styles; /* the line style of each block of data */
    unsigned blocks;
    unsigned columns;
    double width, height, top;
    double cell_width, cell_height;
    double left, right; /* within a cell */
    int title_size;     /* of the panels, in points */
} page;

static inline bool is_horizontal(const chart *figure) {
    return figure->spec->kind->layout == ALONG_REST;
}

static inline bool is_grid(const chart *figure) {
    return figure->spec->kind->layout == ALONG_GRID;
}

/* In text.c. Whatever a text holds, gnuplot shows it as it is. */
void put_text(GString *out, const char *text);
void put_label(const page *p, const char *text, double x, double y, const char *options);
double text_width(const char *text);
short_text screen_position(const page *p, double x, double y);

/* In heading.c: the title, caption and legend. Returns their height; only measures unless `draw`.
 */
double put_heading(const page *p, bool draw);

#endif
