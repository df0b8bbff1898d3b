/* The threads of the current run's producers or clients. */
#ifndef WORKLOADS_DRIVER_SUBMITTERS_H
#define WORKLOADS_DRIVER_SUBMITTERS_H

#include "workloads/driver/run.h"

/* Gets every thread ready, then sets the run's times and lets them go. On failure no task was
 * submitted, and no thread is left. Either way, call submitters_free once the pool has stopped. */
bool submitters_start(placement *where, GError **error);

bool submitters_done(void);

/* Lets through any that wait for a task which the pool will never finish. */
void submitters_release(void);

void submitters_join(void);
void submitters_free(void);

#endif
