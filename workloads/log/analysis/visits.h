/* The served requests of a log as intervals of time, which is all that the analysis looks at. */
#ifndef WORKLOADS_LOG_ANALYSIS_VISITS_H
#define WORKLOADS_LOG_ANALYSIS_VISITS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t start_ns;
    float ns;
    uint32_t request; /* its index in the log */
} visit;

typedef struct {
    visit *at; /* by start */
    size_t count;
    int64_t resolution_ns; /* of the stamps */
    int64_t tick_ns;       /* a time, not after the first start, at which their clock stepped */
} visit_list;

static inline int64_t visit_end_ns(const visit *one) {
    return one->start_ns + (int64_t)one->ns;
}

/* The mean duration of `count` visits from `first`; 0 for none. */
double visits_mean_ns(const visit *first, size_t count);

/* Whether the stamps are too coarse to tell in which order requests came. */
bool visits_lack_order(const visit_list *visits);

/* Visits that follow each other. */
typedef struct {
    size_t first, count;
    double span_ns; /* until the next block starts */
    double mean_ns;
} visit_block;

/* Cuts the list into blocks (visit_block) of at least this many visits and this long, and long
 * enough to even out the rounding of stamps. What is left over belongs to none. */
GArray *visits_in_blocks(const visit_list *visits, size_t least_count, double least_ns);

/* By Little's law. */
static inline double block_in_flight(const visit_block *block) {
    return (double)block->count * block->mean_ns / block->span_ns;
}

/* For each visit, the earlier ones that had not ended when it came. Free with g_free. */
uint32_t *visits_in_flight(const visit_list *visits);

/* In order of time, with each duration given to another visit among the same `among`; 1 leaves them
 * in place. Free with g_free. */
int64_t *visits_sorted_ends(const visit_list *visits, size_t among);

/* How long each would have waited for one of `threads` in a first-in, first-out queue: until fewer
 * than that many earlier ones were unfinished. Where that is past its end, it is not cut short.
 * Free with g_free. */
float *visits_fifo_waits(const visit_list *visits, unsigned threads);

/* The value that this share of them do not exceed. Sorts them. */
double quantile_of(double *values, size_t count, double share);

#endif
