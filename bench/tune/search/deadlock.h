/* Pools that wait for their own tasks. With a queue, enough requests at once deadlock such a pool
 * at any size, and no run shows how seldom that is. Without one, every task that is waited for has
 * a thread, so it never happens. */
#ifndef BENCH_TUNE_SEARCH_DEADLOCK_H
#define BENCH_TUNE_SEARCH_DEADLOCK_H

#include "bench/tune/search/question.h"

/* Whether `sizes`, as that pool of the question, could deadlock under some load. */
bool deadlock_is_possible(const tune_question *question, const model_pool *sizes, unsigned pool);

/* The question, with each such pool held to more threads than the load ever keeps busy at once. */
tune_question deadlock_kept_away(const tune_question *question);

#endif
