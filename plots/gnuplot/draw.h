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

/* Before the figures called `names` are written: removes the others that poolbench wrote here. Any
 * of either kind that a user has edited moves to a new subfolder, whose path goes in `*shelter`. */
bool draw_make_room(const char *folder, const GPtrArray *names, char **shelter, GError **error);

#endif
