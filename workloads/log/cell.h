/* Numbers and dates as logs and spreadsheets spell them. */
#ifndef WORKLOADS_LOG_CELL_H
#define WORKLOADS_LOG_CELL_H

#include <stdbool.h>
#include <stdint.h>

/* 1,234 and 01/02/2024 can each be read in two ways, and other cells of the file show which. */
typedef enum {
    DECIMAL_POINT = 1,
    DECIMAL_COMMA = 2,
    DECIMAL_EITHER = 3,
    MONTH_FIRST = 4,
    DAY_FIRST = 8,
    DATE_EITHER = 12,
} convention;

typedef struct {
    unsigned shown;   /* the conventions that this cell proves */
    unsigned assumed; /* those it was read by, for want of proof here or in `known` */
} cell_evidence;

typedef struct {
    long double value; /* wide enough for a count of nanoseconds since 1970 */
    int64_t unit_ns;   /* written after the number, or 0 */
    bool rounded;      /* an exponent stands for missing digits, as in 1.55E+12 */
    cell_evidence evidence;
} cell_number;

typedef struct {
    int64_t ns; /* since 1970, in UTC if `zoned` */
    int day;    /* as written, since 1970 */
    bool zoned;
    cell_evidence evidence;
} cell_date;

/* Nanoseconds in a unit such as "ms" or "seconds"; 0 for any other word. */
int64_t cell_unit_ns(const char *word);

/* `known` holds the conventions that the file has shown. */
bool cell_read_number(const char *text, unsigned known, cell_number *number);
bool cell_read_date(const char *text, unsigned known, cell_date *date);

#endif
