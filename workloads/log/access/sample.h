/* The first lines of a log, from which its shape is told. */
#ifndef WORKLOADS_LOG_ACCESS_SAMPLE_H
#define WORKLOADS_LOG_ACCESS_SAMPLE_H

#include "workloads/log/access/pattern.h"
#include "workloads/log/source.h"

/* Those that hold `mark`, if it is not NULL. */
GPtrArray *sample_lines(log_source *source, const char *mark);

/* The values of each line that fits the pattern, as a GStrv. */
GPtrArray *sample_rows(const GPtrArray *lines, const access_pattern *pattern);

size_t sample_fits(const GPtrArray *lines, const access_pattern *pattern);

/* In appended.c. The common or combined format, with the fields that these lines have after it.
 * NULL if they are in neither. Sets `doubt` if it cannot tell which field is the duration. */
access_pattern *pattern_of_sample(const GPtrArray *lines, GError **doubt);

#endif
