/* Medians and ratios, each with an interval that holds for a handful of repeats. */
#ifndef RESULTS_STATISTICS_H
#define RESULTS_STATISTICS_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#define STATISTICS_CONFIDENCE 0.95

typedef struct {
    double median;    /* NAN with no samples */
    double low, high; /* NAN with fewer than two */
    size_t samples;
} median_estimate;

/* The interval runs between two of the samples, so it assumes nothing about their distribution.
 * It is the narrowest such that reaches 95%. Fewer than six samples cannot: it is then their whole
 * range, which is worth less (94% for five, 75% for three). Sorts `samples`. */
median_estimate statistics_median(double *samples, size_t count);

/* The confidence that statistics_median() reaches with this many samples; NAN below two. */
double statistics_median_confidence(size_t count);

/* The interval's larger half as a share of the median; INFINITY if there is no interval. */
double estimate_spread(median_estimate estimate);

typedef struct {
    double ratio;     /* of the medians; NAN unless every side has samples, all positive */
    double low, high; /* NAN unless every side has two samples */
} ratio_estimate;

/* How many times `base` the `other` samples are, by Welch's t on their logarithms. The intervals
 * of `comparisons` such calls hold all at once with 95% confidence. Sorts both arrays. */
ratio_estimate statistics_ratio(double *other, size_t other_count, double *base, size_t base_count,
                                size_t comparisons);

enum { STATISTICS_MOST_STRATA = 8 };

typedef struct {
    double *samples;
    size_t count;
    double power; /* 0: the samples only help to tell the scatter */
} statistics_stratum;

/* Samples of one thing under several conditions, which move its level but not its relative scatter.
 * It stands for the product of the strata's medians, each to its power. */
typedef struct {
    statistics_stratum strata[STATISTICS_MOST_STRATA];
} statistics_factor;

/* For a factor whose samples came from g_malloc(). */
void statistics_factor_clear(statistics_factor *factor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(statistics_factor, statistics_factor_clear)

/* statistics_ratio() within strata. The powers add up to 1 in `other`, and to -1 in `base`. */
ratio_estimate statistics_quotient(statistics_factor other, statistics_factor base,
                                   size_t comparisons);

/* The product of independent factors: a geometric mean of n ratios has the powers 1/n and -1/n.
 * Sorts their samples. */
ratio_estimate statistics_product(const statistics_factor *factors, size_t count);

/* False means "no clear difference": the interval includes 1, or there is none. */
bool ratio_is_clear(ratio_estimate ratio);

#endif
