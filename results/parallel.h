/* Spreads a loop over the CPUs. No thread outlives the call, so none is there while trials run. */
#ifndef RESULTS_PARALLEL_H
#define RESULTS_PARALLEL_H

#include <stddef.h>

/* Calls `step` once for each index below `count`, in any order. Starts a thread only for each
 * `per_thread` steps, and does the work itself if the system refuses one. */
void parallel_for(size_t count, size_t per_thread, void (*step)(size_t index, void *context),
                  void *context);

#endif
