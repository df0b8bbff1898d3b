/* The rate at which a service stops, once the wait for its pool is taken out. */
#ifndef WORKLOADS_LOG_ANALYSIS_CEILING_H
#define WORKLOADS_LOG_ANALYSIS_CEILING_H

#include "workloads/log/analysis/findings.h"

/* Sets the ceiling, the waiting share, and any doubt about them. `served` are the served requests
 * of the window, with their logged durations. */
void ceiling_find(log_findings *found, const visit_list *served);

#endif
