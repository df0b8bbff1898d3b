/* The user's scenario as a question for the search. */
#ifndef BENCH_TUNE_POSE_H
#define BENCH_TUNE_POSE_H

#include "bench/tune/job.h"

/* Fills in the job's question, tasks and findings. `point` is its settings, completed. */
bool pose_question(tune_job *job, const settings *point, GError **error);

#endif
