/* From the values in one line of an access log to a request. */
#ifndef WORKLOADS_LOG_ACCESS_REQUEST_H
#define WORKLOADS_LOG_ACCESS_REQUEST_H

#include "workloads/log/access/pattern.h"
#include "workloads/log/normaliser.h"

/* Which field serves for what. A place is -1 if the log lacks the field. */
typedef struct {
    log_entry entry;
    int places[HOLDS_COUNT];
    int class_place; /* if the user chose one */
} request_plan;

/* Chooses among the pattern's fields, unless the user has. `rows` are as from sample_rows. Appends
 * to `notes`. */
bool request_plan_make(request_plan *self, const access_pattern *pattern, const GPtrArray *rows,
                       const log_options *options, GString *notes, GError **error);

/* False ends the reading. */
bool request_add(request_plan *self, char **values, size_t line, normaliser *out, GError **error);

/* Counts a line as unusable because it `problem`. */
bool request_unusable(const char *text, size_t line, const char *problem, normaliser *out,
                      GError **error);

#endif
