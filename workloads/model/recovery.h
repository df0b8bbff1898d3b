/* How long after an incident requests succeed as they did before it. */
#ifndef WORKLOADS_MODEL_RECOVERY_H
#define WORKLOADS_MODEL_RECOVERY_H

#include "workloads/model/spec.h"
#include "workloads/model/timeline.h"

enum { RECOVERY_GROUPS_BEFORE = 16, RECOVERY_GROUPS_AFTER = 496 };
enum { RECOVERY_GROUPS = RECOVERY_GROUPS_BEFORE + 1 + RECOVERY_GROUPS_AFTER };

/* Measured requests by when they were first due: before the incident, in it, and after it. Starts
 * zeroed. Tallies that threads keep apart add up member by member. */
typedef struct {
    uint64_t requests[RECOVERY_GROUPS], unanswered[RECOVERY_GROUPS];
} recovery_tally;

/* The spec has an incident, and `due_ns` is from the start of the warm-up. */
unsigned recovery_group_of(const workload_spec *spec, int64_t due_ns);

/* From the incident's end; INFINITY if they never do. `load_exceeds` is workload_exceeds. */
double recovery_ns(const workload_spec *spec, bool load_exceeds, const recovery_tally *tally,
                   const workload_timeline *timeline);

#endif
