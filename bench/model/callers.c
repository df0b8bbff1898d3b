#include "bench/model/callers.h"

/* The allocator's header, and its places in the list of all and among the timers. */
enum { BYTES_BESIDE_CALLER = 40 };

static model_caller *new_caller(caller_state *self) {
    GList *spare = g_queue_pop_head_link(&self->spare);
    if (spare)
        return spare->data;
    model_caller *caller = g_new0(model_caller, 1);
    caller->link.data = caller;
    g_ptr_array_add(self->all, caller);
    scheduler_use_memory(self->scheduler, sizeof *caller + BYTES_BESIDE_CALLER);
    return caller;
}

static void await_turn(caller_state *self, model_caller *caller, attempt next) {
    model_scheduler *scheduler = self->scheduler;
    int64_t sleep_ns = next.due_ns - scheduler_now_ns(scheduler);
    double delay_ns =
        sleep_ns > 0 ? (double)sleep_ns + scheduler->costs.oversleep_ns : scheduler->costs.wake_ns;
    caller->current = next;
    /* Time must pass even for tasks that cost nothing. */
    event_queue_add(&scheduler->timers, &caller->submit, EVENT_SUBMIT,
                    scheduler_now(scheduler) + MAX(delay_ns, 1));
}

static void think(caller_state *self, model_caller *client, arrival next) {
    if (next.due_ns >= self->books->window.end_ns)
        return;
    self->open_requests++;
    await_turn(self, client, attempt_first(next));
}

void callers_begin(caller_state *self, model_scheduler *scheduler, model_books *books,
                   uint64_t most_refusals) {
    const workload_spec *spec = books->spec;
    *self = (caller_state){.scheduler = scheduler,
                           .books = books,
                           .spec = spec,
                           .timer.at = NAN,
                           .all = g_ptr_array_new_with_free_func(g_free),
                           .most_refusals = most_refusals};
    for (unsigned i = 0; spec->load == LOAD_CLIENTS && i < spec->clients; i++)
        think(self, new_caller(self), request_first(spec, i, 0));
}

void callers_clear(caller_state *self) {
    g_ptr_array_unref(self->all);
}

/* ---- Deadlines ---- */

static int64_t deadline_ns(const caller_state *self, const GList *link) {
    return attempt_deadline_ns(self->spec, ((const model_caller *)link->data)->current);
}

/* One timer serves all. An answer leaves it set, so it may go off with nothing to do. */
static void set_timer(caller_state *self) {
    event_queue *timers = &self->scheduler->timers;
    double at = (double)(deadline_ns(self, self->deadlines.head) + 1);
    if (self->timer.at <= at)
        return;
    if (!isnan(self->timer.at))
        event_queue_cancel(timers, &self->timer);
    event_queue_add(timers, &self->timer, EVENT_TIMEOUT, at);
}

/* Only an attempt that is submitted late goes anywhere but last. */
__attribute__((noinline)) static void add_deadline(caller_state *self, model_caller *caller) {
    int64_t own_ns = deadline_ns(self, &caller->link);
    GList *before = self->deadlines.tail;
    if (before && own_ns < deadline_ns(self, self->deadlines.head))
        before = NULL;
    while (before && own_ns < deadline_ns(self, before))
        before = before->prev;
    if (before == self->deadlines.tail)
        g_queue_push_tail_link(&self->deadlines, &caller->link);
    else
        g_queue_insert_after_link(&self->deadlines, before, &caller->link);
    set_timer(self);
}

/* ---- Asking ---- */

static model_task task_of_attempt(const caller_state *self, attempt one, model_caller *caller) {
    const workload_spec *spec = self->spec;
    model_task task = {
        .id = attempt_id(one),
        .due_ns = one.due_ns,
        .waiter = caller,
        .measured = request_is_measured(&self->books->window, one.request),
    };
    if (G_UNLIKELY(self->books->by_class)) {
        task.class_index = generate_class(spec, task.id);
        task.pool_index = workload_pool_of(spec, task.class_index);
    }
    return task;
}

model_task callers_attempt(caller_state *self, model_caller *caller) {
    model_task task = task_of_attempt(self, caller->current, caller);
    if (caller->current.retry > 0)
        task.measured = caller->task.measured; /* though refusals may have moved the window */
    caller->task = task;
    caller->waiting = true;
    if (self->spec->callers.timeout_ns)
        add_deadline(self, caller);
    return task;
}

model_task callers_arrive(caller_state *self, arrival first) {
    self->open_requests++;
    if (G_LIKELY(self->spec->callers.timeout_ns == 0 && self->spec->callers.retries == 0))
        return task_of_attempt(self, attempt_first(first), NULL);
    model_caller *caller = new_caller(self);
    caller->current = attempt_first(first);
    return callers_attempt(self, caller);
}

/* ---- Hearing ---- */

static void count_refusal(caller_state *self, int64_t now_ns) {
    request_window *window = &self->books->window;
    if (self->spec->load != LOAD_CLIENTS || ++self->refusals != self->most_refusals)
        return;
    self->refusals = 0;
    if (now_ns < window->start_ns)
        window->start_ns = now_ns;
    else
        window->end_ns = MIN(window->end_ns, now_ns);
}

static void end_attempt(caller_state *self, model_caller *caller, bool answered, int64_t at_ns) {
    const workload_spec *spec = self->spec;
    attempt ended = caller->current, next;
    caller->waiting = false;
    if (spec->callers.timeout_ns)
        g_queue_unlink(&self->deadlines, &caller->link);
    if (!answered && attempt_retry(spec, ended, at_ns, &next)) {
        await_turn(self, caller, next);
        return;
    }
    self->open_requests--;
    books_conclude(self->books, &caller->task, ended.request.due_ns, answered);
    request_fate fate = answered ? REQUEST_COMPLETED : REQUEST_REJECTED;
    if (spec->load == LOAD_CLIENTS)
        think(self, caller, request_next(spec, ended.request, fate, at_ns));
    else
        g_queue_push_head_link(&self->spare, &caller->link);
}

void callers_hear(caller_state *self, const model_task *task, bool answered) {
    model_caller *caller = task->waiter;
    if (G_LIKELY(!caller)) {
        self->open_requests--;
        books_conclude(self->books, task, task->due_ns, answered);
        return;
    }
    int64_t now_ns = scheduler_now_ns(self->scheduler);
    /* Its timer may be yet to go off, if the quota has stopped the process. */
    if (!caller->waiting || caller->task.id != task->id ||
        now_ns > attempt_deadline_ns(self->spec, caller->current))
        return;
    if (!answered)
        count_refusal(self, now_ns);
    end_attempt(self, caller, answered, now_ns);
}

void callers_time_out(caller_state *self) {
    double now_ns = scheduler_now(self->scheduler);
    while (self->deadlines.head &&
           (double)(deadline_ns(self, self->deadlines.head) + 1) <= now_ns) {
        model_caller *caller = self->deadlines.head->data;
        books_time_out(self->books, &caller->task);
        end_attempt(self, caller, false, deadline_ns(self, &caller->link));
    }
    if (self->deadlines.head)
        set_timer(self);
}
