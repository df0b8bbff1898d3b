/* Distributions of a length of time. A zeroed struct is the constant 0. */
#ifndef WORKLOADS_MODEL_DISTRIBUTION_H
#define WORKLOADS_MODEL_DISTRIBUTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    DISTRIBUTION_CONSTANT,
    DISTRIBUTION_EXPONENTIAL,
    DISTRIBUTION_LOGNORMAL,
    DISTRIBUTION_PARETO,
    DISTRIBUTION_BIMODAL,
} distribution_kind;

/* For estimating the effect of rare long times: draws end at `at_ns`, but those of the tasks with
 * `long_ids` last `long_ns`. All zeroes is no cut. */
typedef struct {
    double at_ns;
    const uint64_t *long_ids; /* borrowed; rising */
    size_t long_tasks;
    int64_t long_ns;
} distribution_cut;

typedef struct {
    distribution_kind kind;
    double ns;         /* the mean; bimodal: the usual one of its two values */
    double shape;      /* lognormal: sigma of the logarithm; Pareto: alpha, above 1 */
    double slow_ns;    /* bimodal: the other value */
    double slow_share; /* bimodal: the chance of slow_ns, from 0 to 1 */
    distribution_cut cut;
} distribution;

/* NULL if the parameters make sense, or else a static sentence that says what is allowed. */
const char *distribution_problem(const distribution *d);

double distribution_mean_ns(const distribution *d);

/* The value that a share `p` of draws stay below, for 0 < p < 1. */
int64_t distribution_quantile_ns(const distribution *d, double p);
void distribution_quantiles_ns(const distribution *d, const double *p, size_t count, int64_t *ns);

/* Of all but the slowest share `rare` of draws, since a heavy tail has no finite one. */
double distribution_variance(const distribution *d, double rare);

static inline bool distribution_is_zero(const distribution *d) {
    return d->ns == 0 && d->slow_ns == 0;
}

#endif
