/* What can be held against results of format 1. Under a rate or clients, their throughput ran from
 * the first arrival to the last completion, and a trial's default length ignored the workload. */
#ifndef RESULTS_COMPARE_FORMAT1_H
#define RESULTS_COMPARE_FORMAT1_H

#include "results/dataset.h"

typedef struct {
    const dataset *data;
    unsigned point;
} compared_point;

/* Whether a difference in the metric between the two would be a difference in speed. */
bool format1_agrees(compared_point old, compared_point new, metric_id metric);

#endif
