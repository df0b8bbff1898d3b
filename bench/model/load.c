#include "bench/model/load.h"

#include "bench/model/pool.h"

/* ---- Who submits next, and when ---- */

static void schedule_producer(model_world *world) {
    if (world->exhausted || world->free_producers == 0)
        world->next_submit_ns = INFINITY;
    else if (world->spec->load == LOAD_FLOOD)
        world->next_submit_ns = world_now(world) + fmax(world->costs.dispatch_ns, 1);
    else
        world->next_submit_ns = (double)world->next.due_ns + world->costs.oversleep_ns;
}

static void fetch_arrival(model_world *world) {
    if (world->spec->load == LOAD_FLOOD)
        world->next.number++;
    else
        world->exhausted = !arrival_stream_next(&world->arrivals, &world->next);
    schedule_producer(world);
}

static void think(model_world *world, uint64_t number, int64_t least_ns) {
    model_thread *client = world->clients[number % world->spec->clients];
    int64_t think_ns = MAX(generate_think_ns(world->spec, number), least_ns);
    client->task = (arrival){number, (int64_t)world_now(world) + think_ns};
    double delay_ns = think_ns ? think_ns + world->costs.oversleep_ns : world->costs.wake_ns;
    /* Time must pass even for tasks that cost nothing. */
    if (client->task.due_ns < world->end_ns)
        world_resume_in(world, client, STEP_SUBMIT, fmax(delay_ns, 1));
}

void load_begin(model_world *world) {
    const workload_spec *spec = world->spec;
    world->first_due_ns = INT64_MAX;
    world->next_submit_ns = INFINITY;
    if (spec->load != LOAD_CLIENTS) {
        world->free_producers = workload_submitters(spec);
        world->arrivals = arrival_stream_of(spec);
        fetch_arrival(world);
        return;
    }
    world->clients = g_new(model_thread *, spec->clients);
    for (unsigned i = 0; i < spec->clients; i++) {
        world->clients[i] = world_new_thread(world, false);
        think(world, i, 0);
    }
}

/* ---- Submitting ---- */

static void count_offer(model_world *world, arrival task) {
    if (world->spec->load == LOAD_FLOOD || !world_measures(world, task))
        return;
    world->result->outcome.offered++;
    world->first_due_ns = MIN(world->first_due_ns, task.due_ns);
}

static void lose(model_world *world, arrival task, uint64_t *count) {
    *count += world_measures(world, task);
    if (!world->clients)
        return;
    if (++world->retries == world->pool.most_retries) {
        int64_t now_ns = (int64_t)world_now(world);
        world->retries = 0;
        if (now_ns < world->start_ns)
            world->start_ns = now_ns;
        else
            world->end_ns = MIN(world->end_ns, now_ns);
    }
    think(world, task.number + world->spec->clients, WORKLOAD_CLIENT_BACKOFF_NS);
}

static void run_on_caller(model_world *world, arrival task) {
    model_thread *caller = world_new_thread(world, false);
    caller->task = task;
    world->free_producers -= !world->clients;
    world_resume_in(world, caller, STEP_BEGIN, 0);
}

static void submit(model_world *world, arrival task) {
    workload_outcome *books = &world->result->outcome;
    count_offer(world, task);
    if (pool_admit(world, task))
        return;
    if (world->pool.reject == REJECT_CALLER_RUNS) {
        run_on_caller(world, task);
    } else if (world->pool.reject == REJECT_DISCARD_OLDEST && world->backlog.length > 0) {
        lose(world, backlog_take(&world->backlog), &books->dropped);
        pool_admit(world, task);
    } else {
        lose(world, task, world->pool.reject == REJECT_ABORT ? &books->rejected : &books->dropped);
    }
}

/* A flood that is refused, or has enough tasks waiting, pauses until a task finishes. */
static void flood(model_world *world) {
    world->next.due_ns = (int64_t)world_now(world);
    world->exhausted = world->next.due_ns >= world->end_ns;
    world->next_submit_ns = INFINITY;
    bool enough = world->pool.capacity >= WORKLOAD_MAX_BACKLOG &&
                  world->backlog.length > 2 * (size_t)world->workers;
    if (world->exhausted || enough)
        return;
    if (world->pool.reject == REJECT_CALLER_RUNS)
        submit(world, world->next);
    else if (!pool_admit(world, world->next))
        return;
    fetch_arrival(world);
}

void load_produce(model_world *world) {
    if (world->spec->load == LOAD_FLOOD) {
        flood(world);
        return;
    }
    submit(world, world->next);
    fetch_arrival(world);
}

void load_submit_for_client(model_world *world, model_thread *client) {
    submit(world, client->task);
}

/* ---- Finishing ---- */

/* A flood counts what ends after the warm-up, and leaves undone what is queued at the end. */
static void book(model_world *world, const model_thread *thread) {
    model_result *result = world->result;
    result->outcome.completed++;
    result->outcome.caller_ran += !thread->is_worker;
    world->last_done_ns = world_now(world);
    world->cpu_ns += thread->cpu_ns;
    if (world->spec->load == LOAD_FLOOD) {
        result->outcome.offered++;
        world->first_due_ns = world->start_ns;
        while (world_now(world) >= (double)world->end_ns && world->backlog.length > 0)
            backlog_take(&world->backlog);
        return;
    }
    int64_t began_ns = (int64_t)thread->since_ns, now_ns = (int64_t)world_now(world);
    histogram_record(&result->latency, MAX(now_ns - thread->task.due_ns, 0));
    histogram_record(&result->queue_wait, MAX(began_ns - thread->task.due_ns, 0));
    histogram_record(&result->service, now_ns - began_ns);
}

void load_task_done(model_world *world, model_thread *thread) {
    bool after_warmup = world_now(world) >= (double)world->start_ns;
    world->in_window += after_warmup && world_now(world) < (double)world->end_ns;
    if (world->spec->load == LOAD_FLOOD ? after_warmup : world_measures(world, thread->task))
        book(world, thread);
    if (world->clients) {
        think(world, thread->task.number + world->spec->clients, 0);
        return;
    }
    world->free_producers += !thread->is_worker;
    if (world->next_submit_ns == INFINITY)
        schedule_producer(world);
}
