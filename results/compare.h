/* Two sets of results, point by point: did anything get worse? */
#ifndef RESULTS_COMPARE_H
#define RESULTS_COMPARE_H

#include "results/dataset.h"

typedef enum {
    VERDICT_UNCLEAR,
    VERDICT_UNTESTED, /* a side has one trial, so there is no interval */
    VERDICT_BETTER,
    VERDICT_WORSE,      /* clearly, but within the threshold */
    VERDICT_MACHINE,    /* clearly different, but the CPUs moved by enough to explain it */
    VERDICT_DEFINITION, /* clearly different, but format 1's definition can explain it */
    VERDICT_SUSPECTED,  /* past the threshold in every trial, but they are too few to be sure */
    VERDICT_REGRESSION, /* clearly, and past it; or the point no longer gives numbers */
} comparison_verdict;

typedef struct {
    char *name; /* of the point */
    unsigned before_point, after_point;
    metric_id metric;
    median_estimate before, after;
    ratio_estimate ratio; /* after over before */
    bool broke;           /* B no longer gives numbers, or has come to deadlock */
    comparison_verdict verdict;
} comparison_row;

typedef struct {
    GArray *rows;     /* of comparison_row */
    GPtrArray *notes; /* of char *: what differs between the sets, and what was left out */
    unsigned regressions, suspected; /* the first includes the second */
    double threshold;
} comparison;

/* Matches points on the settings that vary within either set, and compares throughput, p50, p99
 * and time per operation, or what stands in for them against format 1, and then each class. All
 * the intervals hold at once with 95% confidence (Bonferroni). `threshold` is a share: 0.1. Fails
 * if nothing matches. */
comparison *compare_datasets(const dataset *before, const dataset *after, double threshold,
                             GError **error);
void comparison_free(comparison *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

char *comparison_text(const comparison *result);
json_t *comparison_json(const comparison *result);

#endif
