/* The text of a script that the user has named. */
#ifndef BENCH_SUPPORT_SCRIPT_FILE_H
#define BENCH_SUPPORT_SCRIPT_FILE_H

#include "bench/support/error.h"

/* "-" is the standard input. Reads no more than `limit` bytes, a whole number of MiB, since the
 * file may be a pipe or a device with no end. The caller frees the text. NULL on bad input. */
char *script_file_read(const char *path, size_t limit, size_t *length, GError **error);

#endif
