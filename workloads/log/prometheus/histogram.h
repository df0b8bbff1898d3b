/* The requests that scrapes counted: which metric has them, and over what time. */
#ifndef WORKLOADS_LOG_PROMETHEUS_HISTOGRAM_H
#define WORKLOADS_LOG_PROMETHEUS_HISTOGRAM_H

#include "workloads/log/log.h"
#include "workloads/log/prometheus/scrapes.h"

typedef struct {
    const char *metric;
    int64_t unit_ns;
    GPtrArray *series; /* those with requests, borrowed from the scrapes */
    double requests, seconds;
} request_histogram;

/* Fills a zeroed `self`. Of two scrapes, the later is left with what it adds to the earlier. */
bool histogram_of(scrape_pair *scrapes, const log_options *options, request_histogram *self,
                  GError **error);

static inline void histogram_clear(request_histogram *self) {
    if (self->series)
        g_ptr_array_unref(self->series);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request_histogram, histogram_clear)

#endif
