/* Why the advice is what it is, or why there is none. Each sentence is NULL where it does not
 * apply, and the caller frees it. */
#ifndef BENCH_TUNE_OUTPUT_REASONS_H
#define BENCH_TUNE_OUTPUT_REASONS_H

#include "bench/tune/answer.h"

char *reason_for_target(const tune_job *job, const tune_answer *answer);
char *reason_for_knee(const tune_job *job, const tune_answer *answer);
char *reason_for_obstacle(const tune_job *job, const tune_diagnosis *found);

/* The sizes and the load that hold. */
char *ranges_of(const tune_job *job, const tune_answer *answer);

/* What the incident would do to pools that were sized without it. */
char *reason_for_incident(const tune_job *job, const tune_answer *answer);

/* A pool's or a resource's name; or else "cpu", "lock", "downstream", "threads", "settings",
 * "scheduler", "task", "timeout" or "recovery". */
const char *obstacle_name(const tune_diagnosis *diagnosis);

#endif
