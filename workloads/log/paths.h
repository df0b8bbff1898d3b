/* The files that the name of a log stands for. */
#ifndef WORKLOADS_LOG_PATHS_H
#define WORKLOADS_LOG_PATHS_H

#include "workloads/error.h"

#define LOG_STANDARD_INPUT "-"
/* Between the files of one log. A comma would make a sweep's list of logs. */
#define LOG_PATH_JOINER " + "

/* `name` is a file, a pipe, "-" or a glob, or several of them joined. Free with g_strfreev. */
char **log_paths(const char *name, GError **error);

/* Whether two names differ only as rotation makes them: in their numbers, dates and ".gz". */
bool log_paths_are_rotations(const char *one, const char *other);

#endif
