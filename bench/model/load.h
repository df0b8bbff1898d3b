/* The modelled producers and clients, the rejection policies as they see them, and the books. */
#ifndef BENCH_MODEL_LOAD_H
#define BENCH_MODEL_LOAD_H

#include "bench/model/world.h"

void load_begin(model_world *world);

/* A producer submits; called at next_submit_ns. */
void load_produce(model_world *world);

/* A client submits; called at its STEP_SUBMIT. */
void load_submit_for_client(model_world *world, model_thread *client);

/* Books the thread's finished task, and lets whoever waited for it go on. */
void load_task_done(model_world *world, model_thread *thread);

#endif
