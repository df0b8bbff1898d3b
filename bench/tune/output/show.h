/* The answer for people and for programs. */
#ifndef BENCH_TUNE_OUTPUT_SHOW_H
#define BENCH_TUNE_OUTPUT_SHOW_H

#include "bench/tune/answer.h"

/* One screen. Free with g_free(). */
char *answer_text(const tune_job *job, const tune_answer *answer);

json_t *answer_json(const tune_job *job, const tune_answer *answer);

#endif
