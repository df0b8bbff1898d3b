/* The event loop. The load and the callers submit to the service's pools, whose threads play their
 * tasks' steps on the scheduler's clock. */
#include "bench/model/model.h"

#include "bench/model/producers.h"
#include "bench/model/task.h"
#include "workloads/mix.h"
#include "workloads/model/incident.h"

static const double usual_memory_bytes = 0x1p31;

enum { EVENTS_PER_TURN = 1 << 15 };

typedef struct {
    model_scheduler scheduler;
    model_books books;
    caller_state callers;
    load_state load;
    service_state service;
    task_player tasks;
    model_event pause;
    unsigned cpus;
    double sample_ns; /* when the timeline's next point is due */
} simulation;

/* A worker that has just answered is not yet waiting, and the client that it woke may take its
 * CPU. */
static bool is_overtaken(const simulation *self, const model_thread *worker) {
    double share = self->scheduler.costs.overtaken_share;
    return share > 0 && (double)(int64_t)(mix_nth(self->load.spec->seed + 1, worker->task.id) >>
                                          1) < share * 0x1p63;
}

/* False if the thread has no next task to begin at once. */
static bool move_on(simulation *self, model_thread *thread) {
    model_scheduler *scheduler = &self->scheduler;
    load_task_ended(&self->load, thread);
    if (!thread->pool)
        scheduler_end_thread(scheduler, thread);
    else if (is_overtaken(self, thread))
        scheduler_resume_in(scheduler, thread, EVENT_RETURN, scheduler->costs.wake_ns + 2);
    else
        return pool_next_task(thread->pool, thread);
    return false;
}

static void run_thread(simulation *self, model_thread *thread) {
    do {
        if (thread->event.kind == EVENT_BEGIN && service_expire(&self->service, thread))
            continue;
        if (!task_advance(&self->tasks, thread))
            return;
        service_finish(&self->service, thread);
    } while (move_on(self, thread));
}

static void toggle_pause(simulation *self) {
    model_cpus *cpus = &self->scheduler.cpus;
    cpus->count = cpus->count ? 0 : self->cpus;
    if (cpus->count == 0)
        event_queue_add(&self->scheduler.timers, &self->pause, EVENT_PAUSE,
                        (double)incident_end_ns(self->load.spec));
}

__attribute__((noinline)) static void handle_rare(simulation *self, model_event *event) {
    if (event->kind == EVENT_RESIZE)
        pool_resize((pool_state *)event);
    else if (event->kind == EVENT_SAMPLE)
        pool_move_limit(((model_sizer *)event)->pool);
    else if (event->kind == EVENT_PAUSE)
        toggle_pause(self);
    else if (event->kind == EVENT_STUCK)
        service_look_for_deadlock(&self->service);
    else
        callers_time_out(&self->callers);
}

static void handle(simulation *self, model_event *event) {
    model_thread *thread = (model_thread *)event;
    if (G_UNLIKELY(event->kind < EVENT_SUBMIT)) {
        handle_rare(self, event);
    } else if (event->kind == EVENT_SUBMIT) {
        model_task task = callers_attempt(&self->callers, (model_caller *)event);
        service_submit(&self->service, &task);
    } else if (event->kind >= EVENT_BEGIN || pool_next_task(thread->pool, thread)) {
        run_thread(self, thread);
    }
}

/* Moves the clock to the timeline's next point and adds it, unless the quota runs out first. */
__attribute__((noinline)) static void sample_if_due(simulation *self) {
    model_cpus *cpus = &self->scheduler.cpus;
    if (self->sample_ns > cpus->now_ns && !cpus_advance(cpus, self->sample_ns))
        return;
    service_look_for_deadlock(&self->service);
    timeline_point point = {
        .in_hand = workload_is_open_loop(self->load.spec) ? self->callers.open_requests : 0};
    for (unsigned i = 0; i < self->service.pool_count; i++) {
        pool_state *pool = &self->service.pools[i];
        pool_retire_idle(pool);
        point.pool_size += pool->workers;
        point.queue_length += pool->backlog.length;
        point.in_hand += pool->backlog.length + pool->workers - pool->idle.length - pool->waking;
    }
    if (self->books.result->outcome.timeline.count == 0)
        cpus->waited_ns = 0; /* that of the warm-up */
    self->sample_ns = fmax(books_sample(&self->books, point), nextafter(cpus->now_ns, INFINITY));
}

static bool all_have_gone(const simulation *self) {
    return self->load.exhausted && self->callers.open_requests == 0 &&
           scheduler_now_ns(&self->scheduler) >= self->books.window.end_ns;
}

/* False once the run is over. At equal times a thread goes before a producer, so a worker that is
 * just finishing is free. `plain` promises that there is no time-out and no quota. */
static inline bool play_events(simulation *self, bool plain) {
    model_cpus *cpus = &self->scheduler.cpus;
    event_queue *timers = &self->scheduler.timers;
    /* Only callers that time out leave work behind which nobody waits for. */
    bool times_out = !plain && self->load.spec->callers.timeout_ns > 0;
    for (unsigned left = EVENTS_PER_TURN; left > 0; left--) {
        if (self->scheduler.stopped || (G_UNLIKELY(times_out) && all_have_gone(self)))
            return false;
        double timer_ns = timers->next_at, done_ns = cpus_next_done_ns(cpus);
        double submit_ns = self->load.next_submit_ns;
        double next_ns = MIN(done_ns, MIN(timer_ns, submit_ns));
        if (G_UNLIKELY(next_ns > self->sample_ns)) {
            if (next_ns == INFINITY)
                return false;
            sample_if_due(self);
            continue;
        }
        if (plain && next_ns > cpus->now_ns)
            cpus_serve(cpus, next_ns);
        else if (next_ns > cpus->now_ns && !cpus_advance(cpus, next_ns))
            continue;
        /* Branches on the times themselves, which are known sooner than their minimum. */
        if (submit_ns < timer_ns && submit_ns < done_ns)
            load_produce(&self->load);
        else
            handle(self, done_ns < timer_ns ? event_queue_take(&cpus->runnable)
                                            : event_queue_take(timers));
    }
    return true;
}

/* Flattened, since calls to the small steps of the other files would cost a tenth of the time. */
__attribute__((flatten)) static bool play_turn(simulation *self) {
    bool plain = self->load.spec->callers.timeout_ns == 0 && self->scheduler.cpus.allowance_ns == 0;
    return plain ? play_events(self, true) : play_events(self, false);
}

workload_supply model_supply(const model_machine *host, double threads) {
    const model_costs *costs = &host->costs;
    return (workload_supply){
        .threads = threads,
        .cpus = host->quota_cpus > 0 ? host->quota_cpus : host->cpus,
        .slowdown = costs->slowdown,
        .extra_cpu_ns =
            distribution_mean_ns(&costs->extra_cpu) * (1 + costs->slowdown) + costs->dispatch_ns,
        .extra_block_ns = distribution_mean_ns(&costs->extra_block),
        .sleep_cpu_ns = costs->switch_cpu_ns,
    };
}

static void report_usage(const simulation *self, const workload_supply *supply,
                         model_result *result) {
    const model_books *books = &self->books;
    for (unsigned i = 0; i < self->service.pool_count; i++) {
        const pool_state *pool = &self->service.pools[i];
        double most = fmax(fmin(supply->pool_threads[i], pool->config.max), pool->largest);
        result->pools[i] =
            (model_pool_result){pool->largest, pool->threads_started, pool->largest_queue,
                                books_usage(books, &books->pools[i], most)};
        result->largest_pool += pool->largest;
        result->threads_started += pool->threads_started;
        result->largest_queue += pool->largest_queue;
    }
    for (unsigned i = 0; i < workload_resource_count(books->spec); i++)
        result->resources[i] = books_usage(books, &self->tasks.resources[i].usage,
                                           workload_resource_units(books->spec, i));
    result->lock = books_usage(books, &self->tasks.lock.usage, 1);
    /* Measured tasks compute in the drain too, so only the window's part of that counts. */
    double window_ns = (double)(books->window.end_ns - books->window.start_ns);
    double in_window = window_ns / fmax(window_ns, (double)result->outcome.elapsed_ns);
    usage_totals cpus = {books->cpu_ns * in_window, self->scheduler.cpus.waited_ns};
    result->cpus = books_usage(books, &cpus, supply->cpus);
    result->throttled_ns = self->scheduler.cpus.throttled_ns;
}

void model_run(const workload_spec *spec, const model_pool *pools, const model_machine *host,
               model_result *result) {
    simulation self = {
        .scheduler = {.cpus = cpus_new(host->cpus, host->quota_cpus),
                      .costs = host->costs,
                      .timers = event_queue_new(),
                      .threads = g_ptr_array_new_with_free_func(g_free),
                      .free_bytes =
                          host->memory_bytes > 0 ? host->memory_bytes : usual_memory_bytes},
        .load = {.spec = spec, .scheduler = &self.scheduler, .service = &self.service},
        .service = {.spec = spec,
                    .scheduler = &self.scheduler,
                    .books = &self.books,
                    .callers = &self.callers},
        .cpus = host->cpus,
        .sample_ns = (double)workload_start_ns(spec),
    };
    books_open(&self.books, spec, &self.scheduler, result);
    task_player_init(&self.tasks, &self.service);
    service_begin(&self.service, pools, &self.load.arrivals);
    callers_begin(&self.callers, &self.scheduler, &self.books, pools[0].most_retries);
    load_begin(&self.load);
    if (spec->incident.kind == INCIDENT_PAUSE)
        event_queue_add(&self.scheduler.timers, &self.pause, EVENT_PAUSE,
                        (double)incident_start_ns(spec));
    while (play_turn(&self))
        self.scheduler.stopped |= host->may_go_on && !host->may_go_on(host->context);
    service_end(&self.service);

    workload_supply supply = model_supply(host, 0);
    model_pool resized[WORKLOAD_MAX_POOLS];
    for (unsigned i = 0; i < self.service.pool_count; i++)
        resized[i] = self.service.pools[i].config;
    supply_set_threads(&supply, resized, spec);
    books_close(&self.books, &supply);
    report_usage(&self, &supply, result);
    result->out_of_memory = self.scheduler.free_bytes < 0;
    result->outcome.overloaded |= self.scheduler.stopped;

    service_clear(&self.service);
    draws_clear(&self.tasks.draws);
    callers_clear(&self.callers);
    g_ptr_array_unref(self.scheduler.threads);
    g_free(self.scheduler.timers.heap);
    g_free(self.scheduler.cpus.runnable.heap);
}
