/* Numbers and dates as logs and spreadsheets spell them. */
#ifndef WORKLOADS_LOG_PARSE_H
#define WORKLOADS_LOG_PARSE_H

#include <stdbool.h>
#include <stdint.h>

#define MICROSECOND_NS INT64_C(1000)
#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)

/* 1,234 and 01/02/2024 can each be read in two ways, and other values in the file show which. */
typedef enum {
    DECIMAL_POINT = 1,
    DECIMAL_COMMA = 2,
    DECIMAL_EITHER = 3,
    MONTH_FIRST = 4,
    DAY_FIRST = 8,
    DATE_EITHER = 12,
} convention;

typedef struct {
    unsigned shown;   /* the conventions that this value proves */
    unsigned assumed; /* those it was read by, for want of proof here or in `known` */
} parse_evidence;

typedef struct {
    long double value; /* wide enough for a count of nanoseconds since 1970 */
    int64_t unit_ns;   /* written after the number, or 0 */
    bool rounded;      /* an exponent stands for missing digits, as in 1.55E+12 */
    parse_evidence evidence;
} parsed_number;

typedef struct {
    int64_t ns; /* since 1970, in UTC if `zoned` */
    int day;    /* as written, since 1970 */
    bool zoned;
    parse_evidence evidence;
} parsed_date;

/* Nanoseconds in a unit such as "ms" or "seconds"; 0 for any other word. */
int64_t parse_unit_ns(const char *word);

/* `known` holds the conventions that the file has shown. */
bool parse_number(const char *text, unsigned known, parsed_number *number);
bool parse_date(const char *text, unsigned known, parsed_date *date);

#endif
