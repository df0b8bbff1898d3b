#include "bench/model/pool.h"

#include "executor/admission.h"

static model_thread *add_worker(model_world *world) {
    world->workers++;
    world->result->threads_started++;
    world->result->largest_pool = MAX(world->result->largest_pool, world->workers);
    return world_new_thread(world, true);
}

static void go_idle(model_world *world, model_thread *worker) {
    worker->since_ns = world_now(world);
    g_queue_push_tail_link(&world->idle, &worker->link);
}

void pool_prestart(model_world *world) {
    while (world->workers < world->pool.core)
        go_idle(world, add_worker(world));
}

void pool_retire_idle(model_world *world) {
    unsigned permanent = world->pool.core_timeout ? 0 : world->pool.core;
    while (world->workers > permanent && world->idle.head) {
        model_thread *oldest = world->idle.head->data;
        if (oldest->since_ns + world->pool.keep_alive_ns > world_now(world))
            return;
        g_queue_pop_head_link(&world->idle);
        world_end_thread(world, oldest);
        world->workers--;
    }
}

static model_thread *start(model_world *world, thread_step step) {
    model_thread *worker = add_worker(world);
    worker->owed_ns = world->costs.start_cpu_ns;
    world_resume_in(world, worker, step, world->costs.start_ns);
    return worker;
}

static model_thread *wake(model_world *world, thread_step step) {
    GList *link = world->pool.wakes_latest ? g_queue_pop_tail_link(&world->idle)
                                           : g_queue_pop_head_link(&world->idle);
    model_thread *worker = link->data;
    worker->owed_ns = world->costs.switch_cpu_ns;
    world_resume_in(world, worker, step, world->costs.wake_ns);
    return worker;
}

static bool below_core(void *self) {
    model_world *world = self;
    return world->workers < world->pool.core;
}

static bool grows_before_queueing(void *self) {
    model_world *world = self;
    return world->pool.threads_first && world->backlog.length >= world->idle.length + world->waking;
}

static int start_worker(void *self, const void *task, bool within_core) {
    model_world *world = self;
    if (world->workers >= (within_core ? world->pool.core : world->pool.max))
        return TPE_EREJECTED;
    start(world, STEP_BEGIN)->task = *(const arrival *)task;
    return 0;
}

static int enqueue(void *self, const void *task) {
    model_world *world = self;
    if (world->pool.capacity == 0 && world->idle.length > 0) {
        wake(world, STEP_BEGIN)->task = *(const arrival *)task;
        return 0;
    }
    if (world->backlog.length >= world->pool.capacity)
        return TPE_EREJECTED;
    backlog_add(&world->backlog, *(const arrival *)task);
    if (world_now(world) >= (double)world->start_ns)
        world->result->largest_queue = MAX(world->result->largest_queue, world->backlog.length);
    if (world->workers == 0) {
        start(world, STEP_POLL);
        world->waking++;
    } else if (world->idle.length > 0 && world->backlog.length > world->waking) {
        wake(world, STEP_POLL);
        world->waking++;
    }
    return 0;
}

bool pool_admit(model_world *world, arrival task) {
    static const tpe_admission_steps steps = {below_core, grows_before_queueing, start_worker,
                                              enqueue};
    pool_retire_idle(world);
    return tpe_admission(&steps, world, &task) == 0;
}

bool pool_next_task(model_world *world, model_thread *worker) {
    if (worker->step == STEP_POLL)
        world->waking--;
    if (world->backlog.length == 0) {
        go_idle(world, worker);
        return false;
    }
    worker->task = backlog_take(&world->backlog);
    worker->step = STEP_BEGIN;
    return true;
}
