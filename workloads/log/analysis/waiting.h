/* Takes the wait for a thread out of durations. */
#ifndef WORKLOADS_LOG_ANALYSIS_WAITING_H
#define WORKLOADS_LOG_ANALYSIS_WAITING_H

#include "workloads/log/analysis/visits.h"
#include "workloads/log/log.h"

typedef struct {
    bool removed;
    bool spread_assumed; /* the stamps gave the mean of the work, but not each request's part */
    /* The log shows more requests in service at once than the pool was said to have. */
    bool contradicted;
    unsigned threads;  /* that the rule used */
    size_t unmeasured; /* the first visits, which waited behind requests that are not in the log */
} waiting_result;

/* Leaves each visit's duration as its time in service, if the durations do hold such waits. May
 * reorder visits that start together. `tags` are those of the whole log. */
waiting_result waiting_remove(visit_list *visits, const log_tag *tags, unsigned threads);

/* The number in service at which waits begin, if that is clearly below `said`; otherwise 0. It may
 * reorder visits that came together. */
unsigned waiting_fewer_threads(visit_list *visits, unsigned said);

#endif
