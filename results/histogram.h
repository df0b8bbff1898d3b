/* A log-linear histogram of 64-bit values: 64 buckets for each power of two, so that a
 * percentile is within 0.8% anywhere in the range and nothing saturates.
 *
 * All zeroes is an empty histogram, and recording neither allocates nor locks: give each thread
 * its own and merge them afterwards. No function touches a bucket outside [min, max], so one that
 * lives in fresh mmap memory takes only the two or three pages that its values fall in. */
#ifndef RESULTS_HISTOGRAM_H
#define RESULTS_HISTOGRAM_H

#include <stdint.h>

enum {
    HISTOGRAM_SUB_BITS = 6,
    HISTOGRAM_BUCKETS = (64 - HISTOGRAM_SUB_BITS + 1) << HISTOGRAM_SUB_BITS,
};

typedef struct {
    uint64_t count;
    uint64_t max;
    uint64_t inverted_min; /* ~min, so that zero means "none yet" */
    double sum;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} histogram;

static inline unsigned histogram_bucket(uint64_t value) {
    unsigned top_bit = 63 - __builtin_clzll(value | (1U << HISTOGRAM_SUB_BITS));
    unsigned shift = top_bit - HISTOGRAM_SUB_BITS;
    return (shift << HISTOGRAM_SUB_BITS) + (unsigned)(value >> shift);
}

static inline void histogram_record(histogram *h, uint64_t value) {
    h->buckets[histogram_bucket(value)]++;
    h->count++;
    h->sum += (double)value;
    if (value > h->max)
        h->max = value;
    if (~value > h->inverted_min)
        h->inverted_min = ~value;
}

/* Adds each value of `from` this many times. */
void histogram_merge_times(histogram *into, const histogram *from, uint64_t times);

static inline void histogram_merge(histogram *into, const histogram *from) {
    histogram_merge_times(into, from, 1);
}

/* Exact. NAN when empty. */
double histogram_mean(const histogram *h);

/* The least value that `percent` of all values do not exceed; 0 and 100 give the exact minimum
 * and maximum. NAN when empty. */
double histogram_percentile(const histogram *h, double percent);

#endif
