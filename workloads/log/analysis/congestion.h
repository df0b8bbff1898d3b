/* Whether requests took longer because of one another, and the rate at which that happened. */
#ifndef WORKLOADS_LOG_ANALYSIS_CONGESTION_H
#define WORKLOADS_LOG_ANALYSIS_CONGESTION_H

#include "workloads/log/analysis/visits.h"

/* Less waiting than this share of all durations is lost in the default headroom. */
#define NOTABLE_WAITING_SHARE 0.2

/* Halfway between durations that ignore their supposed wait and durations that hold all of it. */
#define WAIT_SHOWS_SLOPE 0.5

/* The requests a second that were finished while others waited; 0 if nothing shows congestion. */
double congestion_ceiling_per_s(const visit_list *visits);

/* A request can only pass those that are in service. So the most that this share of requests pass,
 * by more than `slack_ns`, gives the fewest threads that a first-in, first-out pool can have had.
 */
unsigned congestion_least_threads(const visit_list *visits, double share, int64_t slack_ns);

#endif
