#include "bench/model/task.h"

#include "workloads/mix.h"

/* The profiled parts vary from task to task, and independently of the others. */
static void add_profiled_costs(const model_world *world, model_thread *thread) {
    workload_spec profiled = {
        .seed = ~world->spec->seed,
        .task = {.cpu = world->costs.extra_cpu, .block = world->costs.extra_block}};
    task_costs extra = generate_costs(&profiled, thread->task.number);
    thread->costs.cpu_ns += extra.cpu_ns;
    thread->costs.block_ns += extra.block_ns;
}

/* Each of these returns true if the thread now waits. */

static bool compute(model_world *world, model_thread *thread, double work_ns, thread_step next) {
    if (work_ns <= 0)
        return false;
    thread->step = next;
    cpus_compute(&world->cpus, thread, work_ns);
    return true;
}

static bool sleep_for(model_world *world, model_thread *thread, int64_t ns, thread_step next) {
    if (ns > 0)
        world_resume_in(world, thread, next, (double)ns + world->costs.oversleep_ns);
    return ns > 0;
}

static bool wait_at(model_gate *gate, model_thread *thread, thread_step next) {
    if (gate->free_slots > 0) {
        gate->free_slots--;
        return false;
    }
    thread->step = next;
    g_queue_push_tail_link(&gate->waiters, &thread->link);
    return true;
}

static void release(model_world *world, model_gate *gate, double handover_ns) {
    if (gate->waiters.length == 0) {
        gate->free_slots++;
        return;
    }
    model_thread *next = g_queue_pop_head_link(&gate->waiters)->data;
    world_resume_in(world, next, next->step, handover_ns);
}

/* In a closed loop, equal tasks that share CPUs exactly would fall into step and all block at once,
 * leaving the CPUs idle. A real scheduler is fair only to within a slice, which keeps them apart.
 */
static double unfairness_ns(const model_world *world, const model_thread *thread, double work_ns) {
    static const double slice_ns = 3e6;
    bool closed = world->spec->load == LOAD_FLOOD || world->spec->load == LOAD_CLIENTS;
    if (!closed || world->cpus.runnable.count < world->cpus.count)
        return 0;
    int64_t bits = (int64_t)mix_nth(~world->spec->seed, thread->task.number);
    return fmin(work_ns, slice_ns) * (double)bits * 0x1p-63;
}

/* Switching threads and submitting cost CPU time, but on a spare CPU they delay nobody: their
 * delays are the calibrated ones. So they lengthen the task only when it takes the last CPU. */
static bool begin(model_world *world, model_thread *thread) {
    const model_costs *costs = &world->costs;
    thread->since_ns = world_now(world);
    thread->costs = generate_costs(world->spec, thread->task.number);
    if (costs->extra_cpu.ns > 0 || costs->extra_block.ns > 0)
        add_profiled_costs(world, thread);

    int sleeps = (thread->costs.block_ns > 0) + (thread->costs.downstream_ns > 0);
    double overhead_ns = thread->owed_ns + costs->dispatch_ns + sleeps * costs->switch_cpu_ns;
    double work_ns = (double)thread->costs.cpu_ns * (1 + costs->slowdown);
    thread->owed_ns = 0;
    thread->cpu_ns = overhead_ns + work_ns + thread->costs.lock_ns * (1 + costs->slowdown);

    work_ns += unfairness_ns(world, thread, work_ns);
    if (workload_is_timed(world->spec))
        overhead_ns += costs->switch_cpu_ns; /* the submitter slept until the task was due */
    if (world->cpus.runnable.count + 1 >= world->cpus.count || thread->costs.cpu_ns == 0)
        work_ns += overhead_ns;
    else
        world->cpus.left_ns -= overhead_ns;
    return compute(world, thread, work_ns, STEP_LOCK);
}

bool task_advance(model_world *world, model_thread *thread) {
    const task_costs *costs = &thread->costs;
    switch (thread->step) {
    case STEP_BEGIN:
        if (begin(world, thread))
            return false;
        G_GNUC_FALLTHROUGH;
    case STEP_LOCK:
        if (costs->lock_ns > 0 && wait_at(&world->lock, thread, STEP_HOLD_LOCK))
            return false;
        G_GNUC_FALLTHROUGH;
    case STEP_HOLD_LOCK:
        if (compute(world, thread, costs->lock_ns * (1 + world->costs.slowdown), STEP_UNLOCK))
            return false;
        G_GNUC_FALLTHROUGH;
    case STEP_UNLOCK:
        /* A busy mutex goes to whoever is running, so it does not stand idle for a wake-up. */
        if (costs->lock_ns > 0)
            release(world, &world->lock, 0);
        if (costs->downstream_ns > 0 && wait_at(&world->downstream, thread, STEP_HOLD_SLOT))
            return false;
        G_GNUC_FALLTHROUGH;
    case STEP_HOLD_SLOT:
        if (sleep_for(world, thread, costs->downstream_ns, STEP_FREE_SLOT))
            return false;
        G_GNUC_FALLTHROUGH;
    case STEP_FREE_SLOT:
        if (costs->downstream_ns > 0)
            release(world, &world->downstream, world->costs.wake_ns);
        return !sleep_for(world, thread, costs->block_ns, STEP_FINISH);
    default:
        return true;
    }
}
