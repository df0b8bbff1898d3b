/* The kinds of figure. docs/architecture.md says how to add one. */
#ifndef PLOTS_KINDS_KINDS_H
#define PLOTS_KINDS_KINDS_H

#include "plots/chart/chart.h"

extern const figure_kind lines_kind, load_kind, heatmap_kind, region_kind, dots_kind, ratio_kind,
    percentiles_kind, timeline_kind, incident_kind;

/* NULL-terminated. */
extern const figure_kind *const figure_kinds[];

#endif
