/* Beside each producer of arrivals runs a retrier, which times its attempts out and offers their
 * retries, so that neither delays an arrival. Clients do both for themselves. */
#ifndef WORKLOADS_DRIVER_RETRIER_H
#define WORKLOADS_DRIVER_RETRIER_H

#include "workloads/driver/run.h"

/* From any thread, without a lock. Each takes over one hold on the ticket. */
void retrier_watch(long_ticket *offered);
void retrier_send(long_ticket *retry);

/* Returns once the run is cut and the retrier's gate opened. */
void retrier_run(submitter *self);

#endif
