/* What the answer's words say of the pools and loads around the advice. Figures are drawn from
 * rough runs, whose luck must not contradict the full predictions behind those words. */
#ifndef BENCH_TUNE_OUTPUT_CLAIMS_H
#define BENCH_TUNE_OUTPUT_CLAIMS_H

#include "bench/tune/answer.h"

/* All zeroes where the words say nothing. */
typedef struct {
    bool holds, misses;
    const tune_prediction *quoted; /* if they give its figures */
} tune_claim;

/* Of the shown pools, with `sized` in the place of one of them. */
tune_claim claim_on_size(const tune_answer *answer, unsigned pool, const model_pool *sized);

/* Of the shown pools, at a multiple of the user's load. */
tune_claim claim_on_load(const tune_answer *answer, double load);

/* Whether the record can stand beside the words. For a quote, only the prediction will do. */
bool claim_allows(tune_claim claim, const tune_question *question, const trial_record *record);

/* A prediction also counts rare long tasks and what real runs showed, which one run does not. */
void record_take_prediction(trial_record *record, const tune_question *question,
                            const tune_prediction *prediction);

#endif
