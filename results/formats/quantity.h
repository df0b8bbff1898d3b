/* Numbers with units, for people. Units "ns", "bytes", "/s" and "share" (of 1, shown in percent)
 * are scaled to suit the value; any other is a plain count. Nothing depends on the locale. */
#ifndef RESULTS_FORMATS_QUANTITY_H
#define RESULTS_FORMATS_QUANTITY_H

#include "results/statistics.h"

/* Returned by value, so that `quantity(x, "ns").text` can be an argument to printf. */
typedef struct {
    char text[96];
} short_text;

short_text short_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* What ends a noun for this many. */
static inline const char *plural(double count) {
    return count == 1 ? "" : "s";
}

/* To three digits: "1.25 ms", "31.0 M/s", "1024". NAN is "-", and an infinite time "never". */
short_text quantity(double value, const char *unit);

/* The same without trailing zeroes, for round values such as ticks: "1 ms". */
short_text quantity_round(double value, const char *unit);

/* "1.20 to 1.31 ms", or "" if there is no interval. */
short_text quantity_interval(median_estimate estimate, const char *unit);

/* "2.10x (1.95 to 2.31)" */
short_text quantity_ratio(ratio_estimate ratio);

/* For programs: whole numbers in full and others to six digits. NAN is "". */
short_text quantity_plain(double value);

#endif
