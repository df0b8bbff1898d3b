/* A tuning's trials as a dataset, which is what summaries, figures and folders are made from. */
#ifndef BENCH_TUNE_OUTPUT_RECORDS_H
#define BENCH_TUNE_OUTPUT_RECORDS_H

#include "bench/tune/answer.h"
#include "results/dataset.h"

/* One point with copies of its records. */
dataset *records_of_point(const tune_job *job, const planned_point *point,
                          const GPtrArray *records);

/* Every real run and prediction and, newly simulated, the sizes and loads around the answer. */
dataset *records_of_answer(const tune_job *job, const tune_answer *answer, GError **error);

#endif
