/* Turns the entries of a log in any format into requests. A reader only finds each entry's text:
 * numbers, dates, units, costs and the order of arrival are all settled here. */
#ifndef WORKLOADS_LOG_NORMALISER_H
#define WORKLOADS_LOG_NORMALISER_H

#include "workloads/log/log.h"
#include "workloads/log/source.h"

typedef enum { FIELD_ARRIVAL, FIELD_DURATION, FIELD_CPU, FIELD_BLOCK, FIELD_COUNT } field_id;

/* As in the settings log-arrival, log-duration, log-cpu and log-block. */
extern const char *const field_settings[FIELD_COUNT];

typedef struct {
    const char *name; /* the log's own; NULL if the log lacks the field */
    size_t column;    /* from 0 */
    int64_t unit_ns;  /* 0: each value must show its own */
    const char *text;
} log_field;

/* One request. Only `line` and each `text` may differ between the entries of a log. */
typedef struct {
    size_t line;
    log_field fields[FIELD_COUNT];
    /* If not 0, a stamp with no unit counts from 1970, and is in this unit if it fits no other. */
    int64_t epoch_unit_ns;
    bool stamps_end;    /* of the request, and not its start */
    bool decimal_comma; /* is to be assumed, where no number shows which mark is used */
} log_entry;

typedef struct normaliser normaliser;

bool normaliser_add(normaliser *self, const log_entry *entry, GError **error);

/* Sets an error that points at one field, and returns false. */
bool entry_refuse(const log_entry *entry, field_id id, GError **error, const char *problem);

/* One row of formats.c. Formats may share both functions, and differ only in their `layout`. */
typedef struct {
    const char *name;
    /* 0 if the log is not in this format, and more the surer it is. */
    size_t (*recognise)(const void *layout, log_source *source, const log_columns *columns,
                        GError **error);
    /* Adds at least one entry, and at most one a line, or fails. Appends to `notes` what it left
     * out, each after "; ". It may be called twice. */
    bool (*read)(const void *layout, log_source *source, const log_columns *columns,
                 normaliser *out, GString *notes, GError **error);
    const void *layout;
} log_format;

/* Fills in all of `file` but its name. */
bool normalise(const log_format *format, log_source *source, const log_columns *columns,
               log_file *file, GError **error);

/* Its last step, in arrivals.c. */
bool arrivals_from_stamps(log_file *file, bool wall_clock, bool stamps_end, GError **error);

#endif
