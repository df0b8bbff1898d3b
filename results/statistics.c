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
    median_estimate estimate = {NAN, NAN, NAN, count};
    if (count > 0)
        estimate.median = sorted_median(samples, count);
    if (count < 2)
        return estimate;

    order_interval interval = narrowest_interval(count);
    estimate.low = samples[interval.trimmed];
    estimate.high = samples[count - 1 - interval.trimmed];
    return estimate;
}

double estimate_spread(median_estimate estimate) {
    if (isnan(estimate.low))
        return INFINITY;
    double half = fmax(estimate.high - estimate.median, estimate.median - estimate.low);
    return half > 0 ? half / fabs(estimate.median) : 0;
}

void statistics_factor_clear(statistics_factor *factor) {
    for (size_t i = 0; i < STATISTICS_MOST_STRATA; i++)
        g_free(factor->strata[i].samples);
}

typedef struct {
    double mean;
    double squares; /* of the deviations from it */
} log_moments;

static log_moments moments_of_logs(const double *samples, size_t count) {
    log_moments logs = {0};
    for (size_t i = 0; i < count; i++)
        logs.mean += log(samples[i]) / (double)count;
    for (size_t i = 0; i < count; i++)
        logs.squares += pow(log(samples[i]) - logs.mean, 2);
    return logs;
}

static double t_quantile(double freedom, size_t comparisons) {
    double tail = (1 - STATISTICS_CONFIDENCE) / 2 / fmax(1, (double)comparisons);
    /* Far out in the tail, GSL does not converge between 1 and 2 degrees; 1 errs wide. */
    return gsl_cdf_tdist_Qinv(tail, freedom < 2 ? 1 : freedom);
}

/* A product of powers of independent samples. */
typedef struct {
    double of_medians; /* NAN unless each factor has samples, all positive */
    double log_mean;   /* the same product of geometric means, as a logarithm */
    double log_error;  /* its standard error; NAN unless each factor has two samples */
    double freedom;    /* by Welch and Satterthwaite */
} sample_product;

static const sample_product unknown = {NAN, NAN, NAN, NAN};

/* The strata share one estimate of the variance, so that a lone sample still has an error. */
static sample_product multiply_strata(const statistics_factor *factor) {
    sample_product product = {.of_medians = 1};
    double squares = 0, variance_share = 0;
    for (size_t i = 0; i < STATISTICS_MOST_STRATA; i++) {
        statistics_stratum stratum = factor->strata[i];
        if (stratum.count == 0 && stratum.power == 0)
            continue;
        if (stratum.count == 0)
            return unknown;
        product.of_medians *= pow(sorted_median(stratum.samples, stratum.count), stratum.power);
        if (stratum.samples[0] <= 0)
            return unknown;
        log_moments logs = moments_of_logs(stratum.samples, stratum.count);
        product.log_mean += stratum.power * logs.mean;
        product.freedom += (double)stratum.count - 1;
        squares += logs.squares;
        variance_share += stratum.power * stratum.power / (double)stratum.count;
    }
    product.log_error =
        product.freedom > 0
            ? fmax(sqrt(squares / product.freedom), least_relative_deviation) * sqrt(variance_share)
            : NAN;
    return product;
}

static sample_product multiply(const statistics_factor *factors, size_t count) {
    sample_product product = {.of_medians = 1};
    double variance = 0, spread_of_variance = 0;
    for (size_t i = 0; i < count; i++) {
        sample_product own = multiply_strata(&factors[i]);
        product.of_medians *= own.of_medians;
        product.log_mean += own.log_mean;
        variance += pow(own.log_error, 2);
        spread_of_variance += pow(own.log_error, 4) / own.freedom;
    }
    product.log_error = sqrt(variance);
    product.freedom = variance * variance / spread_of_variance;
    return count ? product : unknown;
}

/* Medians and means of logarithms differ a little, so the interval is stretched, if need be, to
 * hold the ratio that is shown. */
ratio_estimate statistics_quotient(statistics_factor other, statistics_factor base,
                                   size_t comparisons) {
    sample_product ratio = multiply((statistics_factor[]){other, base}, 2);
    if (isnan(ratio.log_error))
        return (ratio_estimate){ratio.of_medians, NAN, NAN};
    double reach = t_quantile(ratio.freedom, comparisons) * ratio.log_error;
    return (ratio_estimate){ratio.of_medians, fmin(ratio.of_medians, exp(ratio.log_mean - reach)),
                            fmax(ratio.of_medians, exp(ratio.log_mean + reach))};
}

ratio_estimate statistics_ratio(double *other, size_t other_count, double *base, size_t base_count,
                                size_t comparisons) {
    return statistics_quotient((statistics_factor){{{other, other_count, 1}}},
                               (statistics_factor){{{base, base_count, -1}}}, comparisons);
}

/* Over many factors the interval narrows, but that difference does not if the noise is skewed. So
 * this one is centred on the medians, and allows for their greater scatter. */
ratio_estimate statistics_product(const statistics_factor *factors, size_t count) {
    const double median_error_over_mean_error = sqrt(M_PI / 2);
    sample_product product = multiply(factors, count);
    if (isnan(product.log_error))
        return (ratio_estimate){product.of_medians, NAN, NAN};
    double reach =
        exp(t_quantile(product.freedom, 1) * product.log_error * median_error_over_mean_error);
    return (ratio_estimate){product.of_medians, product.of_medians / reach,
                            product.of_medians * reach};
}

bool ratio_is_clear(ratio_estimate ratio) {
    return ratio.low > 1 || ratio.high < 1;
}
