/* Formats that are CSV with a header. header.c finds the columns, and reader.c reads the rows. */
#ifndef WORKLOADS_LOG_CSV_TABLE_H
#define WORKLOADS_LOG_CSV_TABLE_H

#include "workloads/log/normaliser.h"

/* "Arrival (ms)", "arrival_ms" and "arrivalMs" all have the stem "arrival", and a unit. */
typedef struct {
    const char *signature[4];          /* the stems that mark a header as this format's */
    const char *stems[FIELD_COUNT][4]; /* the likeliest first */
    int64_t duration_unit_ns;          /* 0: the names have units */
    int64_t chosen_unit_ns;            /* of a column that the user names without one */
    int64_t epoch_unit_ns;             /* as in log_entry */
    bool stamps_end;
    const char *metric_stem, *metric; /* if set, only rows with this in that column are requests */
} csv_layout;

/* For a header with no format's signature. */
extern const csv_layout csv_plain;

/* For a log_format whose layout is a csv_layout. */
size_t csv_recognise(const void *layout, log_source *source, const log_options *options,
                     GError **error);
bool csv_read(const void *layout, log_source *source, const log_options *options, normaliser *out,
              GString *notes, GError **error);

typedef struct {
    const csv_layout *layout; /* the one sought, or else csv_plain; NULL if there are no rows */
    char delimiter;
    char **names;
    size_t line, count, width; /* as in its csv_row */
    log_entry entry;           /* for each row to fill in */
    size_t metric_column;
    size_t score;    /* rises with the fields that it names, and then with its columns */
    GError *problem; /* why the table cannot be read with it */
} csv_header;

/* Fills a zeroed `header` from the likeliest row. Fails only for lack of memory. */
bool csv_header_find(const csv_layout *layout, log_source *source, const log_options *options,
                     csv_header *header, GError **error);

static inline void csv_header_clear(csv_header *header) {
    g_strfreev(header->names);
    g_clear_error(&header->problem);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(csv_header, csv_header_clear)

#endif
