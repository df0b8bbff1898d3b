#include "workloads/model/distribution.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stddef.h>

/* A day: far above any task, and low enough that sums of draws cannot overflow. */
static const double longest_ns = 86400e9;

static bool is_time(double ns) {
    return ns >= 0 && ns <= longest_ns;
}

const char *distribution_problem(const distribution *d) {
    if (!is_time(d->ns) || !is_time(d->slow_ns))
        return "a time must be from 0 to 24 hours";
    if (d->kind == DISTRIBUTION_LOGNORMAL && !(d->shape > 0 && d->shape <= 5))
        return "a lognormal's sigma must be above 0 and at most 5";
    if (d->kind == DISTRIBUTION_PARETO && !(d->shape > 1 && isfinite(d->shape)))
        return "a Pareto's alpha must be above 1, or it has no mean";
    if (d->kind == DISTRIBUTION_BIMODAL && !(d->slow_share >= 0 && d->slow_share <= 1))
        return "a bimodal's share must be from 0% to 100%";
    return NULL;
}

double distribution_mean_ns(const distribution *d) {
    if (d->kind == DISTRIBUTION_BIMODAL)
        return d->ns + d->slow_share * (d->slow_ns - d->ns);
    return d->ns;
}

static double quantile(const distribution *d, double p) {
    switch (d->kind) {
    case DISTRIBUTION_CONSTANT:
        break;
    case DISTRIBUTION_EXPONENTIAL:
        return -d->ns * log(1 - p); /* twice as fast as log1p, and as exact at whole ns */
    case DISTRIBUTION_LOGNORMAL:
        return d->ns * gsl_cdf_lognormal_Pinv(p, -d->shape * d->shape / 2, d->shape);
    case DISTRIBUTION_PARETO:
        return gsl_cdf_pareto_Pinv(p, d->shape, d->ns * (d->shape - 1) / d->shape);
    case DISTRIBUTION_BIMODAL: {
        bool slow = d->slow_ns > d->ns ? p > 1 - d->slow_share : p < d->slow_share;
        return slow ? d->slow_ns : d->ns;
    }
    }
    return d->ns;
}

int64_t distribution_quantile_ns(const distribution *d, double p) {
    double ns = quantile(d, p);
    double most_ns = d->cut.at_ns > 0 && d->cut.at_ns < longest_ns ? d->cut.at_ns : longest_ns;
    return llrint(ns < most_ns ? ns : most_ns);
}

/* Flattened, and over a copy, so that what depends on the distribution alone leaves the loop. */
__attribute__((flatten)) void distribution_quantiles_ns(const distribution *d, const double *p,
                                                        size_t count, int64_t *ns) {
    const distribution copy = *d;
    for (size_t i = 0; i < count; i++)
        ns[i] = distribution_quantile_ns(&copy, p[i]);
}

/* Sums over slices of the distribution that get thinner towards the tail. */
double distribution_variance(const distribution *d, double rare) {
    static const double step = 0.9;
    int slices = d->kind == DISTRIBUTION_CONSTANT ? 0 : (int)ceil(log(rare) / log(step));
    double variance = 0, beyond = 1;
    for (int i = 0; i < slices; i++) {
        double ns = (double)distribution_quantile_ns(d, 1 - beyond * (1 + step) / 2);
        variance += beyond * (1 - step) * pow(ns - distribution_mean_ns(d), 2);
        beyond *= step;
    }
    return variance;
}
