/* Whether the model expects a pool to meet the target. Every pool is judged on the same seeds. */
#ifndef BENCH_TUNE_SEARCH_JUDGE_H
#define BENCH_TUNE_SEARCH_JUDGE_H

#include "bench/tune/search/question.h"

enum { JUDGE_MOST_RUNS = 30 };

/* How the pool does in the long run. */
typedef struct {
    double latency_ns; /* at the target's percentile, with the question's margin and lag */
    double lost_share;
    double throughput_per_s;
    double settled_per_s; /* the same without the run's start and its drain; NAN for a brief run */
    bool overloaded;
} tune_forecast;

tune_forecast judge_forecast(const tune_question *question, const model_pool *pool, double load);

/* The run that a forecast comes from. */
void judge_long_workload(const tune_question *question, const model_pool *pool, double load,
                         scaled_workload *run);

bool forecast_meets(const tune_question *question, tune_forecast forecast);

/* The share of separate runs, each from a cold start, that miss the target. Gives up, with a
 * share above `tolerated`, as soon as it is bound to end there. */
double judge_missed_runs(const tune_question *question, const model_pool *pool, double load,
                         double tolerated);

/* The highest share of its capacity that a pool may be asked for. Any closer to saturation, and a
 * backlog would build too slowly for the long run to show it. */
double judge_most_busy(const tune_question *question);

/* Meets the target in the long run, and in all but the tolerated share of separate runs. */
bool judge_holds(const tune_question *question, const model_pool *pool, double load,
                 double tolerated);

/* The same, for a caller that has the pool's forecast at that load. */
bool judge_holds_given(const tune_question *question, const model_pool *pool, double load,
                       double tolerated, tune_forecast forecast);

#endif
