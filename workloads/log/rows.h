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

/* Where a duration stands without both its parts, cpu_ns + block_ns is the duration. */
bool rows_read(table *source, const log_header *header, double cpu_share, log_rows *rows,
               GError **error);

#endif
