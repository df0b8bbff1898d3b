/* The pools that presets or a config describe, beside those that `tune` advises. */
#ifndef BENCH_TUNE_CURRENT_H
#define BENCH_TUNE_CURRENT_H

#include "bench/tune/answer.h"

typedef struct {
    settings point; /* complete */
    /* With the user's own tasks: at the user's load, and at twice that if the answer has_doubled.
     */
    tune_prediction usual, doubled;
    incident_cost incident; /* at the user's load, if there is one */
} pool_outlook;

typedef struct {
    pool_outlook current;
    pool_outlook advised; /* if the answer is feasible */
} tune_comparison;

/* False if the job has no preset or config. */
bool compare_with_current(const tune_job *job, const tune_answer *answer, tune_comparison *made);

#endif
