#include "bench/tune/search/tail.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Sums over slices of the draws, each 1% thinner than the last, up to the slowest 10^-13. */
tail_moments tail_beyond(const distribution *times, double cut_ns) {
    enum { SLICES = 3000 };
    if (times->kind == DISTRIBUTION_CONSTANT)
        return (tail_moments){0};
    const double thinning = 0.99;
    double mean_ns = 0, square = 0, excess_ns = 0, slower = 1;
    for (int i = 0; i < SLICES; i++) {
        double share = slower * (1 - thinning);
        double ns = (double)distribution_quantile_ns(times, 1 - slower + share / 2);
        double kept_ns = fmin(ns, cut_ns);
        mean_ns += share * kept_ns;
        square += share * kept_ns * kept_ns;
        excess_ns += share * (ns - kept_ns);
        slower -= share;
    }
    return (tail_moments){fmax(square - mean_ns * mean_ns, 0), excess_ns};
}

/* The least number that is exceeded at most this share of the time. */
static unsigned exceeded_at_most(double mean, double share) {
    unsigned count = (unsigned)fmax(mean - 2 * sqrt(mean) - 1, 0);
    /* The chance of more than n is that of the next arrival, at rate 1, coming before `mean`. */
    while (gsl_cdf_gamma_P(mean, count + 1, 1) > share)
        count++;
    return count;
}

size_t tail_strata(double mean, bool wary, tail_stratum strata[TAIL_MOST_STRATA]) {
    /* Each stratum ends where this share of the time is left. They narrow toward the tail, and go
     * on to a small part of the 0.1% of tasks that may be lost. */
    static const double left[TAIL_MOST_STRATA] = {0.65, 0.4,  0.25, 0.15, 0.08, 0.04,
                                                  0.02, 8e-3, 3e-3, 1e-3, 2e-4, 0};
    const double rare = 0.1;
    /* Many long tasks change slowly, so an hour can lie well above the mean. A few do not count. */
    const double spare_deviations = 0.3;
    unsigned spare = wary ? (unsigned)(spare_deviations * sqrt(mean)) : 0;
    size_t count = 0;
    double before = 1;
    for (size_t i = 0; i < TAIL_MOST_STRATA; before = left[i++]) {
        double middle = (before + left[i]) / 2;
        unsigned long_tasks =
            spare + exceeded_at_most(mean, wary && middle < rare ? middle / 2 : middle);
        if (count == 0 || strata[count - 1].long_tasks != long_tasks)
            strata[count++] = (tail_stratum){long_tasks, 0};
        strata[count - 1].weight += before - left[i];
    }
    return count;
}
