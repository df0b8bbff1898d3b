/* The pools that presets or a config describe, beside those that `tune` advises. */
#ifndef BENCH_TUNE_CURRENT_H
#define BENCH_TUNE_CURRENT_H

#include "bench/tune/answer.h"

typedef struct {
    settings point; /* complete */
    /* With the user's own tasks, at the user's load and, if the answer has it, at twice that. */
    tune_prediction usual, doubled;
} pool_outlook;

typedef struct {
    bool
        is_known[WORKLOAD_MAX_POOLS]; /* the user said what that pool is now; or it is as advised */
    pool_outlook current;
    pool_outlook advised;           /* if the answer is feasible */
    incident_cost current_incident; /* if there is one: in the same runs as the answer's cost */
} tune_comparison;

/* False if the job has no preset or config. */
bool compare_with_current(const tune_job *job, const tune_answer *answer, tune_comparison *made);

#endif
