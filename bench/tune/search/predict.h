/* Whether the model expects a pool to meet the target. Every pool is simulated on the same seeds.
 */
#ifndef BENCH_TUNE_SEARCH_PREDICT_H
#define BENCH_TUNE_SEARCH_PREDICT_H

#include "bench/tune/search/question.h"

enum { PREDICT_MOST_RUNS = 30 };

/* How the pool does under a load that goes on. */
typedef struct {
    double latency_ns; /* at the target's percentile, with the question's margin and lag */
    double lost_share;
    double throughput_per_s;
    bool overloaded;
} tune_prediction;

tune_prediction predict_long_run(const tune_question *question, const model_pool *pool,
                                 double load);

/* The run that a prediction comes from, and its length for a pool of this max. */
double predict_long_run_ns(const tune_question *question, unsigned max, double load);
void predict_long_workload(const tune_question *question, const model_pool *pool, double load,
                           scaled_workload *run);

/* What advice rests on: the prediction with an allowance for the luck of the model's own run, or
 * that for the part of a log that real runs replay, whichever is worse. */
tune_prediction predict_cautiously(const tune_question *question, const model_pool *pool,
                                   double load);

/* Whether some tasks take threads for far longer than a queue can ride out. */
bool predict_has_long_tasks(const tune_question *question);

/* Whether the pool finishes tasks faster than they come, by more than a long run can be wrong. */
bool predict_keeps_up(const tune_question *question, const model_pool *pool, double load);

bool prediction_meets(const tune_question *question, tune_prediction prediction);

/* The share of separate runs, each from a cold start, that miss the target. Gives up, with a
 * share above `tolerated`, as soon as it is bound to end there. */
double predict_missed_runs(const tune_question *question, const model_pool *pool, double load,
                           double tolerated);

/* The highest share of its capacity that a pool may be asked for. Any closer to saturation, and a
 * backlog would build too slowly for the long run to show it. */
double predict_most_busy(const tune_question *question);

/* Meets the target in the long run, and in all but the tolerated share of separate runs. */
bool predict_holds(const tune_question *question, const model_pool *pool, double load,
                   double tolerated);

#endif
