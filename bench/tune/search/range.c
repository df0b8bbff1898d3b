#include "bench/tune/search/range.h"

#include "bench/tune/search/deadlock.h"
#include "bench/tune/search/incident.h"

#include <math.h>

enum { FURTHEST_FACTOR = 10, MOST_FULL_CHECKS = 3 };

typedef struct {
    const tune_question *question;
    const tune_pools *advice;
    unsigned pool;
    bool of_max; /* or of capacity */
} size_axis;

static bool holds_at(const size_axis *axis, const tune_question *question, double size) {
    tune_pools pools = *axis->advice;
    if (axis->of_max)
        question_set_max(question, &pools, axis->pool, (unsigned)size);
    else
        pools.of[axis->pool].capacity = (size_t)size;
    return (!question_has_incident(question) || incident_is_survived(question, &pools)) &&
           predict_lasts(question, &pools, question->load);
}

/* The size furthest from `advised`, toward `furthest`, that holds. Rough predictions place it, and
 * it moves back until a full one agrees. */
static double edge_toward(const size_axis *axis, double advised, double furthest) {
    const double precision = axis->of_max ? 1.03 : 1.15;
    const tune_question *question = axis->question;
    if (furthest == advised || question_is_late(question))
        return advised;
    if (furthest > advised && holds_at(axis, question, furthest))
        return furthest;
    /* They are no guide if they miss at the advice itself. */
    tune_question guide = question_roughly(question);
    guide.rough = holds_at(axis, &guide, advised);
    double holds = advised;
    double fails = furthest > advised ? furthest : furthest - 1;
    while (fabs(holds - fails) > 1 && fmax(holds, fails) > precision * fmin(holds, fails) &&
           !question_is_late(question)) {
        double size = round(sqrt(holds * fmax(fails, 0.5)));
        size = CLAMP(size, fmin(holds, fails) + 1, fmax(holds, fails) - 1);
        *(holds_at(axis, &guide, size) ? &holds : &fails) = size;
    }
    for (int checks = 0; guide.rough && holds != advised; checks++) {
        if (checks == MOST_FULL_CHECKS || question_is_late(question))
            return advised;
        if (holds_at(axis, question, holds))
            break;
        double back = holds * pow(advised / holds, 0.4);
        holds = holds < advised ? ceil(back) : floor(back);
    }
    return holds;
}

static size_range range_along(const size_axis *axis, double advised, double least, double most) {
    if (question_is_late(axis->question))
        return (size_range){0};
    double top = fmax(fmin(FURTHEST_FACTOR * advised, most), advised);
    double from = edge_toward(axis, advised, fmin(least, advised));
    double to = edge_toward(axis, advised, top);
    return (size_range){(size_t)from, (size_t)to, to == top || question_is_late(axis->question)};
}

pool_range range_around(const tune_question *question, const tune_pools *advice, unsigned pool) {
    const pool_bounds *bounds = &question->bounds[pool];
    const model_pool *one = &advice->of[pool];
    pool_range range = {0};
    /* Nothing shows that fewer threads are safe from a deadlock. */
    unsigned least = deadlock_is_possible(question, one, pool) ? one->max : bounds->least_max;
    if (!bounds->max_fixed)
        range.max = range_along(&(size_axis){question, advice, pool, true}, one->max, least,
                                bounds->most_max);
    if (!bounds->capacity_fixed)
        range.capacity =
            range_along(&(size_axis){question, advice, pool, false}, (double)one->capacity,
                        MAX(bounds->least_capacity, 1), TUNE_MOST_CAPACITY);
    return range;
}
