/* What a run came to, on real threads or in the simulator. */
#ifndef WORKLOADS_MODEL_OUTCOME_H
#define WORKLOADS_MODEL_OUTCOME_H

#include "workloads/model/demand.h"
#include "workloads/model/request.h"
#include "workloads/model/timeline.h"

/* What happened after the warm-up. offered = completed + rejected + dropped. */
typedef struct {
    uint64_t offered;
    uint64_t completed;
    uint64_t rejected;   /* refused by submit */
    uint64_t dropped;    /* accepted, then disposed of */
    uint64_t caller_ran; /* of completed: run by the thread that submitted them */
    uint64_t failed;     /* of completed: the plug-in returned non-zero */
    uint64_t skipped;    /* apart from these: still queued when a dispatch shape ended */
    uint64_t retries;    /* refusals in a dispatch shape, which offers the task again */
    int64_t elapsed_ns;  /* from the first due arrival to the last completion */
    /* Completions within the duration, whenever they were due; for a log, over the whole replay. */
    double throughput_per_s;

    /* Of the whole process, less that of waiting for due times and sampling the timeline. */
    double cpu_ns_per_task;

    double late_mean_ns; /* how long after their due time tasks were submitted */
    bool generator_late; /* over 5% of tasks were submitted more than 1 ms late */
    bool overloaded;     /* tasks were lost, or came faster than they could be done */

    workload_timeline timeline;
} workload_outcome;

/* Once the counts and the timeline are in: works out the elapsed time, the throughput, and whether
 * the pool was overloaded. `tally` covers every thread. */
void workload_conclude(const workload_spec *spec, const workload_supply *supply,
                       request_window window, int64_t first_due_ns, request_tally tally,
                       workload_outcome *outcome);

#endif
