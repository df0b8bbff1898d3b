/* Memory for what grows with a log. GLib ends the process when its own allocations fail. */
#ifndef WORKLOADS_LOG_MEMORY_H
#define WORKLOADS_LOG_MEMORY_H

#include "workloads/error.h"

/* Release it with g_free. Fails unless room is also left for the work that follows. */
void *log_allocate(size_t bytes, GError **error);

/* The same for a block that grows, which stays the caller's to release even if this fails. */
bool log_reallocate(void **block, size_t bytes, GError **error);

/* Sets `error` and returns false. */
bool log_out_of_memory(GError **error);

#endif
