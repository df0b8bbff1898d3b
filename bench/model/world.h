/* Everything that the model knows at one moment. The event loop (model.c) drives the load (load.c),
 * which submits to the pool (pool.c), whose threads step through their tasks (task.c). */
#ifndef BENCH_MODEL_WORLD_H
#define BENCH_MODEL_WORLD_H

#include "bench/model/backlog.h"
#include "bench/model/cpus.h"
#include "bench/model/model.h"

/* What a thread does when its timer fires or its work is done. */
typedef enum {
    STEP_SUBMIT, /* a client has thought */
    STEP_POLL,   /* a worker has woken, and looks in the queue */
    STEP_RETURN, /* a worker has answered its client, and looks in the queue */
    STEP_BEGIN,
    STEP_LOCK,
    STEP_HOLD_LOCK,
    STEP_UNLOCK,
    STEP_HOLD_SLOT,
    STEP_FREE_SLOT,
    STEP_FINISH,
} thread_step;

typedef struct model_thread {
    GList link; /* among the idle, the spare, or a gate's waiters */
    thread_step step;
    bool is_worker; /* otherwise a client, or a producer running a refused task */
    arrival task;
    task_costs costs;
    double since_ns; /* when it began its task, or went idle */
    double cpu_ns;   /* what its task costs */
    double owed_ns;  /* CPU time spent on getting it to its task */
} model_thread;

/* A lock or a downstream resource. */
typedef struct {
    unsigned free_slots;
    GQueue waiters;
} model_gate;

typedef struct {
    const workload_spec *spec;
    model_pool pool;
    model_costs costs;
    model_result *result;
    int64_t start_ns, end_ns; /* of the tasks that are measured */

    model_cpus cpus;
    agenda timers;
    model_gate lock, downstream;
    GPtrArray *threads; /* owns them */
    GQueue spare;
    double cpu_ns;

    model_backlog backlog;
    unsigned workers;
    unsigned waking;
    GQueue idle; /* the longest idle first */

    arrival_stream arrivals;
    arrival next;
    double next_submit_ns; /* INFINITY while no producer can submit */
    bool exhausted;
    unsigned free_producers;
    model_thread **clients;
    uint64_t retries;
    int64_t first_due_ns;
    double last_done_ns;
    uint64_t in_window; /* completions between start_ns and end_ns */
} model_world;

static inline double world_now(const model_world *world) {
    return world->cpus.now_ns;
}

static inline bool world_measures(const model_world *world, arrival task) {
    return task.due_ns >= world->start_ns;
}

static inline void world_resume_in(model_world *world, model_thread *thread, thread_step step,
                                   double delay_ns) {
    thread->step = step;
    agenda_add(&world->timers, world_now(world) + delay_ns, thread);
}

static inline model_thread *world_new_thread(model_world *world, bool is_worker) {
    GList *spare = g_queue_pop_head_link(&world->spare);
    model_thread *thread = spare ? spare->data : g_new(model_thread, 1);
    if (!spare)
        g_ptr_array_add(world->threads, thread);
    *thread = (model_thread){.link.data = thread, .is_worker = is_worker};
    return thread;
}

static inline void world_end_thread(model_world *world, model_thread *thread) {
    g_queue_push_head_link(&world->spare, &thread->link);
}

#endif
