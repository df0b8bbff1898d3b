/* Sizes that recover from the question's incident, and fail few requests in it. */
#ifndef BENCH_TUNE_SEARCH_INCIDENT_H
#define BENCH_TUNE_SEARCH_INCIDENT_H

#include "bench/tune/search/predict.h"

/* Over several runs, at the load to size for. */
typedef struct {
    bool recovers;      /* in every run, and in good time */
    double recovery_ns; /* the longest; INFINITY: never */
    bool deadlocked;
    double failed_share; /* of the run's requests */
    double failed_requests;
} incident_cost;

incident_cost incident_predict(const tune_question *question, const tune_pools *pools, double load);

/* Whether they recover, and still would if their queues were somewhat longer: a retry storm sets in
 * all at once. */
bool incident_is_survived(const tune_question *question, const tune_pools *pools);

/* Changes pools that meet the targets into the best that also survive. False if none do. */
bool incident_size(const tune_question *question, tune_pools *pools);

#endif
