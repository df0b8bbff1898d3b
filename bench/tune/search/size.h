/* The search for the fewest threads that meet the latency targets, in the model alone. */
#ifndef BENCH_TUNE_SEARCH_SIZE_H
#define BENCH_TUNE_SEARCH_SIZE_H

#include "bench/tune/search/incident.h"

typedef struct {
    bool feasible;
    tune_pools pools; /* if not feasible, those that came closest */
    tune_prediction prediction;
    /* Shares of short runs: that may miss, and that do by luck which a few threads cannot cure. */
    double tolerated, unavoidable;
    bool hurried; /* so fewer threads may do */

    /* With an incident. */
    bool never_recovers;   /* but meets the targets without it */
    tune_pools untroubled; /* what would do without it */
} tune_sizing;

/* Gives one of the pools this max and, unless they are fixed, as many core threads and a queue that
 * empties in `wait_ns`. */
void size_pool(const tune_question *question, tune_pools *pools, unsigned pool, unsigned max,
               double wait_ns);

/* Core, max and capacity for every pool. */
tune_sizing size_pools(const tune_question *question);

/* Whether the closest pools carry the load, and miss the targets by less than this factor. */
bool size_misses_within(const tune_sizing *closest, double factor);

/* The highest multiple of the user's load at which a feasible sizing holds, to within 1%. */
double size_highest_load(const tune_question *question, const tune_sizing *sizing);

#endif
