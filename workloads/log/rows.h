/* Turns the rows below a header into requests, in the file's order and on the file's clock. */
#ifndef WORKLOADS_LOG_ROWS_H
#define WORKLOADS_LOG_ROWS_H

#include "workloads/log/header.h"

typedef struct {
    log_request *requests; /* the caller's to free, also after a failure */
    size_t count;
    bool wall_clock; /* the times are dates, or count from 1970 */
    size_t other_metrics;
    size_t repeated_headers;
} log_rows;

/* A duration with neither of its parts beside it is all blocked time. */
bool rows_read(table *source, const log_header *header, log_rows *rows, GError **error);

#endif
