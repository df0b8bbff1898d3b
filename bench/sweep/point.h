/* A point is one complete, checked set of settings: what a trial measures. */
#ifndef BENCH_SWEEP_POINT_H
#define BENCH_SWEEP_POINT_H

#include "bench/settings/settings.h"
#include "bench/trial/harness.h"

typedef enum {
    POINT_OK,
    POINT_IMPOSSIBLE,  /* its settings contradict each other: core above max */
    POINT_UNAVAILABLE, /* not on this machine, or not with this pool */
    POINT_BAD_INPUT,   /* a mistake, which stops a whole sweep */
} point_verdict;

/* Completes the given settings in place (see defaults_apply), resolves them into `whole`, and
 * checks both. Anything but POINT_OK sets `error` as bad input. */
point_verdict point_resolve(harness *shared, settings *point, scenario *whole, GError **error);

/* Whether point_resolve turned to the simulator because the point's quota cannot be set here. */
bool point_lacks_quota(const settings *point);

#endif
