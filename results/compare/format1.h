/* What can be held against results of format 1. Their throughput ran from the first arrival to the
 * last completion, and a trial's default length ignored the workload. */
#ifndef RESULTS_COMPARE_FORMAT1_H
#define RESULTS_COMPARE_FORMAT1_H

#include "results/dataset.h"

typedef struct {
    const dataset *data;
    unsigned point;
} compared_point;

/* Under a rate or clients: whether a difference in the metric would be a difference in speed. */
bool format1_agrees(compared_point old, compared_point new, metric_id metric);

/* Whether two floods' throughput differs by no more than the two definitions can. */
bool format1_explains_flood(compared_point old, compared_point new);

#endif
