/* What an answer assumed, and what it could not see. */
#ifndef BENCH_TUNE_OUTPUT_CAVEATS_H
#define BENCH_TUNE_OUTPUT_CAVEATS_H

#include "bench/tune/answer.h"

/* NULL if there is nothing to say. */
char *caveat_of(const tune_job *job, const tune_answer *answer);

#endif
