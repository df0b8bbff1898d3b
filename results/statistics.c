#include "results/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Repeats can agree exactly because a histogram rounds them to one bucket. They are never taken
 * to agree more closely than that rounding, whose standard deviation this is. */
static const double least_relative_deviation = 0.0045;

/* The chance that the true median lies between the samples left when `trimmed` are taken off
 * each end. Each sample falls below it on the toss of a coin. */
static double coverage(size_t trimmed, size_t count) {
    return 1 - 2 * gsl_cdf_binomial_P(trimmed, 0.5, count);
}

typedef struct {
    size_t count, trimmed;
    double confidence;
} order_interval;

/* The last answer is kept, since nearly every point of a sweep has the same number of trials. */
static order_interval narrowest_interval(size_t count) {
    static _Thread_local order_interval last;
    if (last.count == count)
        return last;
    /* The normal approximation lands a few steps below the exact answer. */
    size_t trimmed = (size_t)fmax(0, (double)count / 2 - sqrt((double)count) - 2);
    while (coverage(trimmed + 1, count) >= STATISTICS_CONFIDENCE)
        trimmed++;
    last = (order_interval){count, trimmed, coverage(trimmed, count)};
    return last;
}

double statistics_median_confidence(size_t count) {
    return count < 2 ? NAN : narrowest_interval(count).confidence;
}

static double sorted_median(double *samples, size_t count) {
    gsl_sort(samples, 1, count);
    return gsl_stats_median_from_sorted_data(samples, 1, count);
}

median_estimate statistics_median(double *samples, size_t count) {
    median_estimate estimate = {NAN, NAN, NAN, 0, count};
    if (count > 0)
        estimate.median = sorted_median(samples, count);
    if (count < 2)
        return estimate;

    order_interval interval = narrowest_interval(count);
    estimate.low = samples[interval.trimmed];
    estimate.high = samples[count - 1 - interval.trimmed];
    estimate.confidence = interval.confidence;
    return estimate;
}

double estimate_spread(median_estimate estimate) {
    if (isnan(estimate.low))
        return INFINITY;
    double half = fmax(estimate.high - estimate.median, estimate.median - estimate.low);
    return half > 0 ? half / fabs(estimate.median) : 0;
}

typedef struct {
    double mean;
    double variance_of_mean;
} log_moments;

static log_moments moments_of_logs(const double *samples, size_t count) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += log(samples[i]) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(log(samples[i]) - mean, 2);
    double variance = fmax(squares / (double)(count - 1), pow(least_relative_deviation, 2));
    return (log_moments){mean, variance / (double)count};
}

/* Medians and means of logarithms differ a little, so the interval is stretched, if need be, to
 * hold the ratio that is shown. */
static void set_interval(ratio_estimate *estimate, double log_centre, size_t comparisons) {
    double tail = (1 - STATISTICS_CONFIDENCE) / 2 / fmax(1, (double)comparisons);
    /* GSL's inverse t does not converge far out in the tail below 2 degrees; 1 has a closed form.
     */
    double freedom = estimate->freedom < 2 ? 1 : estimate->freedom;
    double reach = gsl_cdf_tdist_Qinv(tail, freedom) * estimate->log_error;
    estimate->low = fmin(estimate->ratio, exp(log_centre - reach));
    estimate->high = fmax(estimate->ratio, exp(log_centre + reach));
}

ratio_estimate statistics_ratio(double *other, size_t other_count, double *base, size_t base_count,
                                size_t comparisons) {
    ratio_estimate estimate = {NAN, NAN, NAN, NAN, NAN};
    if (other_count == 0 || base_count == 0)
        return estimate;
    double ratio = sorted_median(other, other_count) / sorted_median(base, base_count);
    if (other[0] <= 0 || base[0] <= 0)
        return estimate;
    estimate.ratio = ratio;
    if (other_count < 2 || base_count < 2)
        return estimate;

    log_moments a = moments_of_logs(other, other_count), b = moments_of_logs(base, base_count);
    estimate.log_error = sqrt(a.variance_of_mean + b.variance_of_mean);
    estimate.freedom =
        pow(estimate.log_error, 4) / (pow(a.variance_of_mean, 2) / (double)(other_count - 1) +
                                      pow(b.variance_of_mean, 2) / (double)(base_count - 1));
    set_interval(&estimate, a.mean - b.mean, comparisons);
    return estimate;
}

ratio_estimate statistics_geometric_mean(const ratio_estimate *ratios, size_t count) {
    ratio_estimate mean = {NAN, NAN, NAN, NAN, NAN};
    if (count == 0)
        return mean;
    double log_sum = 0, variance = 0, spread_of_variance = 0;
    for (size_t i = 0; i < count; i++) {
        log_sum += log(ratios[i].ratio);
        variance += pow(ratios[i].log_error, 2);
        spread_of_variance += pow(ratios[i].log_error, 4) / ratios[i].freedom;
    }
    mean.ratio = exp(log_sum / (double)count);
    if (isnan(variance))
        return mean;
    mean.log_error = sqrt(variance) / (double)count;
    mean.freedom = variance * variance / spread_of_variance;
    set_interval(&mean, log(mean.ratio), 1);
    return mean;
}

bool ratio_is_clear(ratio_estimate ratio) {
    return ratio.low > 1 || ratio.high < 1;
}
