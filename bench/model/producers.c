#include "bench/model/producers.h"

static void schedule_producer(load_state *self) {
    if (self->exhausted || self->free_producers == 0)
        self->next_submit_ns = INFINITY;
    else if (self->spec->load == LOAD_FLOOD)
        self->next_submit_ns =
            scheduler_now(self->scheduler) + MAX(self->scheduler->costs.dispatch_ns, 1);
    else
        self->next_submit_ns = (double)self->next.due_ns + self->scheduler->costs.oversleep_ns;
}

static void fetch_arrival(load_state *self) {
    if (self->spec->load == LOAD_FLOOD)
        self->next.number++;
    else
        self->exhausted = !arrival_stream_next(&self->arrivals, &self->next);
    schedule_producer(self);
}

void load_begin(load_state *self) {
    self->next_submit_ns = INFINITY;
    self->exhausted = self->spec->load == LOAD_CLIENTS;
    if (self->exhausted)
        return;
    self->free_producers = workload_submitters(self->spec);
    self->arrivals = arrival_stream_of(self->spec);
    fetch_arrival(self);
}

static bool is_over(const load_state *self) {
    return scheduler_now_ns(self->scheduler) >= self->service->books->window.end_ns;
}

/* A flood that is refused, or has enough tasks waiting, pauses until a task finishes. */
static void flood(load_state *self) {
    pool_state *pool = &self->service->pools[0];
    model_task task = {.id = self->next.number, .due_ns = scheduler_now_ns(self->scheduler)};
    self->exhausted = is_over(self);
    self->next_submit_ns = INFINITY;
    bool enough = pool->config.capacity >= WORKLOAD_MAX_BACKLOG &&
                  pool->backlog.length > 2 * (size_t)pool->workers;
    if (self->exhausted || enough)
        return;
    if (pool->config.reject == REJECT_CALLER_RUNS)
        self->free_producers -= service_submit(self->service, &task) != NULL;
    else if (!pool_admit(pool, &task))
        return;
    fetch_arrival(self);
}

void load_produce(load_state *self) {
    if (self->spec->load == LOAD_FLOOD) {
        flood(self);
        return;
    }
    model_task task = callers_arrive(self->service->callers, self->next);
    self->free_producers -= service_submit(self->service, &task) != NULL;
    fetch_arrival(self);
}

void load_task_ended(load_state *self, const model_thread *thread) {
    if (G_LIKELY(self->spec->load != LOAD_FLOOD && thread->pool) ||
        self->spec->load == LOAD_CLIENTS)
        return;
    model_backlog *backlog = &self->service->pools[0].backlog;
    while (self->spec->load == LOAD_FLOOD && is_over(self) && backlog->length > 0)
        backlog_take(backlog);
    /* Producers make only first attempts. */
    self->free_producers += !thread->pool && thread->task.id == task_id_number(thread->task.id);
    if (self->next_submit_ns == INFINITY)
        schedule_producer(self);
}
