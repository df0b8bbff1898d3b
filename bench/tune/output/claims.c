#include "bench/tune/output/claims.h"

static bool is_within(size_range range, size_t size) {
    return range.to > 0 && size >= range.from && size <= range.to;
}

tune_claim claim_on_size(const tune_answer *answer, unsigned pool, const model_pool *sized) {
    const model_pool *advised = &answer->shown->pools.of[pool];
    const pool_range *range = &answer->ranges[pool];
    const tune_prediction *fewer = &answer->one_fewer[pool];
    bool same_queue = sized->capacity == advised->capacity;
    bool is_fewer = fewer->verdict.worst_ratio > 0 && sized->max < advised->max;
    return (tune_claim){
        .holds = (same_queue && is_within(range->max, sized->max)) ||
                 (sized->max == advised->max && is_within(range->capacity, sized->capacity)),
        /* Neither still fewer threads nor a longer queue makes tasks wait less. */
        .misses = is_fewer && fewer->verdict.misses & MISS_LATENCY,
        .quoted = is_fewer && same_queue && sized->max + 1 == advised->max ? fewer : NULL,
    };
}

tune_claim claim_on_load(const tune_answer *answer, double load) {
    return (tune_claim){.holds = load <= answer->highest_load};
}

bool claim_allows(tune_claim claim, const tune_question *question, const trial_record *record) {
    return !claim.quoted && !(record_meets(question, record) ? claim.misses : claim.holds);
}

void record_take_prediction(trial_record *record, const tune_question *question,
                            const tune_prediction *prediction) {
    if (record->status != TRIAL_OK)
        return;
    for (unsigned i = 0; i < question->target_count; i++) {
        const scenario_target *target = &question->targets[i];
        double *values = record->values;
        if (target->class_name)
            values = (double *)record_part_values(record, PART_CLASS, target->class_name);
        if (!target->class_name || values)
            values[target->metric] = prediction->figures.latency_ns[i];
    }
    record->values[METRIC_LOST_SHARE] = prediction->figures.lost_share;
    record->values[METRIC_FAILED_SHARE] = prediction->figures.failed_share;
    record->overloaded = prediction_is_overloaded(prediction);
}
