/* How far one size of one pool can move from the advice, with all the others as advised. */
#ifndef BENCH_TUNE_SEARCH_RANGE_H
#define BENCH_TUNE_SEARCH_RANGE_H

#include "bench/tune/search/question.h"

/* Both ends hold. All zeroes for a size that is fixed, or that there was no time for. */
typedef struct {
    size_t from, to;
    bool open; /* nothing larger was found to fail */
} size_range;

typedef struct {
    size_range max, capacity;
} pool_range;

pool_range range_around(const tune_question *question, const tune_pools *advice, unsigned pool);

#endif
