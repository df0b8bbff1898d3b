/* The modelled machine: its clock, and threads that wait for a time or for the CPUs. */
#ifndef BENCH_MODEL_SCHEDULER_H
#define BENCH_MODEL_SCHEDULER_H

#include "bench/model/cpus.h"
#include "bench/model/model.h"

typedef struct {
    model_event event;       /* what it waits for; first, so that an event leads to its thread */
    GList link;              /* among the idle, the spare, or a resource's waiters */
    struct pool_state *pool; /* NULL: a client, or a submitter running a refused task */
    arrival task;
    unsigned steps_begun;
    struct model_resource *held;
    double since_ns; /* when it began its task, or went idle */
    double owed_ns;  /* CPU time spent on getting it to its task */
    double cpu_ns;   /* what its task costs */
    task_costs costs;
} model_thread;

typedef struct {
    model_cpus cpus;
    model_costs costs;
    event_queue timers;
    GPtrArray *threads; /* owns them */
    GQueue spare;
} model_scheduler;

static inline double scheduler_now(const model_scheduler *self) {
    return self->cpus.now_ns;
}

static inline void scheduler_resume_in(model_scheduler *self, model_thread *thread, event_kind kind,
                                       double delay_ns) {
    event_queue_add(&self->timers, &thread->event, kind, scheduler_now(self) + delay_ns);
}

static inline model_thread *scheduler_new_thread(model_scheduler *self, struct pool_state *pool) {
    GList *spare = g_queue_pop_head_link(&self->spare);
    model_thread *thread = spare ? spare->data : g_new0(model_thread, 1);
    if (!spare)
        g_ptr_array_add(self->threads, thread);
    thread->link.data = thread;
    thread->pool = pool;
    return thread;
}

static inline void scheduler_end_thread(model_scheduler *self, model_thread *thread) {
    thread->pool = NULL;
    thread->owed_ns = 0;
    g_queue_push_head_link(&self->spare, &thread->link);
}

#endif
