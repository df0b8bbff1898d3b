/* The job's tasks, as given and with the headroom on their blocked times. */
#ifndef BENCH_TUNE_TASKS_H
#define BENCH_TUNE_TASKS_H

#include "bench/tune/job.h"

enum { LEAST_REQUESTS_IN_A_STRETCH = 10 };

/* For both, `point` is the job's settings, completed. */
bool tasks_load(tune_job *job, const settings *point, GError **error);

/* Gives them the hardest part of the log that one real run can replay. */
bool tasks_choose_stretch(tune_job *job, const settings *point, GError **error);

/* Of their log, the hardest part that plays in `*run_ns`, which it lowers to what that takes. */
log_part tasks_hardest_part(const tune_job *job, const tune_tasks *tasks, double *run_ns);

/* Puts one of the job's two kinds of task into a question. */
void job_use_tasks(const tune_job *job, const tune_tasks *tasks, tune_question *question);

/* The job's question, rough and with the tasks as given. */
tune_question job_own_question(const tune_job *job);

void tasks_clear(tune_tasks *tasks);

#endif
