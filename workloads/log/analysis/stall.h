/* Times when all answers stopped, because the client, the server or their machine did. Durations
 * then rise with the number in flight, as they do at a limit. */
#ifndef WORKLOADS_LOG_ANALYSIS_STALL_H
#define WORKLOADS_LOG_ANALYSIS_STALL_H

#include "workloads/log/analysis/visits.h"

typedef struct {
    double longest_ns; /* 0: there was none */
    /* The most visits in a row that met none. */
    size_t clear_first, clear_count;
} stalls;

/* `work_ns` is what a request usually takes, without its wait for a thread. */
stalls stalls_find(const visit_list *visits, double work_ns);

#endif
