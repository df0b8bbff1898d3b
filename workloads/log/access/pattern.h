/* A server's format string, and the cutting of a line into its fields. */
#ifndef WORKLOADS_LOG_ACCESS_PATTERN_H
#define WORKLOADS_LOG_ACCESS_PATTERN_H

#include "workloads/error.h"

#include <stdint.h>

enum { PATTERN_MOST_FIELDS = 96 };

typedef enum {
    HOLDS_OTHER,
    HOLDS_STAMP,
    HOLDS_STAMP_PART, /* a time of day, a fraction or a zone, which continues a stamp */
    HOLDS_DURATION,
    HOLDS_ANSWER_TIME, /* a proxy's wait for the server, which is -1 if none answered */
    HOLDS_STATUS,
    HOLDS_REQUEST, /* the request line */
    HOLDS_PATH,
    HOLDS_METHOD,
    HOLDS_COUNT,
} field_content;

typedef struct {
    const char *name; /* as written */
    field_content holds;
    int rank; /* the highest is used, of those that hold the same */
    int64_t unit_ns;
    bool stamps_end;
    bool has_spaces;
    const char *inside; /* marks that its value holds, and that do not end it; may be NULL */
    const char *after;  /* the text up to the next field */
    int skips;          /* how often the first byte of `after` comes inside */
} pattern_field;

typedef struct {
    const char *before; /* the first field */
    pattern_field fields[PATTERN_MOST_FIELDS];
    size_t count;
    bool open_ended; /* a line may go on after the pattern */
    bool of_nginx;
    GStringChunk *texts;
} access_pattern;

/* In directives.c. Takes the syntax of Tomcat and Apache, or of nginx. */
access_pattern *pattern_new(const char *text, GError **error);
void pattern_free(access_pattern *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(access_pattern, pattern_free)

/* The place of the best field that holds this, or -1. */
int pattern_find(const access_pattern *self, field_content holds);

/* False if the line has another shape. Otherwise ends each of `values` in place, so the line is
 * spoiled. */
bool pattern_cut(const access_pattern *self, char *line, char *values[PATTERN_MOST_FIELDS]);

/* The value in `rt=0.25` or `"0.25"`, cut out in place. */
char *bare_value(char *text);

#endif
