/* The files of a plots/ folder: NAME.gp and NAME.dat, and what gnuplot draws from them. */
#ifndef PLOTS_GNUPLOT_DRAW_H
#define PLOTS_GNUPLOT_DRAW_H

#include "plots/chart/chart.h"

/* Returns the text of the data file, or NULL. Free with g_free(). */
char *draw_write_sources(const char *folder, const char *name, const chart *figure, GError **error);

/* Draws the figures called `names` (char *) as "svg", "png" or "pdf". Unless `all`, only those that
 * already have a file in that format, which would otherwise show older data. A drawing that is
 * not sound is removed, and is an error. */
bool draw_figures(const char *folder, const GPtrArray *names, const char *format, bool all,
                  GError **error);

/* Removes the figures that poolbench wrote here earlier and that are not among `names`. */
void draw_remove_others(const char *folder, const GPtrArray *names);

#endif
