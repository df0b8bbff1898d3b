/* The modelled pool: admission, by the engine's own rule, and the workers' lives. */
#ifndef BENCH_MODEL_POOL_H
#define BENCH_MODEL_POOL_H

#include "bench/model/world.h"

void pool_prestart(model_world *world);

/* False if the task is for the rejection policy. */
bool pool_admit(model_world *world, arrival task);

/* Gives a free worker the next task and STEP_BEGIN, or else lets it go idle and returns false. */
bool pool_next_task(model_world *world, model_thread *worker);

/* Ends the workers whose keep-alive has run out. Their going matters only to whoever next counts
 * the workers, so it needs no event of its own. */
void pool_retire_idle(model_world *world);

#endif
