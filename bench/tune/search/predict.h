/* Whether the model expects pools to meet the targets. All are simulated on the same seeds. */
#ifndef BENCH_TUNE_SEARCH_PREDICT_H
#define BENCH_TUNE_SEARCH_PREDICT_H

#include "bench/tune/search/question.h"

enum { PREDICT_MOST_RUNS = 30 };

/* How the pools do under a load that goes on. */
typedef struct {
    /* Latencies are corrected, and are 0 for a class that the run had none of. */
    verdict_figures figures;
    verdict verdict;
    double throughput_per_s;
    double refused_share[WORKLOAD_MAX_POOLS]; /* of each pool's tasks */
    double busy_threads[WORKLOAD_MAX_POOLS];
    unsigned largest_pool[WORKLOAD_MAX_POOLS];
} tune_prediction;

static inline bool prediction_meets(const tune_prediction *prediction) {
    return prediction->verdict.misses == 0;
}

static inline bool prediction_is_overloaded(const tune_prediction *prediction) {
    return prediction->verdict.misses & ~(unsigned)MISS_LATENCY;
}

/* The share that is lost, over the share that may be. */
double prediction_loss_ratio(const tune_prediction *prediction);

/* The requests in a full prediction at full effort. */
double predict_long_run_requests(const tune_question *question);

/* Whether a full prediction has fewer requests of the target's class than it should. */
bool predict_is_short_of(const tune_question *question, unsigned target);

tune_prediction predict_long_run(const tune_question *question, const tune_pools *pools,
                                 double load);

/* The run that a prediction comes from, and its length. */
double predict_long_run_ns(const tune_question *question, const tune_pools *pools, double load);
void predict_long_workload(const tune_question *question, const tune_pools *pools, double load,
                           scaled_workload *run);

/* What advice rests on: the prediction with an allowance for the luck of the model's own run, or
 * that for the part of a log that real runs replay, whichever is worse. */
tune_prediction predict_cautiously(const tune_question *question, const tune_pools *pools,
                                   double load);

/* Whether some tasks take threads for far longer than a queue can ride out. */
bool predict_has_long_tasks(const tune_question *question);

/* Whether the pool finishes tasks faster than they come, by more than a long run can be wrong. */
bool predict_keeps_up(const tune_question *question, const tune_pools *pools, double load);

/* The share of separate runs, each from a cold start, that miss the target. Gives up, with a
 * share above `tolerated`, as soon as it is bound to end there. */
double predict_missed_runs(const tune_question *question, const tune_pools *pools, double load,
                           double tolerated);

/* The highest share of its capacity that a pool may be asked for. Any closer to saturation, and a
 * backlog would build too slowly for the long run to show it. */
double predict_most_busy(const tune_question *question);

/* Meets the targets in the long run, with caution. */
bool predict_lasts(const tune_question *question, const tune_pools *pools, double load);

/* That, and in all but the tolerated share of separate runs. */
bool predict_holds(const tune_question *question, const tune_pools *pools, double load,
                   double tolerated);

#endif
