/* Which figures a dataset gets: those that it names (parse.c), or else chosen ones (choose.c). */
#ifndef PLOTS_SPECS_H
#define PLOTS_SPECS_H

#include "plots/chart/figure.h"

/* A kind, and then any options: "ratio y=throughput series=pool against=jdk+tbb". */
figure_spec *figure_parse(const sweep_manifest *manifest, const char *text, GError **error);

/* All of them (figure_spec *), in order. */
GPtrArray *figures_for(const dataset *data, GError **error);

#endif
