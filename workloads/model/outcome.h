/* What a run came to, on real threads or in the simulator. */
#ifndef WORKLOADS_MODEL_OUTCOME_H
#define WORKLOADS_MODEL_OUTCOME_H

#include "workloads/model/deadlock.h"
#include "workloads/model/demand.h"
#include "workloads/model/recovery.h"
#include "workloads/model/request.h"
#include "workloads/model/timeline.h"

/* The tasks of measured requests, called ones included. offered = completed + rejected + dropped.
 */
typedef struct {
    uint64_t offered, completed, rejected, dropped;
    uint64_t caller_ran, failed; /* of completed */
    uint64_t cut_short; /* of completed: unfinished, with nobody waiting, when the run ended */
    uint64_t in_window; /* completions within the duration, whenever they were due */
} task_counts;

typedef struct {
    uint64_t requests;   /* measured ones */
    uint64_t attempts;   /* at those; the class's other tasks are called */
    uint64_t unanswered; /* of those: after their last attempt */
    uint64_t timed_out;  /* of their attempts */
    uint64_t in_window;  /* answers within the duration, whenever they were due */
} request_counts;

void task_counts_add(task_counts *sum, const task_counts *more);
void request_counts_add(request_counts *sum, const request_counts *more);

/* A class or a pool. A pool's requests are those of the classes that arrive at it. */
typedef struct {
    task_counts tasks;
    request_counts callers;
    double throughput_per_s, goodput_per_s, failed_share;
} part_outcome;

/* What happened after the warm-up. The counts at the top are of the arrivals' attempts, and leave
 * out called tasks. offered = completed + rejected + dropped. */
typedef struct {
    uint64_t offered;
    uint64_t completed;
    uint64_t rejected;   /* refused by submit */
    uint64_t dropped;    /* accepted, then disposed of */
    uint64_t caller_ran; /* of completed: run by the thread that submitted them */
    uint64_t failed;     /* of completed: the plug-in returned non-zero, or a call failed */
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

    /* Whoever plays a timed load counts `tasks` and `callers` for each class, fills in `recovery`
     * if there is an incident, and leaves the rest to workload_conclude. */
    part_outcome classes[WORKLOAD_MAX_CLASSES], pools[WORKLOAD_MAX_POOLS];
    request_counts callers;
    double goodput_per_s, failed_share;
    recovery_tally recovery;
    double recovery_ns; /* INFINITY: never. NAN without an incident */

    deadlock_cycle deadlock; /* if there is one, nothing else counts */
} workload_outcome;

/* Once the counts and the timeline are in: works out the elapsed time, the rates, each pool's
 * figures, the recovery, and whether the service was overloaded. `tally` covers every thread. */
void workload_conclude(const workload_spec *spec, const workload_supply *supply,
                       request_window window, int64_t first_due_ns, request_tally tally,
                       workload_outcome *outcome);

#endif
