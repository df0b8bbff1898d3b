#include "bench/model/task.h"

#include "workloads/mix.h"

void task_player_init(task_player *self, model_scheduler *scheduler, const workload_spec *spec) {
    const model_costs *costs = &scheduler->costs;
    unsigned slots = spec->task.downstream_slots;
    *self = (task_player){
        .scheduler = scheduler,
        .spec = spec,
        /* A busy mutex goes to whoever is running, so it does not stand idle for a wake-up. */
        .lock = {.free_units = 1},
        .downstream = {.free_units = slots ? slots : ~0U, .handover_ns = costs->wake_ns},
        .profiled.seed = ~spec->seed,
    };
    if (costs->extra_cpu.ns > 0 || costs->extra_block.ns > 0)
        self->profiled.task = TASK_OF(.cpu = costs->extra_cpu, .block = costs->extra_block);
}

/* False if the thread must wait for the resource. */
static bool acquire(model_resource *resource, model_thread *thread) {
    thread->held = resource;
    if (resource->free_units == 0) {
        g_queue_push_tail_link(&resource->waiters, &thread->link);
        return false;
    }
    resource->free_units--;
    return true;
}

static void release(task_player *self, model_thread *thread) {
    model_resource *resource = g_steal_pointer(&thread->held);
    if (resource->waiters.length == 0)
        resource->free_units++;
    else
        scheduler_resume_in(self->scheduler, g_queue_pop_head_link(&resource->waiters)->data,
                            EVENT_GRANTED, resource->handover_ns);
}

/* In a closed loop, equal tasks that share CPUs exactly would fall into step and all block at once,
 * leaving the CPUs idle. A real scheduler is fair only to within a slice, which keeps them apart.
 */
static double unfairness_ns(const task_player *self, const model_thread *thread, double work_ns) {
    static const double slice_ns = 3e6;
    bool closed = self->spec->load == LOAD_FLOOD || self->spec->load == LOAD_CLIENTS;
    if (!closed || self->scheduler->cpus.runnable.count < self->scheduler->cpus.count)
        return 0;
    int64_t bits = (int64_t)mix_nth(~self->spec->seed, thread->task.number);
    return fmin(work_ns, slice_ns) * (double)bits * 0x1p-63;
}

/* A task with a profile has the steps of task_of_parts. */
static void add_profiled_costs(const task_player *self, model_thread *thread) {
    task_costs extra;
    generate_costs(&self->profiled, thread->task.number, &extra);
    thread->costs.step_ns[0] += extra.step_ns[0];
    thread->costs.step_ns[self->spec->task.step_count - 1] += extra.step_ns[1];
}

/* Returns the work that opens the task: its first step if that computes, and its overheads.
 * Switching threads and submitting cost CPU time, but on a spare CPU they delay nobody: their
 * delays are the calibrated ones. So they lengthen the task only when it takes the last CPU. */
static double begin(task_player *self, model_thread *thread) {
    const model_costs *costs = &self->scheduler->costs;
    const task_spec *task = &self->spec->task;
    model_cpus *cpus = &self->scheduler->cpus;
    thread->since_ns = cpus->now_ns;
    generate_costs(self->spec, thread->task.number, &thread->costs);
    if (self->profiled.task.step_count > 0)
        add_profiled_costs(self, thread);

    thread->steps_begun = task->step_count > 0 && task->steps[0].kind == STEP_COMPUTE;
    int64_t first_ns = thread->steps_begun ? thread->costs.step_ns[0] : 0, later_ns = 0;
    int sleeps = 0;
    for (unsigned i = thread->steps_begun; i < task->step_count; i++) {
        if (step_computes(task->steps[i].kind))
            later_ns += thread->costs.step_ns[i];
        else
            sleeps += thread->costs.step_ns[i] > 0;
    }
    double overhead_ns = thread->owed_ns + costs->dispatch_ns + sleeps * costs->switch_cpu_ns;
    double work_ns = (double)first_ns * (1 + costs->slowdown);
    thread->owed_ns = 0;
    thread->cpu_ns = overhead_ns + work_ns + (double)later_ns * (1 + costs->slowdown);

    work_ns += unfairness_ns(self, thread, work_ns);
    if (workload_is_timed(self->spec))
        overhead_ns += costs->switch_cpu_ns; /* the submitter slept until the task was due */
    if (cpus->runnable.count + 1 >= cpus->count || first_ns == 0)
        return work_ns + overhead_ns;
    cpus->left_ns -= overhead_ns;
    return work_ns;
}

static void spend_time(task_player *self, model_thread *thread, unsigned step) {
    const model_costs *costs = &self->scheduler->costs;
    double ns = (double)thread->costs.step_ns[step];
    if (step_computes(self->spec->task.steps[step].kind))
        cpus_compute(&self->scheduler->cpus, &thread->event, ns * (1 + costs->slowdown));
    else
        scheduler_resume_in(self->scheduler, thread, EVENT_STEP_DONE, ns + costs->oversleep_ns);
}

bool task_advance(task_player *self, model_thread *thread) {
    const task_spec *task = &self->spec->task;
    if (thread->event.kind == EVENT_BEGIN) {
        double work_ns = begin(self, thread);
        if (work_ns > 0) {
            cpus_compute(&self->scheduler->cpus, &thread->event, work_ns);
            return false;
        }
    } else if (thread->event.kind == EVENT_GRANTED) {
        spend_time(self, thread, thread->steps_begun - 1);
        return false;
    } else if (thread->held) {
        release(self, thread);
    }
    while (thread->steps_begun < task->step_count) {
        unsigned step = thread->steps_begun++;
        step_kind kind = task->steps[step].kind;
        if (thread->costs.step_ns[step] == 0)
            continue;
        if ((kind != STEP_LOCK && kind != STEP_HOLD) ||
            acquire(kind == STEP_LOCK ? &self->lock : &self->downstream, thread))
            spend_time(self, thread, step);
        return false;
    }
    return true;
}
