/* A request log, read from a table into arrivals and costs that can be replayed. */
#ifndef WORKLOADS_LOG_LOG_H
#define WORKLOADS_LOG_LOG_H

#include "workloads/log/error.h"

#include <stdint.h>

/* 16 bytes. A float holds a cost to one part in 16 million, from nanoseconds to days. */
typedef struct {
    int64_t arrival_ns; /* from the first request replayed, at the chosen speed; ascending */
    float cpu_ns;
    float block_ns;
} log_request;

/* All zeroes reads a known format, whole, at its own speed. */
typedef struct {
    /* Columns of any other table, each "NAME" or "NAME:UNIT"; NULL or "" finds them by name,
     * and "none" passes one over. */
    const char *arrival_column;
    const char *duration_column;
    const char *cpu_column;
    const char *block_column;

    int64_t from_ns; /* the window [from, to), in the log's own time since its first arrival */
    int64_t to_ns;   /* 0: to the end */
    double speed;    /* 2 halves the gaps and leaves the costs; 0 means 1 */

    bool has_cpu_share; /* without it a duration is all blocked time */
    double cpu_share;   /* 0 to 1 */
} log_options;

typedef struct {
    log_request *requests;
    size_t count;         /* at least 1 */
    int64_t span_ns;      /* the last arrival */
    bool has_cpu;         /* false: the log says nothing of it, and the `cpu` setting applies */
    bool has_block;       /* likewise for `block` */
    const char *format;   /* "plain", "JMeter" or "k6" */
    char *summary;        /* for the user: what was read, left out and assumed */
    uint64_t fingerprint; /* of `requests`, to tell that a log has changed */
} request_log;

/* `options` may be NULL. Returns NULL with `error` set. */
request_log *log_load(const char *path, const log_options *options, GError **error);
void log_free(request_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request_log, log_free)

#endif
