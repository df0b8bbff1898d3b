/* What a run of limited length would get wrong about the longest tasks, and how to make up for it.
 *
 * A task that is rare and very long is seen too seldom for any run to show how many of its kind
 * can be in service at once. Theory gives that number: the tasks that have outlasted a given time
 * are Poisson in number, whatever their distribution. So tasks are cut off at that time, one run is
 * made for each likely number, with that many threads taken for good, and the runs are weighted. */
#ifndef BENCH_TUNE_SEARCH_TAIL_H
#define BENCH_TUNE_SEARCH_TAIL_H

#include "workloads/model/distribution.h"

#include <stdbool.h>
#include <stddef.h>

enum { TAIL_MOST_STRATA = 12 };

typedef struct {
    double variance;  /* of the times, each cut off */
    double excess_ns; /* the mean time that is cut off */
} tail_moments;

tail_moments tail_beyond(const distribution *times, double cut_ns);

typedef struct {
    unsigned long_tasks;
    double weight; /* the share of time with about that many in service */
} tail_stratum;

/* Stands for a Poisson number with this mean. Returns how many strata there are, fewest long tasks
 * first; their weights add up to 1. `wary` takes the rare numbers to come twice as often, and large
 * ones to be a little larger. */
size_t tail_strata(double mean, bool wary, tail_stratum strata[TAIL_MOST_STRATA]);

#endif
