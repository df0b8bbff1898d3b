/* The threads of the current run's producers, clients and retriers. */
#ifndef WORKLOADS_DRIVER_SUBMITTERS_H
#define WORKLOADS_DRIVER_SUBMITTERS_H

#include "workloads/driver/run.h"

/* Gets every thread ready, then sets the run's times and lets them go. On failure no task was
 * submitted, and no thread is left. Either way, call submitters_free once the pool has stopped. */
bool submitters_start(placement *where, GError **error);

/* The first leaves out retriers. */
bool submitters_made_all_requests(void);
bool submitters_done(void);

/* No more attempts are wanted, nor the work of those that are left. */
void submitters_cut(void);

/* Lets through any that wait for a task which the pool will never finish. */
void submitters_release(void);

void submitters_join(void);
void submitters_free(void);

#endif
