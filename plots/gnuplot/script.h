/* A chart as a gnuplot script and its data, which need nothing else to be drawn. */
#ifndef PLOTS_GNUPLOT_SCRIPT_H
#define PLOTS_GNUPLOT_SCRIPT_H

#include "plots/chart/chart.h"

/* The script reads NAME.dat and writes NAME.svg, both in the working folder. */
void script_write(const chart *figure, const char *name, GString *script, GString *data);

/* How that script starts. It holds the name, so a copy under another name is known for the user's
 * own. */
#define SCRIPT_FIRST_LINE                                                                          \
    "# Written by poolbench. To draw it: gnuplot [-e \"format='png'\"] %s.gp\n"

#endif
