/* Plays a task's steps on its thread. */
#ifndef BENCH_MODEL_TASK_H
#define BENCH_MODEL_TASK_H

#include "bench/model/draws.h"
#include "bench/model/service.h"

typedef struct model_resource {
    unsigned free_units;
    bool is_lock;
    double handover_ns;
    model_thread *first_waiter, *last_waiter; /* a GQueue would cost two calls for each wait */
    usage_totals usage;
} model_resource;

/* What tasks share, whichever pool runs them. */
typedef struct {
    model_scheduler *scheduler;
    service_state *service;
    const workload_spec *spec;
    model_resource lock, resources[WORKLOAD_MAX_RESOURCES];
    workload_spec profiled; /* draws the costs that are known only from a profile */

    bool closed_loop;
    unsigned step_counts[WORKLOAD_MAX_CLASSES]; /* without a last step that does nothing */
    model_draws draws;
} task_player;

void task_player_init(task_player *self, service_state *service);

/* Takes the thread from its event, EVENT_BEGIN or later, to its next wait. True if there is none,
 * and the task is finished. */
bool task_advance(task_player *self, model_thread *thread);

#endif
