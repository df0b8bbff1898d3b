/* The user's settings with pools, a load and a seed put in: what `run` or `simulate` would play. */
#ifndef BENCH_TUNE_POINTS_H
#define BENCH_TUNE_POINTS_H

#include "bench/tune/job.h"

/* A run through an incident. */
typedef struct {
    incident_spec incident;
    double warmup_ns, run_ns;
    log_part part; /* of a log, if not whole */
    bool whole;    /* as the question has it, and not cut to fit the budget */
} incident_run;

incident_run job_whole_incident(const tune_job *job);

/* What a point plays. */
typedef struct {
    const tune_pools *pools;
    double load;                  /* a multiple of the user's */
    unsigned serial;              /* each has a seed of its own, and 0 the user's */
    const incident_run *incident; /* NULL for the steady load */
} point_order;

/* The complete point at which pools meet the user's workload. */
bool job_point(const tune_job *job, point_order order, bool simulated, planned_point *made,
               GError **error);

/* These make a point play the tasks' longer blocked times, and only a part of their log. */
void point_give_slowdown(const tune_tasks *tasks, settings *point);
void point_give_part(const tune_tasks *tasks, log_part part, settings *point);

#endif
