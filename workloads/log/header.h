/* Finds a table's delimiter and header, and which of its columns a replay needs. */
#ifndef WORKLOADS_LOG_HEADER_H
#define WORKLOADS_LOG_HEADER_H

#include "workloads/log/log.h"
#include "workloads/log/table.h"

/* ROLE_METRIC names what a row of k6 measures. */
typedef enum { ROLE_ARRIVAL, ROLE_DURATION, ROLE_CPU, ROLE_BLOCK, ROLE_METRIC, ROLE_COUNT } role;
typedef enum { FORMAT_PLAIN, FORMAT_JMETER, FORMAT_K6 } log_format;

/* As in the settings log-arrival, log-duration, log-cpu and log-block. */
extern const char *const role_names[];

typedef struct {
    bool present;
    size_t index;
    int64_t unit_ns; /* 0: each cell must show its own */
} log_column;

typedef struct {
    char delimiter;
    size_t line;
    char **names;
    size_t count;
    size_t width; /* with the unnamed columns at the end */
    log_format format;
    log_column columns[ROLE_COUNT];
} log_header;

bool header_find(table *source, const log_columns *columns, log_header *header, GError **error);
void header_clear(log_header *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(log_header, header_clear)

#endif
