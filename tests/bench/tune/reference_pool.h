/* A second simulation of a pool, to hold advice against. It shares no code with the product, not
 * even random numbers. Its machine is ideal, and its size is fixed. */
#ifndef TESTS_BENCH_TUNE_REFERENCE_POOL_H
#define TESTS_BENCH_TUNE_REFERENCE_POOL_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { CONSTANT, EXPONENTIAL, LOGNORMAL, PARETO, BIMODAL } reference_law;

/* All times are in seconds. */
typedef struct {
    reference_law law;
    double time;  /* the mean; bimodal: the usual time */
    double shape; /* sigma, alpha, or the share of slow tasks */
    double slow_time;
    double rate;
    double burst, period; /* 0: plain Poisson arrivals */
    double percentile, limit;
} reference_load;

typedef struct {
    const reference_load *load;
    size_t count;
    double *arrivals, *times;
} reference_tasks;

reference_tasks reference_draw(const reference_load *load, size_t count, unsigned long seed);
void reference_clear(reference_tasks *tasks);

/* Whether the pool meets the load's target on these tasks, and refuses under 0.1% of them. */
bool reference_meets(const reference_tasks *tasks, unsigned threads, size_t capacity);

#endif
