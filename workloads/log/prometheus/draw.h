/* Durations that agree with a histogram in the count of each bucket, and in their sum. */
#ifndef WORKLOADS_LOG_PROMETHEUS_DRAW_H
#define WORKLOADS_LOG_PROMETHEUS_DRAW_H

#include "workloads/log/prometheus/scrapes.h"

typedef struct {
    const scrape_series *series;
    double top;   /* stands for the last bucket's infinite bound */
    double place; /* of the mean duration in every bucket: 0 at its bottom, 1 at its top */
    double sum;   /* that results; not the series' own if its buckets cannot add up to that */
} bucket_fit;

/* The series has a sum, a request, and a last bucket without a bound. */
bucket_fit fit_buckets(const scrape_series *series);

/* Duration `k`, from 0, of the `count` that are drawn from a bucket. */
double draw_duration(const bucket_fit *fit, unsigned bucket, size_t k, size_t count);

#endif
