/* A contrast's pairs, divided until those of each group agree, so that no mean is taken across a
 * setting that changes the ratio. Findings and ratio figures both take their means from here. */
#ifndef PLOTS_EFFECTS_H
#define PLOTS_EFFECTS_H

#include "plots/contrast.h"

/* Up to this many cases are each told apart. More are a suite, which has a mean. */
enum { MOST_CASES_APART = 4 };

typedef struct {
    GArray *pairs;      /* of contrast_pair, by rising ratio */
    GArray *points;     /* the pairs' own */
    GArray *conditions; /* the settings whose values set these points apart from the rest */
    contrast_summary summary;
    unsigned cases;
    bool mixed; /* its pairs still clearly disagree */
} effect;

/* The pairs whose point has this level, without those in which the load fixes the metric: under a
 * rate, every pool that keeps up has that throughput. */
GArray *pairs_that_tell(const dataset *data, const GArray *pairs, unsigned setting, unsigned level,
                        metric_id metric);
bool has_open_load(const sweep_manifest *manifest, unsigned point);
bool is_fixed_by_load(const dataset *data, unsigned point, metric_id metric);

/* Whether it is worth a sentence: clear, and not tiny; or with no interval, large. */
bool ratio_is_notable(ratio_estimate ratio);

/* The groups (effect *) of such pairs. Settings in `apart`, which may be NULL, always divide. */
GPtrArray *effects_of(const dataset *data, const GArray *pairs, unsigned setting, metric_id metric,
                      const GArray *apart);

#endif
