/* A hypervisor moves a guest's CPUs nearer or further apart at will, which can change the cost of
 * a short task severalfold. Trials that recorded about the same distance ran in the same state.
 * One distance is two states, if another guest shared the CPUs' cores in some of its trials. */
#ifndef RESULTS_STATES_H
#define RESULTS_STATES_H

#include "results/dataset.h"

enum { MOST_STATES = STATISTICS_MOST_STRATA };

/* How often a task's cache lines are taken to cross between CPUs, at most. A round trip that
 * wakes two sleeping threads was measured at about 24. */
#define MOST_CROSSINGS_PER_TASK 30

/* CPUs that share a cache answer within this, and those on different dies do not. */
#define FARTHEST_NEAR_NS 250.0

/* Of the widest issue. With cores of their own, CPUs scatter by a few percent; a busy neighbour
 * takes up to half. */
#define LEAST_OWN_SHARE 0.88

typedef struct {
    double distance_ns; /* the median */
    unsigned trials;
    bool shares_cores;
} cpu_state;

typedef struct {
    unsigned count;                    /* 0 if no trial recorded a distance */
    cpu_state at[MOST_STATES];         /* nearest first, and then with cores of their own first */
    double boundaries_ns[MOST_STATES]; /* the greatest distance that counts as each state */
    double least_own_width;            /* a narrower issue means shared cores; 0: no such state */
} cpu_states;

cpu_states states_of_points(const dataset_point *points, size_t count);
cpu_states states_of_points_by_distance(const dataset_point *points, size_t count);
cpu_states states_of_sweep(const dataset *data);

/* The point's values of the metric, with a stratum for each state and every power 0. Trials
 * without a distance are left out. Free with statistics_factor_clear(). */
statistics_factor states_samples(const cpu_states *states, dataset_point point, metric_id metric);

/* Whether the state moves the metric by over 5% here. Of a point seen in only one of the states,
 * whether its times are so short that it could. */
bool states_matter(const cpu_states *states, dataset_point point, metric_id metric);

/* The same for any of throughput, p50 and p99. */
bool states_matter_at(const cpu_states *states, dataset_point point);

/* Whether the state matters at the point, and it has too few trials in one that the sweep often
 * met. */
bool states_lacking(const cpu_states *states, dataset_point point);

/* The point to measure again while the CPUs are like this (NAN: unknown), or -1 when there is
 * none. Whether there is one depends on the records alone, so a finished sweep stays finished. A
 * sweep grows by half at most, and a point to `most_trials`. */
int states_next_point(const dataset *data, double distance_ns, double issue_width,
                      unsigned most_trials);

/* A short sweep can pass with the CPUs far apart throughout, and then shares no state with most
 * others. This is the point to measure once they are near, within the same limits, or -1. */
int states_next_near_point(const dataset *data, unsigned most_trials);

#endif
