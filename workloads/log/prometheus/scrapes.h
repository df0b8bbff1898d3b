/* The samples of one scrape in Prometheus's text format, or of several that were joined. */
#ifndef WORKLOADS_LOG_PROMETHEUS_SCRAPES_H
#define WORKLOADS_LOG_PROMETHEUS_SCRAPES_H

#include "workloads/log/source.h"

typedef struct {
    double upper; /* in the metric's unit; may be infinite */
    double count; /* with those of the buckets below */
} scrape_bucket;

/* One histogram: a metric with one set of labels. */
typedef struct {
    char *metric;       /* without _bucket or _sum */
    GHashTable *labels; /* but for le */
    GArray *buckets;    /* rising; none for a summary */
    double sum;         /* NAN if absent */
    size_t line;
} scrape_series;

typedef struct {
    GTree *series;                       /* by metric and labels, so that order changes nothing */
    double uptime_s, started_s, taken_s; /* each NAN if the scrape does not tell */
} scrape;

/* The first and the last in the file. `last.series` is NULL if there is only one. */
typedef struct {
    scrape first, last;
} scrape_pair;

/* Fills a zeroed `pair`, which is to be cleared either way. */
bool scrapes_read(log_source *source, scrape_pair *pair, GError **error);
void scrapes_clear(scrape_pair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scrape_pair, scrapes_clear)

/* Whether the file starts as a scrape does. */
bool scrapes_found(log_source *source);

#endif
