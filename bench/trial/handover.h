/* A log's requests, from the process that has read them to a trial's, in a file in memory. */
#ifndef BENCH_TRIAL_HANDOVER_H
#define BENCH_TRIAL_HANDOVER_H

#include "workloads/log/log.h"

/* Returns the file's descriptor, for the caller to close, or -1. */
int handover_write(const request_log *log, GError **error);

/* The log stays mapped until the process ends. It has no summary. */
const request_log *handover_read(int file, GError **error);

#endif
