/* With no latency target: the size past which more threads add no throughput. */
#ifndef BENCH_TUNE_SEARCH_KNEE_H
#define BENCH_TUNE_SEARCH_KNEE_H

#include "bench/tune/search/size.h"

/* The knee reaches this share of the highest throughput. */
#define KNEE_SHARE 0.95

/* The pool of this size whose throughput is compared. */
tune_pools knee_pool_of(const tune_question *question, unsigned max);

/* The fewest threads that reach the knee and, if any size carries the load, carry it. */
tune_sizing knee_find(const tune_question *question);

/* Gunther's Universal Scalability Law:
 * throughput(n) = single_per_s * n / (1 + contention * (n - 1) + coherence * n * (n - 1)) */
typedef struct {
    double single_per_s, contention, coherence;
    double r_squared;
} usl_fit;

/* Least squares, with neither coefficient negative. False with fewer than three points. */
bool usl_fit_points(const double *threads, const double *throughput_per_s, size_t count,
                    usl_fit *fit);

/* Where the fitted curve peaks; INFINITY if it never turns down. */
double usl_peak_threads(usl_fit fit);

#endif
