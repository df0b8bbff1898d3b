/* Every combination that a sweep asks for, and what is to become of each. */
#ifndef BENCH_SWEEP_PLAN_H
#define BENCH_SWEEP_PLAN_H

#include "bench/settings/request.h"
#include "bench/sweep/point.h"

typedef struct {
    settings point;
    scenario scenario;
    point_verdict verdict;
    GError *reason; /* why it is not POINT_OK */
    int same_as;    /* the index of an earlier, equal point, or -1 */
} planned_point;

typedef struct {
    GPtrArray *cases;  /* of request * */
    GPtrArray *points; /* of planned_point *; later settings in the table vary faster */
    settings whole;    /* those that hold for the whole sweep, such as `repeat`; not `figures` */
    unsigned impossible, unavailable, equal;
} sweep_plan;

/* Fails on bad input, on passing a limit, or if no point can be measured. Warns of a given setting
 * that has no effect. */
sweep_plan *sweep_plan_new(harness *shared, GPtrArray *cases, GError **error);
void sweep_plan_free(sweep_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_plan, sweep_plan_free)

/* The dotted keys (const dotted_key *) that any point has, section by section. */
GPtrArray *plan_keys(const sweep_plan *plan);

static inline const planned_point *plan_point(const sweep_plan *plan, unsigned index) {
    return g_ptr_array_index(plan->points, index);
}

#endif
