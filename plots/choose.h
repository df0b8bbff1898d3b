/* Which figures a dataset gets. */
#ifndef PLOTS_CHOOSE_H
#define PLOTS_CHOOSE_H

#include "plots/chart/figure.h"

/* The figures (figure_spec *) that the manifest names, or else ones that suit the sweep. */
GPtrArray *figures_for(const dataset *data, GError **error);

#endif
