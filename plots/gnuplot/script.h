/* A chart as a gnuplot script and its data, which need nothing else to be drawn. */
#ifndef PLOTS_GNUPLOT_SCRIPT_H
#define PLOTS_GNUPLOT_SCRIPT_H

#include "plots/chart.h"

/* Every script starts with this. */
#define SCRIPT_MARK "# Written by poolbench."

/* The script reads NAME.dat and writes NAME.svg, both in the working folder. */
void script_write(const chart *figure, const char *name, GString *script, GString *data);

/* The machine and the method: the figure's small print. Free with g_free(). */
char *script_caption(const chart *figure);

#endif
