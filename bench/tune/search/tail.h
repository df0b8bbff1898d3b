/* What a run of limited length would get wrong about the longest tasks, and how to make up for it.
 *
 * A task that is rare and very long is seen too seldom for any run to show how many of its kind
 * can be in service at once. Theory gives that number: the tasks that have outlasted a given time
 * are Poisson in number, whatever their distribution. So tasks are cut off at that time, one run is
 * made for each likely number, with that many threads taken for good, and the runs are weighted. */
#ifndef BENCH_TUNE_SEARCH_TAIL_H
#define BENCH_TUNE_SEARCH_TAIL_H

#include "workloads/model/spec.h"

enum { TAIL_MOST_STRATA = 12 };

/* Of a class's steps, the one with the most time beyond the cut. */
typedef struct {
    unsigned step;
    double excess_ns; /* the mean time that is cut off a task; 0 if the class is left whole */
    double request_excess_ns; /* the same for a request, which may have none or many of them */
} class_tail;

typedef struct {
    double cut_ns;
    class_tail of[WORKLOAD_MAX_CLASSES];
    double request_excess_ns; /* of all classes */
} workload_tails;

workload_tails tails_of(const workload_spec *spec, double cut_ns);

/* Of the time that a request takes alone, with each of its steps cut off. */
double tail_variance(const workload_spec *spec, double cut_ns);

typedef struct {
    unsigned long_tasks[WORKLOAD_MAX_CLASSES], all_long_tasks;
    double weight; /* the share of time with about that many in service */
} tail_stratum;

/* For a request every `gap_ns`. Returns how many strata there are, fewest long tasks first; their
 * weights add up to 1. `wary` takes the rare numbers to come twice as often, and large ones to be a
 * little larger. */
size_t tail_strata(const workload_spec *spec, const workload_tails *tails, double gap_ns, bool wary,
                   tail_stratum strata[TAIL_MOST_STRATA]);

/* A workload with its tails cut off, in which each of the first requests has one task that outlasts
 * the run. */
typedef struct {
    workload_spec spec;
    task_class *classes;
    uint8_t *first_classes;
    uint64_t *long_ids;
} stratum_workload;

stratum_workload stratum_workload_of(const workload_spec *spec, const workload_tails *tails,
                                     const tail_stratum *stratum);
void stratum_workload_clear(stratum_workload *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stratum_workload, stratum_workload_clear)

#endif
