/* Your own task for `poolbench --plugin FILE`. Define poolbench_task, and build a shared object:
 *
 *     cc -O2 -shared -fPIC task.c -o task.so
 */
#ifndef POOLBENCH_PLUGIN_H
#define POOLBENCH_PLUGIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define POOLBENCH_EXPORT __attribute__((visibility("default")))

/* One task. Runs on many threads at once. `number` is different for each task, and the same for
 * each pool being compared. Non-zero means that the task failed. */
POOLBENCH_EXPORT int poolbench_task(void *state, uint64_t number);

/* Optional. Runs once in each trial, before the clock starts, and may set *state. `argument` is
 * the user's, or "". Returns NULL, or a message that ends the trial and is not freed. */
POOLBENCH_EXPORT const char *poolbench_setup(const char *argument, void **state);

/* Optional. Runs after the last task, unless the set-up failed. */
POOLBENCH_EXPORT void poolbench_teardown(void *state);

#ifdef __cplusplus
}
#endif

#endif
