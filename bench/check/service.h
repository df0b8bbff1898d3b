/* The user's settings as the service that `check` judges, on a machine that is the same each time.
 */
#ifndef BENCH_CHECK_SERVICE_H
#define BENCH_CHECK_SERVICE_H

#include "bench/model/model.h"
#include "bench/sweep/plan.h"

typedef struct {
    harness *shared;
    request *flags;
    settings point, whole; /* complete */
    scenario asked;
    model_pool pools[WORKLOAD_MAX_POOLS];
    model_machine host;
    bool spins;                   /* some pool does, which the model leaves out */
    const log_findings *findings; /* NULL for another load */
} checked_service;

/* Borrows `shared` and `flags`. */
bool service_open(checked_service *self, harness *shared, request *flags, GError **error);

/* Whether a slowdown would make any difference. */
bool service_blocks(const checked_service *self);

#endif
