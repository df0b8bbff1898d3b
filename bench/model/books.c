#include "bench/model/books.h"

#include <string.h>

void books_open(model_books *self, const workload_spec *spec, const model_scheduler *scheduler,
                model_result *result) {
    *self = (model_books){
        .spec = spec,
        .scheduler = scheduler,
        .result = result,
        .timed = workload_is_timed(spec),
        .by_class = workload_times_classes(spec),
        .window = {workload_start_ns(spec), workload_end_ns(spec)},
        .first_due_ns = workload_is_timed(spec) ? INT64_MAX : workload_start_ns(spec),
    };
    size_t classes = self->by_class ? workload_class_count(spec) : 0;
    memset(result, 0, offsetof(model_result, classes) + classes * sizeof *result->classes);
    timeline_init(&result->outcome.timeline, self->window.end_ns - self->window.start_ns);
}

static part_outcome *class_of(const model_books *self, const model_task *task) {
    return &self->result->outcome.classes[task->class_index];
}

static usage_totals *pool_usage_of(model_books *self, const model_task *task) {
    return &self->pools[task->pool_index];
}

static bool is_in_window(const model_books *self, int64_t at_ns) {
    return G_LIKELY(at_ns >= self->window.start_ns && at_ns < self->window.end_ns);
}

void books_offer(model_books *self, const model_task *task) {
    if (!task->measured || !self->timed)
        return;
    class_of(self, task)->tasks.offered++;
    if (G_LIKELY(!task_is_called(task))) {
        class_of(self, task)->callers.attempts++;
        self->result->outcome.offered++;
    }
    if (G_UNLIKELY(task->due_ns < self->first_due_ns))
        self->first_due_ns = task->due_ns;
}

/* A flood counts what ends after the warm-up, and leaves undone what is queued at the end. */
static bool counts_on_ending(model_books *self, const model_task *task) {
    if (self->timed)
        return task->measured;
    bool counts = scheduler_now_ns(self->scheduler) >= self->window.start_ns;
    class_of(self, task)->tasks.offered += counts;
    self->result->outcome.offered += counts;
    return counts;
}

void books_lose(model_books *self, const model_task *task, request_fate fate) {
    if (!counts_on_ending(self, task))
        return;
    workload_outcome *all = &self->result->outcome;
    task_counts *own = &class_of(self, task)->tasks;
    *(fate == REQUEST_REJECTED ? &own->rejected : &own->dropped) += 1;
    *(fate == REQUEST_REJECTED ? &all->rejected : &all->dropped) += !task_is_called(task);
    pool_usage_of(self, task)->wait_ns +=
        (double)(scheduler_now_ns(self->scheduler) - task->due_ns);
}

void books_add_use(const model_books *self, usage_totals *usage, double since_ns) {
    double from_ns = MAX(since_ns, (double)self->window.start_ns);
    double to_ns = MIN(scheduler_now(self->scheduler), (double)self->window.end_ns);
    usage->busy_ns += MAX(to_ns - from_ns, 0);
}

__attribute__((noinline)) static void record_class_times(model_books *self,
                                                         const model_thread *thread,
                                                         int64_t wait_ns, int64_t service_ns) {
    model_times *times = &self->result->classes[thread->task.class_index];
    histogram_record(&times->queue_wait, wait_ns);
    histogram_record(&times->service, service_ns);
    if (workload_only_calls(self->spec, thread->task.class_index) && !thread->failed)
        histogram_record(&times->latency, wait_ns + service_ns);
}

void books_complete(model_books *self, const model_thread *thread) {
    const model_task *task = &thread->task;
    int64_t now_ns = scheduler_now_ns(self->scheduler), begun_ns = (int64_t)thread->since_ns;
    workload_outcome *all = &self->result->outcome;
    task_counts *own = &class_of(self, task)->tasks;
    usage_totals *usage = pool_usage_of(self, task);
    bool arrived = G_LIKELY(!task_is_called(task));
    if (G_LIKELY(begun_ns >= self->window.start_ns && now_ns < self->window.end_ns && thread->pool))
        usage->busy_ns += (double)(now_ns - begun_ns);
    else if (thread->pool)
        books_add_use(self, usage, thread->since_ns);
    if (is_in_window(self, now_ns)) {
        own->in_window++;
        self->tally.in_window += arrived;
    }
    if (!counts_on_ending(self, task))
        return;
    self->tally.last_finished_ns = now_ns;
    self->cpu_ns += thread->cpu_ns;
    own->completed++;
    all->completed += arrived;
    if (G_UNLIKELY(!thread->pool || thread->failed)) {
        own->caller_ran += !thread->pool;
        all->caller_ran += !thread->pool && arrived;
        own->failed += thread->failed;
        all->failed += thread->failed && arrived;
    }
    if (!self->timed)
        return;
    int64_t wait_ns = MAX(begun_ns - task->due_ns, 0);
    usage->wait_ns += (double)wait_ns;
    if (arrived) {
        histogram_record(&self->result->queue_wait, wait_ns);
        histogram_record(&self->result->service, now_ns - begun_ns);
    }
    if (G_UNLIKELY(self->by_class))
        record_class_times(self, thread, wait_ns, now_ns - begun_ns);
}

void books_cut_short(model_books *self, const model_task *task, const model_thread *thread) {
    if (thread && thread->pool)
        books_add_use(self, pool_usage_of(self, task), thread->since_ns);
    if (!task->measured)
        return;
    double begun_ns = thread ? thread->since_ns : scheduler_now(self->scheduler);
    pool_usage_of(self, task)->wait_ns += begun_ns - (double)task->due_ns;
    class_of(self, task)->tasks.completed++;
    class_of(self, task)->tasks.cut_short++;
    self->result->outcome.completed += !task_is_called(task);
    self->attempts_cut_short += !task_is_called(task);
}

void books_conclude(model_books *self, const model_task *last, int64_t first_due_ns,
                    bool answered) {
    int64_t now_ns = scheduler_now_ns(self->scheduler);
    request_counts *own = &class_of(self, last)->callers;
    if (G_LIKELY(answered) && is_in_window(self, now_ns))
        own->in_window++;
    else if (now_ns >= self->window.start_ns)
        *(answered ? &self->answered_later : &self->unanswered) += 1;
    if (G_UNLIKELY(!last->measured))
        return;
    own->requests++;
    if (G_UNLIKELY(self->spec->incident.kind != INCIDENT_NONE)) {
        recovery_tally *groups = &self->result->outcome.recovery;
        unsigned group = recovery_group_of(self->spec, first_due_ns);
        groups->requests[group]++;
        groups->unanswered[group] += !answered;
    }
    if (G_UNLIKELY(!answered)) {
        own->unanswered++;
        return;
    }
    int64_t latency_ns = MAX(now_ns - first_due_ns, 0);
    histogram_record(&self->result->latency, latency_ns);
    if (G_UNLIKELY(self->by_class))
        histogram_record(&self->result->classes[last->class_index].latency, latency_ns);
}

void books_time_out(model_books *self, const model_task *task) {
    class_of(self, task)->callers.timed_out += task->measured;
}

model_usage books_usage(const model_books *self, const usage_totals *totals, double units) {
    const workload_outcome *all = &self->result->outcome;
    double busy = totals->busy_ns / (double)MAX(self->window.end_ns - self->window.start_ns, 1);
    uint64_t requests = self->timed ? all->callers.requests : all->offered;
    return (model_usage){busy, units > 0 ? busy / units : 0,
                         totals->wait_ns / (double)MAX(requests, 1)};
}

double books_sample(model_books *self, timeline_point point) {
    workload_outcome *all = &self->result->outcome;
    point.at_ns = scheduler_now_ns(self->scheduler) - self->window.start_ns;
    point.offered = all->offered;
    point.rejected = all->rejected + all->dropped;
    point.answered = self->answered_later;
    for (unsigned i = 0; i < workload_class_count(self->spec); i++)
        point.answered += all->classes[i].callers.in_window;
    point.unanswered = self->unanswered;
    timeline_add(&all->timeline, point);
    return (double)(self->window.start_ns + timeline_next_ns(&all->timeline));
}

void books_close(model_books *self, const workload_supply *supply) {
    workload_outcome *all = &self->result->outcome;
    uint64_t finished = all->completed - self->attempts_cut_short;
    all->cpu_ns_per_task = finished ? self->cpu_ns / (double)finished : NAN;
    workload_conclude(self->spec, supply, self->window, self->first_due_ns, self->tally, all);
}
