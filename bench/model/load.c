#include "bench/model/load.h"

/* ---- Who submits next, and when ---- */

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

static int64_t now_ns(const load_state *self) {
    return (int64_t)scheduler_now(self->scheduler);
}

static void think(load_state *self, model_thread *client, arrival next) {
    const model_costs *costs = &self->scheduler->costs;
    int64_t think_ns = next.due_ns - now_ns(self);
    double delay_ns = think_ns ? (double)think_ns + costs->oversleep_ns : costs->wake_ns;
    client->task = next;
    /* Time must pass even for tasks that cost nothing. */
    if (next.due_ns < self->window.end_ns)
        scheduler_resume_in(self->scheduler, client, EVENT_SUBMIT, MAX(delay_ns, 1));
}

static void tell_client(load_state *self, arrival task, request_fate fate) {
    think(self, self->clients[request_client(self->spec, task)],
          request_next(self->spec, task, fate, now_ns(self)));
}

void load_begin(load_state *self) {
    const workload_spec *spec = self->spec;
    self->window = (request_window){workload_start_ns(spec), workload_end_ns(spec)};
    self->first_due_ns = spec->load == LOAD_FLOOD ? self->window.start_ns : INT64_MAX;
    self->next_submit_ns = INFINITY;
    if (spec->load != LOAD_CLIENTS) {
        self->free_producers = workload_submitters(spec);
        self->arrivals = arrival_stream_of(spec);
        fetch_arrival(self);
        return;
    }
    self->clients = g_new(model_thread *, spec->clients);
    for (unsigned i = 0; i < spec->clients; i++) {
        self->clients[i] = scheduler_new_thread(self->scheduler, NULL);
        think(self, self->clients[i], request_first(spec, i, 0));
    }
}

/* ---- Submitting ---- */

static void lose(load_state *self, arrival task, request_fate fate) {
    workload_outcome *books = &self->result->outcome;
    *(fate == REQUEST_REJECTED ? &books->rejected : &books->dropped) +=
        request_is_measured(&self->window, task);
    if (!self->clients)
        return;
    if (++self->retries == self->pool->config.most_retries) {
        self->retries = 0;
        if (now_ns(self) < self->window.start_ns)
            self->window.start_ns = now_ns(self);
        else
            self->window.end_ns = MIN(self->window.end_ns, now_ns(self));
        self->pool->measured_from_ns = (double)self->window.start_ns;
    }
    tell_client(self, task, fate);
}

static void run_on_caller(load_state *self, arrival task) {
    model_thread *caller = scheduler_new_thread(self->scheduler, NULL);
    caller->task = task;
    self->free_producers -= !self->clients;
    scheduler_resume_in(self->scheduler, caller, EVENT_BEGIN, 0);
}

void load_submit(load_state *self, arrival task) {
    reject_policy policy = self->pool->config.reject;
    if (workload_is_timed(self->spec) && request_is_measured(&self->window, task)) {
        self->result->outcome.offered++;
        self->first_due_ns = MIN(self->first_due_ns, task.due_ns);
    }
    if (pool_admit(self->pool, task))
        return;
    if (policy == REJECT_CALLER_RUNS) {
        run_on_caller(self, task);
    } else if (policy == REJECT_DISCARD_OLDEST && self->pool->backlog.length > 0) {
        lose(self, backlog_take(&self->pool->backlog), REQUEST_DROPPED);
        pool_admit(self->pool, task);
    } else {
        lose(self, task, policy == REJECT_ABORT ? REQUEST_REJECTED : REQUEST_DROPPED);
    }
}

/* A flood that is refused, or has enough tasks waiting, pauses until a task finishes. */
static void flood(load_state *self) {
    self->next.due_ns = now_ns(self);
    self->exhausted = self->next.due_ns >= self->window.end_ns;
    self->next_submit_ns = INFINITY;
    bool enough = self->pool->config.capacity >= WORKLOAD_MAX_BACKLOG &&
                  self->pool->backlog.length > 2 * (size_t)self->pool->workers;
    if (self->exhausted || enough)
        return;
    if (self->pool->config.reject == REJECT_CALLER_RUNS)
        load_submit(self, self->next);
    else if (!pool_admit(self->pool, self->next))
        return;
    fetch_arrival(self);
}

void load_produce(load_state *self) {
    if (self->spec->load == LOAD_FLOOD) {
        flood(self);
        return;
    }
    load_submit(self, self->next);
    fetch_arrival(self);
}

/* ---- Finishing ---- */

static void book(load_state *self, const model_thread *thread, workload_timing timing) {
    model_result *result = self->result;
    result->outcome.completed++;
    result->outcome.caller_ran += !thread->pool;
    self->cpu_ns += thread->cpu_ns;
    if (workload_is_timed(self->spec)) {
        histogram_record(&result->latency, MAX(timing.latency_ns, 0));
        histogram_record(&result->queue_wait, MAX(timing.queue_wait_ns, 0));
        histogram_record(&result->service, timing.latency_ns - timing.queue_wait_ns);
        return;
    }
    result->outcome.offered++;
    while (now_ns(self) >= self->window.end_ns && self->pool->backlog.length > 0)
        backlog_take(&self->pool->backlog);
}

/* A flood counts what ends after the warm-up, and leaves undone what is queued at the end. */
void load_task_done(load_state *self, model_thread *thread) {
    arrival task = thread->task;
    if (!workload_is_timed(self->spec))
        task.due_ns = now_ns(self);
    workload_timing timing = request_complete(&self->window, task, (int64_t)thread->since_ns,
                                              now_ns(self), &self->tally);
    if (request_is_measured(&self->window, task))
        book(self, thread, timing);
    if (self->clients) {
        tell_client(self, task, REQUEST_COMPLETED);
        return;
    }
    self->free_producers += !thread->pool;
    if (self->next_submit_ns == INFINITY)
        schedule_producer(self);
}

void load_end(load_state *self, const workload_supply *supply) {
    workload_outcome *books = &self->result->outcome;
    books->cpu_ns_per_task = books->completed ? self->cpu_ns / (double)books->completed : NAN;
    workload_conclude(self->spec, supply, self->window, self->first_due_ns, self->tally, books);
    g_free(self->clients);
}
