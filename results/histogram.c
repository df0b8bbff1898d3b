#include "results/histogram.h"

#include <math.h>

static double bucket_middle(unsigned bucket) {
    unsigned row = bucket >> HISTOGRAM_SUB_BITS;
    unsigned shift = row ? row - 1 : 0;
    uint64_t lowest = (uint64_t)(bucket - (shift << HISTOGRAM_SUB_BITS)) << shift;
    return (double)lowest + (double)((UINT64_C(1) << shift) - 1) / 2;
}

/* Past last_bucket() when the histogram is empty, so that loops over it do nothing. */
static unsigned first_bucket(const histogram *h) {
    return histogram_bucket(~h->inverted_min);
}

static unsigned last_bucket(const histogram *h) {
    return histogram_bucket(h->max);
}

void histogram_merge_times(histogram *into, const histogram *from, uint64_t times) {
    for (unsigned i = first_bucket(from), last = last_bucket(from); i <= last; i++)
        into->buckets[i] += times * from->buckets[i];
    into->count += times * from->count;
    into->sum += (double)times * from->sum;
    if (from->max > into->max)
        into->max = from->max;
    if (from->inverted_min > into->inverted_min)
        into->inverted_min = from->inverted_min;
}

double histogram_mean(const histogram *h) {
    return h->count ? h->sum / (double)h->count : NAN;
}

double histogram_percentile(const histogram *h, double percent) {
    if (h->count == 0)
        return NAN;
    double min = (double)~h->inverted_min, max = (double)h->max;
    /* 99.9% of 1000 must be rank 999, although neither factor is exact in binary. */
    double rank = ceil(percent / 100 * (double)h->count * (1 - 1e-14));
    if (rank <= 1)
        return min;
    if (rank >= (double)h->count)
        return max;

    unsigned bucket = first_bucket(h);
    for (uint64_t seen = h->buckets[bucket]; (double)seen < rank; seen += h->buckets[bucket])
        bucket++;
    return fmin(fmax(bucket_middle(bucket), min), max);
}
