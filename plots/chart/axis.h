/* An axis's range and ticks. They are worked out here, so that ticks carry units. */
#ifndef PLOTS_AXIS_H
#define PLOTS_AXIS_H

#include "plots/chart/figure.h"

typedef struct {
    double at;
    char *label;
} axis_tick;

typedef struct {
    double min, max;
    bool log;
    GArray *ticks; /* of axis_tick; NULL until the first */
} chart_axis;

void axis_add_tick(chart_axis *axis, double at, const char *label);
void axis_clear(chart_axis *axis);

/* Round ticks that cover least..most. A linear axis starts at zero. Unit "x" is for ratios. */
void axis_fit(chart_axis *axis, double least, double most, const char *unit, figure_scale scale);

/* A tick for each of a setting's `levels`, evenly spaced if asked or if their numbers cannot be
 * placed. Returns each level's position, by its index in the setting. Free with g_free(). */
double *axis_of_levels(chart_axis *axis, const manifest_setting *setting, const GArray *levels,
                       bool evenly);

/* Where a value lies along the axis, from 0 to 1. */
double axis_share(const chart_axis *axis, double value);

#endif
