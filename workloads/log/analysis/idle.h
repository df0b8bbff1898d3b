/* One file may hold several runs of a load test, with nothing between them. */
#ifndef WORKLOADS_LOG_ANALYSIS_IDLE_H
#define WORKLOADS_LOG_ANALYSIS_IDLE_H

#include "workloads/log/log.h"

/* All zeroes if the log is one run. */
log_breaks idle_find_breaks(const request_log *log);

#endif
