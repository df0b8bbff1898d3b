/* The event loop. The load submits to a pool, whose threads play their tasks' steps on the
 * scheduler's clock. */
#include "bench/model/model.h"

#include "bench/model/load.h"
#include "bench/model/task.h"
#include "workloads/mix.h"

#include <string.h>

typedef struct {
    model_scheduler scheduler;
    task_player tasks;
    pool_state pool;
    load_state load;
} simulation;

/* A worker that has just answered is not yet waiting, and the client that it woke may take its
 * CPU. */
static bool is_overtaken(const simulation *self, const model_thread *worker) {
    double share = self->scheduler.costs.overtaken_share;
    return share > 0 &&
           (double)mix_nth(self->load.spec->seed + 1, worker->task.number) < share * 0x1p64;
}

/* False if the thread has no next task to begin at once. */
static bool finish_task(simulation *self, model_thread *thread) {
    model_scheduler *scheduler = &self->scheduler;
    load_task_done(&self->load, thread);
    if (!thread->pool)
        scheduler_end_thread(scheduler, thread);
    else if (is_overtaken(self, thread))
        scheduler_resume_in(scheduler, thread, EVENT_RETURN, scheduler->costs.wake_ns + 2);
    else
        return pool_next_task(thread->pool, thread);
    return false;
}

static void handle(simulation *self, model_event *event) {
    model_thread *thread = (model_thread *)event;
    if (event->kind == EVENT_RESIZE)
        pool_resize((pool_state *)event);
    else if (event->kind == EVENT_SUBMIT)
        load_submit(&self->load, thread->task);
    else if (event->kind >= EVENT_BEGIN || pool_next_task(thread->pool, thread))
        while (task_advance(&self->tasks, thread) && finish_task(self, thread))
            continue;
}

/* Returns when the next point is due. */
static double sample(simulation *self) {
    workload_outcome *books = &self->load.result->outcome;
    int64_t start_ns = self->load.window.start_ns;
    pool_retire_idle(&self->pool);
    timeline_add(&books->timeline, (timeline_point){
                                       .at_ns = (int64_t)scheduler_now(&self->scheduler) - start_ns,
                                       .pool_size = self->pool.workers,
                                       .queue_length = self->pool.backlog.length,
                                       .offered = books->offered,
                                       .rejected = books->rejected + books->dropped,
                                   });
    return (double)(start_ns + timeline_next_ns(&books->timeline));
}

/* At equal times a thread goes before a producer, so a worker that is just finishing is free.
 * Flattened, since calls to the small steps of the other files would cost a tenth of the time. */
__attribute__((flatten)) static void play(simulation *self) {
    model_cpus *cpus = &self->scheduler.cpus;
    event_queue *timers = &self->scheduler.timers;
    double sample_ns = (double)self->load.window.start_ns;
    for (;;) {
        double timer_ns = timers->next_at, done_ns = cpus_next_done_ns(cpus);
        double event_ns = MIN(timer_ns, done_ns),
               next_ns = MIN(event_ns, self->load.next_submit_ns);
        if (next_ns == INFINITY)
            return;
        bool samples = sample_ns < next_ns;
        next_ns = MIN(next_ns, sample_ns);
        if (next_ns > cpus->now_ns && !cpus_advance(cpus, next_ns))
            continue;
        if (samples)
            sample_ns = fmax(sample(self), nextafter(cpus->now_ns, INFINITY));
        else if (next_ns == event_ns)
            handle(self, event_queue_take(done_ns < timer_ns ? &cpus->runnable : timers));
        else
            load_produce(&self->load);
    }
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

void model_run(const workload_spec *spec, const model_pool *pool, const model_machine *host,
               model_result *result) {
    memset(result, 0, sizeof *result);
    timeline_init(&result->outcome.timeline, workload_end_ns(spec) - workload_start_ns(spec));

    bool takes_every_arrival =
        pool->capacity == WORKLOAD_UNBOUNDED && !pool->threads_first && workload_is_open_loop(spec);
    simulation self = {
        .scheduler = {.cpus = cpus_new(host->cpus, host->quota_cpus),
                      .costs = host->costs,
                      .timers = event_queue_new(),
                      .threads = g_ptr_array_new_with_free_func(g_free)},
        .pool = {.scheduler = &self.scheduler,
                 .config = *pool,
                 .backlog = backlog_new(spec, pool->queue == QUEUE_PRIORITY,
                                        takes_every_arrival ? &self.load.arrivals : NULL),
                 .measured_from_ns = (double)workload_start_ns(spec)},
        .load = {.spec = spec, .scheduler = &self.scheduler, .pool = &self.pool, .result = result},
    };
    task_player_init(&self.tasks, &self.scheduler, spec);
    pool_begin(&self.pool);
    load_begin(&self.load);
    play(&self);

    workload_supply supply = model_supply(host, pool_most_threads(&self.pool.config, spec));
    load_end(&self.load, &supply);
    result->largest_pool = self.pool.largest;
    result->threads_started = self.pool.threads_started;
    result->largest_queue = self.pool.largest_queue;
    result->throttled_ns = self.scheduler.cpus.throttled_ns;

    backlog_clear(&self.pool.backlog);
    g_ptr_array_unref(self.scheduler.threads);
    g_free(self.scheduler.timers.heap);
    g_free(self.scheduler.cpus.runnable.heap);
}
