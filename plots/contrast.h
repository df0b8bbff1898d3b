/* One setting's values held against a baseline, all else being equal. */
#ifndef PLOTS_CONTRAST_H
#define PLOTS_CONTRAST_H

#include "results/dataset.h"

typedef struct {
    unsigned point, base_point;
    unsigned row; /* pairs of one row agree in every other setting */
    ratio_estimate ratio;
    bool overloaded; /* on either side */
    bool unlike;     /* the sides never ran with the CPUs as far apart, so there is no interval */
} contrast_pair;

/* The levels to hold the rest against: those named, else the peers, else the first. */
GArray *contrast_baseline(const sweep_manifest *manifest, const GArray *points, unsigned setting,
                          char **named);

/* The settings in which the points of one row agree. */
GArray *contrast_row_axes(const sweep_manifest *manifest, const GArray *points, unsigned setting);

/* Pairs (contrast_pair) each point outside the baseline with the best in it, row by row. */
GArray *contrast_pairs(const dataset *data, const GArray *points, unsigned setting,
                       const GArray *baseline, metric_id metric);

typedef struct {
    ratio_estimate mean;        /* geometric */
    unsigned count, overloaded; /* pairs */
} contrast_summary;

/* Of the pairs whose point has this level. */
contrast_summary contrast_summarise(const dataset *data, const GArray *pairs, unsigned setting,
                                    unsigned level, metric_id metric);

/* "mutex", "capacity 16", or "the best of jdk, tbb". Free with g_free(). */
char *contrast_baseline_name(const sweep_manifest *manifest, unsigned setting,
                             const GArray *baseline);

#endif
