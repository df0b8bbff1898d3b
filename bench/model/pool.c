#include "bench/model/pool.h"

#include "executor/admission.h"

static model_thread *add_worker(pool_state *self) {
    self->workers++;
    self->threads_started++;
    self->largest = MAX(self->largest, self->workers);
    return scheduler_new_thread(self->scheduler, self);
}

static void go_idle(pool_state *self, model_thread *worker) {
    worker->since_ns = scheduler_now(self->scheduler);
    g_queue_push_tail_link(&self->idle, &worker->link);
}

static void end_worker(pool_state *self, model_thread *worker) {
    scheduler_end_thread(self->scheduler, worker);
    self->workers--;
}

static void await_resize(pool_state *self) {
    if (self->config.resize_count > 0)
        event_queue_add(&self->scheduler->timers, &self->resize, EVENT_RESIZE,
                        self->config.resizes->at_ns);
}

static bool is_under_limit(const pool_state *self) {
    return self->workers - self->idle.length < self->limit;
}

void pool_begin(pool_state *self) {
    self->limit = UINT_MAX;
    if (self->config.sizes_itself)
        self->limit = sizer_begin(&self->sizer, self, self->scheduler, self->config.core);
    while (self->config.prestart && self->workers < self->config.core)
        go_idle(self, add_worker(self));
    await_resize(self);
}

void pool_retire_idle(pool_state *self) {
    while (self->idle.head && (self->workers > self->config.core || self->config.core_timeout)) {
        model_thread *oldest = self->idle.head->data;
        if (oldest->since_ns + (double)self->config.keep_alive_ns > scheduler_now(self->scheduler))
            return;
        end_worker(self, g_queue_pop_head_link(&self->idle)->data);
    }
}

static model_thread *start(pool_state *self, event_kind kind) {
    model_thread *worker = add_worker(self);
    self->waking += kind == EVENT_POLL;
    worker->owed_ns = self->scheduler->costs.start_cpu_ns;
    scheduler_resume_in(self->scheduler, worker, kind, self->scheduler->costs.start_ns);
    return worker;
}

static model_thread *wake(pool_state *self, event_kind kind) {
    bool latest = self->config.queue == QUEUE_SYNCHRONOUS || self->config.wait != WAIT_PARK ||
                  self->workers > self->limit;
    GList *link = latest ? g_queue_pop_tail_link(&self->idle) : g_queue_pop_head_link(&self->idle);
    model_thread *worker = link->data;
    self->waking += kind == EVENT_POLL;
    worker->owed_ns = self->scheduler->costs.switch_cpu_ns;
    scheduler_resume_in(self->scheduler, worker, kind, self->scheduler->costs.wake_ns);
    return worker;
}

static bool below_core(void *pool) {
    pool_state *self = pool;
    return self->workers < self->config.core;
}

static bool grows_before_queueing(void *pool) {
    pool_state *self = pool;
    return self->config.threads_first && self->backlog.length >= self->idle.length + self->waking;
}

static int start_worker(void *pool, const void *task, bool within_core) {
    pool_state *self = pool;
    if (self->workers >= (within_core ? self->config.core : MIN(self->config.max, self->limit)))
        return TPE_EREJECTED;
    thread_assign(start(self, EVENT_BEGIN), task);
    return 0;
}

static int enqueue(void *pool, const void *task) {
    pool_state *self = pool;
    if (self->config.capacity == 0 && self->idle.length > 0 && is_under_limit(self)) {
        thread_assign(wake(self, EVENT_BEGIN), task);
        return 0;
    }
    /* The submitter to a pool that sizes itself waits for the room that waking workers make. */
    if (self->backlog.length >= self->config.capacity &&
        (!self->config.sizes_itself ||
         self->backlog.length - self->config.capacity >= self->waking))
        return TPE_EREJECTED;
    backlog_add(&self->backlog, task);
    if (self->backlog.length > self->largest_queue &&
        scheduler_now_ns(self->scheduler) >= self->books->window.start_ns)
        self->largest_queue = self->backlog.length;
    if (self->workers == 0)
        start(self, EVENT_POLL);
    else if (self->idle.length > 0 && self->backlog.length > self->waking && is_under_limit(self))
        wake(self, EVENT_POLL);
    return 0;
}

bool pool_admit(pool_state *self, const model_task *task) {
    static const tpe_admission_steps steps = {below_core, grows_before_queueing, start_worker,
                                              enqueue};
    pool_retire_idle(self);
    bool admitted = tpe_admission(&steps, self, task) == 0;
    if (G_UNLIKELY(self->config.sizes_itself)) {
        self->sizer.refused += !admitted;
        model_thread *parent = task_is_called(task) ? task->waiter : NULL;
        if (parent && parent->pool == self)
            parent->last_parent = parent->completed + 1;
        sizer_rouse(&self->sizer);
    }
    return admitted;
}

bool pool_next_task(pool_state *self, model_thread *worker) {
    if (worker->event.kind == EVENT_POLL)
        self->waking--;
    else
        worker->completed++;
    if (self->workers > self->config.max) {
        end_worker(self, worker);
        return false;
    }
    if (self->backlog.length == 0 || self->workers - self->idle.length > self->limit) {
        go_idle(self, worker);
        return false;
    }
    worker->task = backlog_take(&self->backlog);
    worker->has_task = true;
    worker->event.kind = EVENT_BEGIN;
    return true;
}

/* A worker with a task finishes it first. One that was on its way to the queue never gets there. */
static void shed_surplus(pool_state *self) {
    while (self->workers > self->config.max && self->idle.head)
        end_worker(self, g_queue_pop_head_link(&self->idle)->data);
    const GPtrArray *threads = self->scheduler->threads;
    for (unsigned i = 0; i < threads->len && self->workers > self->config.max; i++) {
        model_thread *worker = threads->pdata[i];
        if (worker->pool != self || worker->event.kind != EVENT_POLL)
            continue;
        event_queue_cancel(&self->scheduler->timers, &worker->event);
        self->waking--;
        end_worker(self, worker);
    }
}

static void find_workers_for_backlog(pool_state *self, unsigned most) {
    while (self->backlog.length > self->waking && is_under_limit(self) &&
           (self->idle.length > 0 || self->workers < most))
        (self->idle.length > 0 ? wake : start)(self, EVENT_POLL);
}

void pool_move_limit(pool_state *self) {
    pool_retire_idle(self);
    self->limit = sizer_sample(&self->sizer, &self->config, self->backlog.length, self->waking);
    find_workers_for_backlog(self, self->config.max);
}

void pool_resize(pool_state *self) {
    model_pool *config = &self->config;
    resize_step wanted = *config->resizes++;
    config->resize_count--;
    await_resize(self);
    pool_retire_idle(self);
    /* A smaller core wakes the idle workers, whose keep-alive then starts again. */
    for (GList *each = self->idle.head; each && wanted.core < config->core; each = each->next)
        ((model_thread *)each->data)->since_ns = scheduler_now(self->scheduler);
    config->core = wanted.core;
    config->max = wanted.max;
    shed_surplus(self);
    find_workers_for_backlog(self, config->threads_first ? config->max : config->core);
}
