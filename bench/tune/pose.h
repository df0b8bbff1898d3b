/* The pools, targets and incident of the user's scenario, as parts of the job's question. Each
 * fails with a SETTING_ERROR. */
#ifndef BENCH_TUNE_POSE_H
#define BENCH_TUNE_POSE_H

#include "bench/tune/job.h"

/* `point` is the job's settings, completed. */
bool pose_pools(tune_job *job, const settings *point, GError **error);

/* These two need the question's pools, tasks and host. */
bool pose_targets(tune_job *job, GError **error);
bool pose_incident(tune_job *job, GError **error);

#endif
