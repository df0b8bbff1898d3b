/* How the job's time is divided between the search, the real runs and the run through an incident.
 */
#ifndef BENCH_TUNE_BUDGET_H
#define BENCH_TUNE_BUDGET_H

#include "bench/tune/points.h"

/* The effort that the budget allows a question. */
double budget_effort(const tune_job *job);

/* Chooses the length and number of the real runs, or the doubt that they will leave. `point` is the
 * job's settings, completed. */
bool budget_plan(tune_job *job, const settings *point, GError **error);

/* Refuses a question whose search alone would outlast the budget. */
bool budget_check_search(const tune_job *job, GError **error);

/* From now on, the search hurries so as to leave time for the real runs. */
void budget_begin_search(tune_job *job);

/* From now on, it hurries only for the run through the incident, and for the end of the budget. */
void budget_end_search(tune_job *job);

/* A real run of the targets, with the time that its last tasks take to finish. */
double budget_run_ns(const tune_job *job);

/* What is left once the run through the incident has its least. */
double budget_left_ns(const tune_job *job);

bool budget_has_time_for(const tune_job *job, unsigned runs);

/* As much of the incident as can be run in `left_ns`. False if it is too little to show a recovery.
 */
bool budget_fit_incident(const tune_job *job, double left_ns, incident_run *made);

/* A budget that holds the runs of the targets and a telling one through the incident. */
double budget_for_incident_ns(const tune_job *job);

#endif
