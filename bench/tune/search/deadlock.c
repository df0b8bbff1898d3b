#include "bench/tune/search/deadlock.h"

#include "bench/scenario/calls.h"
#include "bench/tune/search/predict.h"

#include <math.h>

bool deadlock_is_possible(const tune_question *question, const model_pool *sizes, unsigned pool) {
    return sizes->capacity > 0 && calls_form_cycle(&question->workload, pool);
}

tune_question deadlock_kept_away(const tune_question *question) {
    /* The peak counts called tasks too, and a deadlock needs every thread to be a caller. */
    const double over_peak = 1.25, spare_threads = 2;
    tune_question safe = *question;
    tune_pools on_demand = question_on_demand(question);
    bool at_risk[WORKLOAD_MAX_POOLS], any = false;
    for (unsigned i = 0; i < question->pool_count; i++) {
        const pool_bounds *bounds = &question->bounds[i];
        at_risk[i] =
            !bounds->max_fixed && deadlock_is_possible(question, &question->pools.of[i], i);
        any |= at_risk[i];
    }
    if (!any)
        return safe;
    tune_prediction unhindered = predict_long_run(question, &on_demand, question->load);
    for (unsigned i = 0; i < question->pool_count; i++) {
        pool_bounds *bounds = &safe.bounds[i];
        double least = ceil(over_peak * unhindered.largest_pool[i]) + spare_threads;
        if (at_risk[i])
            bounds->least_max = CLAMP(least, bounds->least_max, bounds->most_max);
    }
    return safe;
}
