/* Each fill() turns a panel's points into marks and sets the axis that they lie along. */
#ifndef PLOTS_KINDS_KINDS_H
#define PLOTS_KINDS_KINDS_H

#include "plots/chart.h"

void lines_fill(chart *figure, chart_panel *panel);
void heatmap_fill(chart *figure, chart_panel *panel);
void region_fill(chart *figure, chart_panel *panel);
void dots_fill(chart *figure, chart_panel *panel);
void ratio_fill(chart *figure, chart_panel *panel);

void percentiles_fill(chart *figure, chart_panel *panel);
bool percentiles_has_data(const dataset *data, unsigned point, metric_id metric);

void timeline_fill(chart *figure, chart_panel *panel);
bool timeline_has_data(const dataset *data, unsigned point, metric_id metric);
bool timeline_draws(metric_id metric);

#endif
