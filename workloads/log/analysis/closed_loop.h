/* Whether a fixed number of callers, each waiting for its answer, set a log's pace. */
#ifndef WORKLOADS_LOG_ANALYSIS_CLOSED_LOOP_H
#define WORKLOADS_LOG_ANALYSIS_CLOSED_LOOP_H

#include "workloads/log/analysis/visits.h"

/* About how many callers there were; 0 if arrivals do not depend on answers. */
unsigned closed_loop_callers(const visit_list *visits, bool queued, bool refusing);

/* Arrivals are as steady as a timetable or a closed loop makes them, and durations are too few
 * steps of the clock to show which. */
bool closed_loop_may_hide(const visit_list *visits);

#endif
