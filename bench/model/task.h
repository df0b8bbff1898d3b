/* A task's course on its thread: compute, hold the lock, hold a downstream slot, block. */
#ifndef BENCH_MODEL_TASK_H
#define BENCH_MODEL_TASK_H

#include "bench/model/world.h"

/* Takes the thread from its step, STEP_BEGIN or later, to its next wait. True if there is none,
 * and the task is finished. */
bool task_advance(model_world *world, model_thread *thread);

#endif
