#include "bench/model/service.h"

static bool queues_every_arrival(const workload_spec *spec, const model_pool *pool) {
    bool only_arrivals = workload_is_open_loop(spec) && workload_pool_count(spec) == 1 &&
                         !workload_has_calls(spec) && spec->callers.retries == 0;
    bool timeless = spec->callers.timeout_ns == 0 && pool->expire_ns == 0;
    return only_arrivals && timeless && !pool->sizes_itself &&
           pool->capacity == WORKLOAD_UNBOUNDED &&
           (!pool->threads_first || pool->resize_count == 0);
}

void service_begin(service_state *self, const model_pool *pools, const arrival_stream *arrivals) {
    self->pool_count = workload_pool_count(self->spec);
    self->patience_over.at = NAN;
    for (unsigned i = 0; i < self->pool_count; i++) {
        self->pools[i] = (pool_state){
            .scheduler = self->scheduler,
            .books = self->books,
            .config = pools[i],
            .backlog = backlog_new(self->scheduler, self->spec, pools[i].queue == QUEUE_PRIORITY,
                                   queues_every_arrival(self->spec, &pools[i]) ? arrivals : NULL)};
        pool_begin(&self->pools[i]);
    }
}

void service_clear(service_state *self) {
    for (unsigned i = 0; i < self->pool_count; i++) {
        backlog_clear(&self->pools[i].backlog);
        g_free(self->pools[i].sizer.controller);
    }
}

/* ---- Waiting in a call ---- */

__attribute__((noinline)) static void find_deadlock(service_state *self, bool more_to_come) {
    pool_waits waits[WORKLOAD_MAX_POOLS];
    for (unsigned i = 0; i < self->pool_count; i++) {
        const pool_state *pool = &self->pools[i];
        waits[i].threads = pool->workers;
        waits[i].calls_ended = pool->calls_ended;
        memcpy(waits[i].waiting_for, pool->calling_on, sizeof pool->calling_on);
        waits[i].may_come_free = more_to_come && (pool->config.resize_count > 0 ||
                                                  pool_may_come_free(&pool->config, pool->workers));
        /* Idle or new threads are no help when every task that the pool has is waiting. */
        if (pool->backlog.length == 0 && pool->calling + pool->idle.length == pool->workers) {
            waits[i].threads = pool->calling;
            waits[i].may_come_free = false;
        }
    }
    deadlock_verdict verdict =
        deadlock_judge(&self->watch, waits, self->pool_count, scheduler_now_ns(self->scheduler));
    int64_t again_ns = self->watch.cycle.since_ns + DEADLOCK_PATIENCE_NS;
    if (verdict == DEADLOCK_FOUND) {
        self->books->result->outcome.deadlock = self->watch.cycle;
        self->scheduler->stopped = true;
    } else if (verdict == DEADLOCK_SUSPECTED && isnan(self->patience_over.at) &&
               again_ns <
                   self->books->window.end_ns) { /* an event after that would prolong the run */
        event_queue_add(&self->scheduler->timers, &self->patience_over, EVENT_STUCK,
                        nextafter((double)again_ns, INFINITY));
    }
}

void service_look_for_deadlock(service_state *self) {
    find_deadlock(self, true);
}

static const task_step *call_step_of(const model_thread *thread) {
    return &thread->work->steps[thread->steps_begun - 1];
}

/* The pool that is a thread short while this one waits; NULL for a producer or a client. */
static pool_state *home_of(const model_thread *thread) {
    return thread->pool ? thread->pool : thread->submitters_pool;
}

static void set_awaited(service_state *self, model_thread *thread, bool awaited) {
    pool_state *home = home_of(thread);
    thread->call.awaited = awaited;
    if (!home)
        return;
    int change = awaited ? 1 : -1;
    home->calling += change;
    home->calls_ended += !awaited;
    home->calling_on[workload_pool_of(self->spec, call_step_of(thread)->callee)] += change;
    /* A deadlock needs a pool with a task that it has no thread for. */
    const pool_state *callee =
        &self->pools[workload_pool_of(self->spec, call_step_of(thread)->callee)];
    if (home->calling == home->workers || (awaited && callee->calling == callee->workers))
        find_deadlock(self, true);
}

static void tell_waiter(service_state *self, const model_task *task, bool answered) {
    if (G_LIKELY(!task_is_called(task))) {
        if (self->books->timed)
            callers_hear(self->callers, task, answered);
        return;
    }
    model_thread *thread = task->waiter;
    thread->failed |= !answered;
    if (--thread->call.unfinished > 0 || !thread->call.awaited)
        return;
    set_awaited(self, thread, false);
    scheduler_resume_in(self->scheduler, thread, EVENT_STEP_DONE, self->scheduler->costs.wake_ns);
}

/* ---- Submitting ---- */

static void lose(service_state *self, const model_task *task, request_fate fate) {
    books_lose(self->books, task, fate);
    tell_waiter(self, task, false);
}

__attribute__((noinline)) static model_thread *reject(service_state *self, pool_state *pool,
                                                      const model_task *task) {
    reject_policy policy = pool->config.reject;
    if (policy == REJECT_CALLER_RUNS) {
        model_thread *submitter = scheduler_new_thread(self->scheduler, NULL);
        submitter->submitters_pool = task_is_called(task) ? home_of(task->waiter) : NULL;
        thread_assign(submitter, task);
        scheduler_resume_in(self->scheduler, submitter, EVENT_BEGIN, 0);
        return submitter;
    }
    if (policy == REJECT_DISCARD_OLDEST && pool->backlog.length > 0) {
        model_task oldest = backlog_take(&pool->backlog);
        lose(self, &oldest, REQUEST_DROPPED);
        pool_admit(pool, task);
    } else {
        lose(self, task, policy == REJECT_ABORT ? REQUEST_REJECTED : REQUEST_DROPPED);
    }
    return NULL;
}

model_thread *service_submit(service_state *self, model_task *task) {
    pool_state *pool = &self->pools[task->pool_index];
    books_offer(self->books, task);
    if (G_UNLIKELY(pool->config.expire_ns > 0))
        task->late_ns = (float)(scheduler_now_ns(self->scheduler) - task->due_ns);
    if (pool_admit(pool, task))
        return NULL;
    model_task refused = *task; /* a copy, so that an admitted task can stay in registers */
    return reject(self, pool, &refused);
}

__attribute__((noinline)) bool service_call(service_state *self, model_thread *thread) {
    const task_step *step = call_step_of(thread);
    model_call *call = &thread->call;
    while (call->submitted < step->count) {
        model_task task = {
            .id = task_id_of_call(thread->task.id, thread->steps_begun - 1, call->submitted++),
            .due_ns = scheduler_now_ns(self->scheduler),
            .waiter = thread,
            .class_index = step->callee,
            .pool_index = workload_pool_of(self->spec, step->callee),
            .measured = thread->task.measured};
        call->unfinished++;
        if (service_submit(self, &task))
            return false;
    }
    if (call->unfinished == 0)
        return true;
    set_awaited(self, thread, true);
    return false;
}

/* ---- Ending ---- */

bool service_expire(service_state *self, model_thread *worker) {
    const model_task *task = &worker->task;
    int64_t limit_ns = worker->pool ? worker->pool->config.expire_ns : 0;
    if (G_LIKELY(limit_ns == 0) ||
        scheduler_now_ns(self->scheduler) - task->due_ns - (int64_t)task->late_ns < limit_ns)
        return false;
    worker->has_task = false;
    lose(self, task, REQUEST_DROPPED);
    return true;
}

void service_finish(service_state *self, model_thread *thread) {
    thread->has_task = false;
    books_complete(self->books, thread);
    tell_waiter(self, &thread->task, !thread->failed);
    if (!thread->pool && task_is_called(&thread->task))
        scheduler_resume_in(self->scheduler, thread->task.waiter, EVENT_CALL_ON, 0);
}

void service_end(service_state *self) {
    if (self->books->result->outcome.deadlock.length == 0)
        find_deadlock(self, false);
    const GPtrArray *threads = self->scheduler->threads;
    for (unsigned i = 0; i < threads->len; i++) {
        const model_thread *thread = threads->pdata[i];
        bool begun = thread->event.kind != EVENT_BEGIN || isnan(thread->event.at);
        if (thread->has_task)
            books_cut_short(self->books, &thread->task, begun ? thread : NULL);
    }
    for (unsigned i = 0; i < self->pool_count; i++)
        while (self->pools[i].backlog.length > 0) {
            model_task task = backlog_take(&self->pools[i].backlog);
            books_cut_short(self->books, &task, NULL);
        }
}
