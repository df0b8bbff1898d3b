/* How much longer the slowest of a call's tasks takes than the mean one. */
#ifndef WORKLOADS_MODEL_FAN_OUT_H
#define WORKLOADS_MODEL_FAN_OUT_H

#include "workloads/model/spec.h"

enum { FAN_OUT_POINTS = 127 }; /* a prime */

/* Equally likely times that a task of each class takes alone, ascending. Only `known` need be
 * zeroed. */
typedef struct {
    uint32_t known;
    double ns[WORKLOAD_MAX_CLASSES][FAN_OUT_POINTS];
} fan_out_memo;

/* It misses times rarer than its points, so it errs low. */
double fan_out_delay_ns(fan_out_memo *memo, const workload_spec *spec, unsigned callee,
                        unsigned count);

#endif
