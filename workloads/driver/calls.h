/* A task's call: it submits tasks of another class, and waits until they have ended. If one of
 * them fails, so does the caller, which skips the rest of its steps. */
#ifndef WORKLOADS_DRIVER_CALLS_H
#define WORKLOADS_DRIVER_CALLS_H

#include "workloads/driver/timed_task.h"

/* Makes the call that the task has come to, on a thread of `thread_pool` or of NO_POOL. */
void call_begin(timed_progress *task, unsigned thread_pool, task_waker waker);

/* A call is over when its tasks have ended, or the run is cut. */
void call_await(timed_progress *task);
bool call_try_end(timed_progress *task);

/* One of the called tasks has ended. Takes its hold on the caller's ticket. */
void call_count_down(ledger *own, long_ticket *caller, bool failed);

#endif
