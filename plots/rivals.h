/* Whether a sweep's cases are rivals, such as designs for one service, or separate experiments. */
#ifndef PLOTS_RIVALS_H
#define PLOTS_RIVALS_H

#include "results/dataset.h"

/* The axes in which points must agree to be held against each other across cases. What a case
 * varies beyond these is its own means, and it is judged by its best. */
GArray *rivals_shared_axes(const sweep_manifest *manifest, const GArray *points);

/* The other axes, with the cases' names. */
GArray *rivals_own_axes(const sweep_manifest *manifest, const GArray *points);

/* They are if they all meet under the same work, or if a few are all there is to compare. */
bool cases_are_rivals(const sweep_manifest *manifest, const GArray *points);

#endif
