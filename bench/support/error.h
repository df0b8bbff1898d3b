/* What a problem leads to: an exit status, or a warning. */
#ifndef BENCH_SUPPORT_ERROR_H
#define BENCH_SUPPORT_ERROR_H

#include "workloads/error.h"

/* For an error of any domain. What is not known to be the user's mistake is a failure. */
exit_status status_of(const GError *error);

/* One line on stderr, for something that does not stop the command. */
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* From now on, an allocation that GLib cannot make ends the process with a message and
 * STATUS_FAILED, and not with an abort. */
void fail_when_out_of_memory(void);

#endif
