/* One file or pipe as UTF-8 text, whatever it was packed and encoded in. */
#ifndef WORKLOADS_LOG_UNPACK_H
#define WORKLOADS_LOG_UNPACK_H

#include "workloads/error.h"

/* Gets at least one byte. False ends the reading. */
typedef bool text_sink(const char *text, size_t size, void *data, GError **error);

/* Reads `file` to its end. Undoes gzip, and UTF-16 with a byte order mark, and drops the mark. */
bool unpack(int file, text_sink *sink, void *data, GError **error);

/* Whether `unpack` would pass on a regular file's bytes as they are. */
bool is_unpacked(int file);

#endif
