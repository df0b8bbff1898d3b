/* The search for the smallest pool that meets a latency target, in the model alone. */
#ifndef BENCH_TUNE_SEARCH_SIZE_H
#define BENCH_TUNE_SEARCH_SIZE_H

#include "bench/tune/search/predict.h"

typedef struct {
    bool feasible;
    model_pool pool; /* if not feasible, the one that came closest */
    tune_prediction prediction;
    /* Shares of short runs: that may miss, and that do by luck which a few threads cannot cure. */
    double tolerated, unavoidable;
} tune_sizing;

/* The question's pool at this max and, unless they are fixed, with as many core threads and a
 * queue that empties in `wait_ns`. */
model_pool size_pool_of(const tune_question *question, unsigned max, double wait_ns);

/* The smallest max, with a queue to suit. */
tune_sizing size_max(const tune_question *question);

/* Whether the closest pool carries the load, and misses the target by less than this factor. */
bool size_misses_within(const tune_question *question, const tune_sizing *closest, double factor);

/* Lowers core, where the pool does not depend on a full queue for the threads that it needs. */
void size_core(const tune_question *question, tune_sizing *sizing);

/* The highest multiple of the user's load at which a feasible sizing holds, to within 1%. */
double size_highest_load(const tune_question *question, const tune_sizing *sizing);

#endif
