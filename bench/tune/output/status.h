/* What real runs did and did not confirm, in words. */
#ifndef BENCH_TUNE_OUTPUT_STATUS_H
#define BENCH_TUNE_OUTPUT_STATUS_H

#include "bench/tune/answer.h"

char *status_of_answer(const tune_job *job, const tune_answer *answer);

#endif
