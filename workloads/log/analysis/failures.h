/* Requests that were not served are demand all the same. */
#ifndef WORKLOADS_LOG_ANALYSIS_FAILURES_H
#define WORKLOADS_LOG_ANALYSIS_FAILURES_H

#include "workloads/log/log.h"

/* Tags as of unknown cost the failures that came too fast to have been served, and counts them in
 * `costs_unknown`. */
void failures_find_refusals(log_file *file);

/* Gives each request of unknown cost that of a served one, from its own class if there is any. */
void failures_draw_costs(log_file *file);

#endif
