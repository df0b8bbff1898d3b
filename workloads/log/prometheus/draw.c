#include "workloads/log/prometheus/draw.h"

#include <math.h>

static scrape_bucket bucket_at(const scrape_series *series, unsigned i) {
    return g_array_index(series->buckets, scrape_bucket, i);
}

static scrape_bucket bucket_below(const scrape_series *series, unsigned i) {
    return i ? bucket_at(series, i - 1) : (scrape_bucket){0};
}

bucket_fit fit_buckets(const scrape_series *series) {
    unsigned last = series->buckets->len - 1;
    double least = 0, room = 0; /* the sum with all at their bottoms, and what their tops add */
    for (unsigned i = 0; i <= last; i++) {
        scrape_bucket below = bucket_below(series, i), bucket = bucket_at(series, i);
        least += (bucket.count - below.count) * below.upper;
        room += i < last ? (bucket.count - below.count) * (bucket.upper - below.upper) : 0;
    }
    /* Those past the last bound get what the others, at their middles, leave of the sum. */
    scrape_bucket bounded = bucket_below(series, last);
    double beyond = bucket_at(series, last).count - bounded.count;
    double width =
        beyond > 0 ? fmax((2 * (series->sum - least) - room) / beyond, bounded.upper) : 0;
    room += beyond * width;
    double place = room > 0 ? CLAMP((series->sum - least) / room, 0, 1) : 0;
    return (bucket_fit){series, bounded.upper + width, place, least + place * room};
}

/* For a uniform u, u^(1/place - 1) covers the whole bucket and has its mean at `place`. Each draw
 * is the mean of one of `count` equal slices of it, so that even a few draws have that mean. */
double draw_duration(const bucket_fit *fit, unsigned bucket, size_t k, size_t count) {
    double bottom = bucket_below(fit->series, bucket).upper;
    double top = bucket_at(fit->series, bucket).upper;
    if (fit->place == 0)
        return bottom;
    double slices = (double)count, power = 1 / fit->place;
    double share = slices * fit->place *
                   (pow((double)(k + 1) / slices, power) - pow((double)k / slices, power));
    return bottom + share * ((isinf(top) ? fit->top : top) - bottom);
}
