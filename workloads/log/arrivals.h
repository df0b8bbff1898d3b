/* The normaliser's last step: from stamps in the file's order to arrivals that rise from zero. */
#ifndef WORKLOADS_LOG_ARRIVALS_H
#define WORKLOADS_LOG_ARRIVALS_H

#include "workloads/log/log.h"

/* A request and its tag, which stay together until they are in order. */
typedef struct {
    log_request request;
    uint32_t ticket; /* of its class */
    log_tag tag;
} log_row;

typedef struct {
    log_row *rows;
    size_t count;
    bool wall_clock; /* the stamps are dates, or count from 1970 */
    bool stamps_end;
} stamped_rows;

/* Gives `file` its requests, in the memory of the rows, and their tags. */
bool arrivals_from_stamps(stamped_rows *log, log_file *file, GError **error);

#endif
