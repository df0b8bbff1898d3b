/* For a pool whose tasks must not wait inside C, such as virtual threads. In place of calling a
 * task's function, it starts the task here and resumes it, on any thread, after each wait. */
#ifndef WORKLOADS_DRIVER_RESUMABLE_H
#define WORKLOADS_DRIVER_RESUMABLE_H

#include "workloads/tasks/body.h"

typedef struct resumable_task resumable_task;

/* NULL if the run's tasks do nothing, and the task's function is to be called as usual. `wake` is
 * given the task when it should be resumed, and may come late, even after the task has ended. */
resumable_task *resumable_start(void *arg, void (*wake)(void *task));

/* Returns TASK_ENDED, which frees the task, or what it waits for: see task_resume. Resuming early
 * does no harm, and a task that awaits a wake should also be resumed a few times a second. */
int64_t resumable_resume(resumable_task *task);

#endif
