/* The modelled machine: its clock, and threads that wait for a time or for the CPUs. */
#ifndef BENCH_MODEL_SCHEDULER_H
#define BENCH_MODEL_SCHEDULER_H

#include "bench/model/cpus.h"
#include "bench/model/model.h"
#include "executor/sample.h"

/* An attempt at a request, or a called task. */
typedef struct {
    uint64_t id;
    int64_t due_ns;
    /* The thread that called it; or its model_caller, who may have given up since; or NULL. */
    void *waiter;
    float late_ns; /* from due to submitted; set only where tasks expire */
    uint8_t class_index, pool_index;
    bool measured;
} model_task;

static inline bool task_is_called(const model_task *task) {
    return task->id & TASK_ID_CALLED;
}

typedef struct {
    unsigned submitted, unfinished;
    bool awaited; /* all are submitted, and the thread sleeps */
} model_call;

typedef struct model_thread {
    model_event event;       /* what it waits for; first, so that an event leads to its thread */
    GList link;              /* among the idle or the spare */
    struct pool_state *pool; /* NULL: it stands for a submitter that runs a refused task */
    struct pool_state *submitters_pool; /* of that submitter, if it is a worker */
    model_task task;
    bool has_task, failed, awaits_held;
    unsigned steps_begun, step_count;
    const task_spec *work;
    struct model_resource *held;
    struct model_thread *next_waiter; /* for `held` */
    model_call call;
    double since_ns;       /* when it began its task, or went idle */
    double held_since_ns;  /* when it asked for `held`, or got it */
    double owed_ns;        /* CPU time spent on getting it to its task */
    double cpu_ns;         /* what its task costs */
    int64_t last_sleep_ns; /* profiled time that has no block step to join */
    task_costs costs;
    uint64_t completed;
    uint64_t last_parent; /* which of its tasks, from 1, last called on its own pool */
    tpe_sighting sighting;
} model_thread;

typedef struct {
    model_cpus cpus;
    model_costs costs;
    event_queue timers;
    GPtrArray *threads; /* owns them */
    GQueue spare;
    double free_bytes;
    bool stopped;
} model_scheduler;

static inline void scheduler_use_memory(model_scheduler *self, size_t bytes) {
    self->free_bytes -= (double)bytes;
    self->stopped |= self->free_bytes < 0;
}

static inline void thread_assign(model_thread *thread, const model_task *task) {
    thread->task = *task;
    thread->has_task = true;
}

static inline int64_t scheduler_now_ns(const model_scheduler *self) {
    return (int64_t)self->cpus.now_ns;
}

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
    if (!spare) {
        g_ptr_array_add(self->threads, thread);
        scheduler_use_memory(self, sizeof *thread);
    }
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
