/* Whether the unit that the user gave fits the log. A wrong one is out by a thousand times. */
#ifndef WORKLOADS_LOG_ANALYSIS_UNIT_H
#define WORKLOADS_LOG_ANALYSIS_UNIT_H

#include "workloads/log/analysis/findings.h"

/* A sentence on why it does not, or NULL. Needs the totals and the pace. Free with g_free. */
char *unit_objection(const log_findings *found);

#endif
