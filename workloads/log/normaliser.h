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

/* As an epoch_unit_ns: a stamp that fits no unit in this century is refused. */
enum { EPOCH_UNIT_BY_SIZE = -1 };

/* One request. The units and the kind of stamp are the same for all the entries of a log. */
typedef struct {
    size_t line;
    log_field fields[FIELD_COUNT];
    const char *class_text; /* a path, a URL or a label; may be NULL */
    bool failed;
    bool cost_unknown; /* refused, timed out or dropped; a cost of "-" says the same */
    size_t callers;    /* at that time; 0 if the format does not tell */
    log_vantage vantage;
    /* If not 0, a stamp with no unit counts from 1970, and is in this unit if it fits no other. */
    int64_t epoch_unit_ns;
    bool stamps_end;    /* of the request, and not its start */
    bool drawn;         /* as in log_file */
    bool decimal_comma; /* is to be assumed, where no number shows which mark is used */
} log_entry;

typedef struct normaliser normaliser;

/* An entry whose text cannot be used is counted as unusable. False ends the reading. */
bool normaliser_add(normaliser *self, const log_entry *entry, GError **error);

/* Counts a row that is no request. `kind` is a lasting plural, such as "rows of other metrics". */
void normaliser_leave_out(normaliser *self, const char *kind);

/* Counts a row that should be a request and cannot be used, and takes `problem`, which names its
 * line. False ends the reading, when such rows are already too many. */
bool normaliser_unusable(normaliser *self, GError *problem, GError **error);

/* Sets `failed` and `cost_unknown` from an HTTP status, or clears them if it is none. */
void entry_take_status(log_entry *entry, const char *status);

/* Sets an error that points at one field, and returns false. */
bool entry_refuse(const log_entry *entry, field_id id, GError **error, const char *problem);

/* 0 if the log is not in this format, and more the surer it is. */
typedef size_t log_recogniser(const void *layout, log_source *source, const log_options *options,
                              GError **error);

/* Appends to `notes` what it assumed, each after "; ". It may be called twice. */
typedef bool log_reader(const void *layout, log_source *source, const log_options *options,
                        normaliser *out, GString *notes, GError **error);

/* One row of formats.c. Formats may share both functions, and differ only in their `layout`. */
typedef struct {
    const char *name;
    log_recogniser *recognise;
    log_reader *read;
    const void *layout;
} log_format;

/* Fills in all of `file` but its name. */
bool normalise(const log_format *format, log_source *source, const log_options *options,
               log_file *file, GError **error);

#endif
