/* What the columns of a table mean, whether it is written as CSV, JSON lines or XML. */
#ifndef WORKLOADS_LOG_TABLE_LAYOUT_H
#define WORKLOADS_LOG_TABLE_LAYOUT_H

#include "workloads/log/normaliser.h"

/* The roles that a column can have. The first ones are those of field_id. */
enum {
    ROLE_CLASS = FIELD_COUNT,
    ROLE_STATUS,  /* of HTTP */
    ROLE_SUCCESS, /* "true" or "false" */
    ROLE_ERROR,   /* not empty if the request failed */
    ROLE_CALLERS,
    ROLE_KIND, /* tells requests from other rows */
    /* The rest tell a request of JMeter from a sum, whatever class and costs the user chose. */
    ROLE_THREAD,
    ROLE_LABEL,
    ROLE_ELAPSED,
    ROLE_IDLE,
    ROLE_DATA_TYPE,
    ROLE_URL,
    ROLE_COUNT,
};

typedef struct {
    size_t line;
    const char *cells[ROLE_COUNT]; /* "" if the table lacks the role */
    bool is_leaf;                  /* in a format that nests: it holds no other row */
} table_row;

typedef struct table table;

/* Stands between the rows and the normaliser, for a format whose rows are not each one request. */
typedef struct {
    bool (*take)(table *self, const table_row *row, GError **error);
    bool (*finish)(table *self, GString *notes, GError **error); /* may be NULL */
    void *(*new_state)(void);                                    /* may be NULL */
    GDestroyNotify free_state;
} row_sieve;

/* Names are listed with spaces between, the likeliest first. "arrival" stands for "Arrival (ms)",
 * "arrival_ms" and "arrivalMs" alike, and "=timeStamp" for that spelling alone. */
typedef struct {
    const char *signature[5]; /* a table in this layout has a name from each of these lists */
    const char *names[ROLE_COUNT];
    const char *other_durations; /* tried when a table has no other column of costs */
    const char *rare_names;      /* in JSON: exact names that the first lines may all lack */

    /* For a first row that is a request in this layout, its columns' names with commas between. */
    const char *(*names_without_header)(char *const *cells, size_t width);

    int64_t arrival_unit_ns, duration_unit_ns; /* 0: the names have units */
    int64_t chosen_unit_ns;                    /* of a column that the user names without one */
    bool unit_may_differ;                      /* log-unit overrules duration_unit_ns */
    const char *unit_advice;                   /* for a duration that needs log-unit */
    int64_t epoch_unit_ns;                     /* as in log_entry */
    bool stamps_end;
    bool zero_is_no_answer; /* as a status */
    log_vantage vantage;
    const row_sieve *sieve; /* NULL: each row is a request */
    const char *caveat;     /* for the notes */
} table_layout;

/* In layouts.c. */
extern const table_layout plain_layout, json_layout, vegeta_layout, hey_layout, locust_layout,
    caddy_layout, envoy_json_layout, tomcat_json_layout, nginx_json_layout;

#endif
