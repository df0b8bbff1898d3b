/* The event loop. */
#include "bench/model/model.h"

#include "bench/model/load.h"
#include "bench/model/pool.h"
#include "bench/model/task.h"
#include "workloads/mix.h"

/* A worker that has just answered is not yet waiting, and the client that it woke may take its CPU.
 */
static bool is_overtaken(const model_world *world, const model_thread *worker) {
    double share = world->costs.overtaken_share;
    return share > 0 &&
           (double)mix_nth(world->spec->seed + 1, worker->task.number) < share * 0x1p64;
}

static void resume(model_world *world, model_thread *thread) {
    if (thread->step == STEP_SUBMIT) {
        load_submit_for_client(world, thread);
        return;
    }
    if (thread->step < STEP_BEGIN && !pool_next_task(world, thread))
        return;
    while (task_advance(world, thread)) {
        load_task_done(world, thread);
        if (!thread->is_worker) {
            world_end_thread(world, thread);
            return;
        }
        if (is_overtaken(world, thread)) {
            world_resume_in(world, thread, STEP_RETURN, world->costs.wake_ns + 2);
            return;
        }
        if (!pool_next_task(world, thread))
            return;
    }
}

/* Returns when the next point is due. */
static double sample(model_world *world) {
    workload_outcome *books = &world->result->outcome;
    pool_retire_idle(world);
    timeline_add(&books->timeline, (timeline_point){
                                       .at_ns = (int64_t)world_now(world) - world->start_ns,
                                       .pool_size = world->workers,
                                       .queue_length = world->backlog.length,
                                       .offered = books->offered,
                                       .completed = books->completed,
                                       .rejected = books->rejected + books->dropped,
                                   });
    return (double)(world->start_ns + timeline_next_ns(&books->timeline));
}

/* At equal times a thread goes before a producer, so a worker that is just finishing is free. */
static void play(model_world *world) {
    double sample_ns = (double)world->start_ns;
    for (;;) {
        double timer_ns = world->timers.next_at, done_ns = cpus_next_done_ns(&world->cpus);
        double thread_ns = MIN(timer_ns, done_ns), next_ns = MIN(thread_ns, world->next_submit_ns);
        if (next_ns == INFINITY)
            return;
        bool samples = sample_ns < next_ns;
        next_ns = MIN(next_ns, sample_ns);
        if (next_ns > world_now(world) && !cpus_advance(&world->cpus, next_ns))
            continue;
        if (samples)
            sample_ns = fmax(sample(world), nextafter(world_now(world), INFINITY));
        else if (next_ns == thread_ns)
            resume(world, agenda_take(done_ns < timer_ns ? &world->cpus.runnable : &world->timers));
        else
            load_produce(world);
    }
}

static void reset(model_result *result) {
    histogram_reset(&result->latency);
    histogram_reset(&result->queue_wait);
    histogram_reset(&result->service);
    result->outcome = (workload_outcome){0};
    result->largest_pool = 0;
    result->threads_started = result->largest_queue = 0;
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

static double most_threads(const workload_spec *spec, const model_pool *pool) {
    if (pool->capacity == WORKLOAD_UNBOUNDED)
        return pool->threads_first ? pool->max : MAX(pool->core, 1);
    return pool->max + (pool->reject == REJECT_CALLER_RUNS ? workload_submitters(spec) : 0);
}

static void conclude(const model_world *world, const model_machine *host) {
    workload_outcome *books = &world->result->outcome;
    if (books->completed > 0)
        books->elapsed_ns = (int64_t)world->last_done_ns - world->first_due_ns;
    books->cpu_ns_per_task = books->completed ? world->cpu_ns / (double)books->completed : NAN;
    workload_spec played = *world->spec; /* most_retries may have cut it short */
    played.duration_ns = MAX(world->end_ns - world->start_ns, 1);
    workload_supply supply = model_supply(host, most_threads(&played, &world->pool));
    workload_conclude(&played, &supply, world->in_window, books);
    world->result->throttled_ns = world->cpus.throttled_ns;
}

void model_run(const workload_spec *spec, const model_pool *pool, const model_machine *host,
               model_result *result) {
    model_world world = {
        .spec = spec,
        .pool = *pool,
        .costs = host->costs,
        .result = result,
        .start_ns = workload_start_ns(spec),
        .end_ns = workload_end_ns(spec),
        .cpus = cpus_new(host->cpus, host->quota_cpus),
        .timers = agenda_new(),
        .lock.free_slots = 1,
        .downstream.free_slots = spec->task.downstream_slots ? spec->task.downstream_slots : ~0U,
        .threads = g_ptr_array_new_with_free_func(g_free),
    };
    bool takes_every_arrival = pool->capacity == WORKLOAD_UNBOUNDED && !pool->threads_first &&
                               (spec->load == LOAD_RATE || spec->load == LOAD_LOG);
    world.backlog =
        backlog_new(spec, pool->by_priority, takes_every_arrival ? &world.arrivals : NULL);
    reset(result);
    timeline_init(&result->outcome.timeline, world.end_ns - world.start_ns);

    if (pool->prestart)
        pool_prestart(&world);
    load_begin(&world);
    play(&world);
    conclude(&world, host);

    backlog_clear(&world.backlog);
    g_ptr_array_unref(world.threads);
    g_free(world.clients);
    agenda_clear(&world.timers);
    agenda_clear(&world.cpus.runnable);
}
