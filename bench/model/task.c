#include "bench/model/task.h"

#include "workloads/mix.h"
#include "workloads/model/incident.h"

/* Flat settings always end in a block step, which is often empty. */
static unsigned steps_to_play(const task_player *self, const task_spec *task) {
    if (task->step_count == 0 || self->profiled.task.step_count > 0)
        return task->step_count;
    const task_step *last = &task->steps[task->step_count - 1];
    return task->step_count - (last->kind == STEP_BLOCK && distribution_is_zero(&last->time) &&
                               !step_is_logged(self->spec, last));
}

void task_player_init(task_player *self, service_state *service) {
    const workload_spec *spec = service->spec;
    const model_costs *costs = &service->scheduler->costs;
    *self = (task_player){
        .scheduler = service->scheduler,
        .service = service,
        .spec = spec,
        /* A busy mutex goes to whoever is running, so it does not stand idle for a wake-up. */
        .lock = {.free_units = 1, .is_lock = true},
        .closed_loop = spec->load == LOAD_FLOOD || spec->load == LOAD_CLIENTS,
        .profiled.seed = ~spec->seed,
    };
    for (unsigned i = 0; i < workload_resource_count(spec); i++) {
        unsigned units = workload_resource_units(spec, i);
        self->resources[i] =
            (model_resource){.free_units = units ? units : ~0U, .handover_ns = costs->wake_ns};
    }
    if (costs->extra_cpu.ns > 0 || costs->extra_block.ns > 0)
        self->profiled.task = TASK_OF(.cpu = costs->extra_cpu, .block = costs->extra_block);
    for (unsigned i = 0; i < workload_class_count(spec); i++)
        self->step_counts[i] = steps_to_play(self, workload_task(spec, i));
    self->draws = draws_new(spec, self->step_counts[0]);
}

/* False if the thread must wait for the resource. */
static bool acquire(const task_player *self, model_resource *resource, model_thread *thread) {
    thread->held = resource;
    thread->held_since_ns = scheduler_now(self->scheduler);
    if (resource->free_units == 0) {
        thread->awaits_held = true;
        thread->next_waiter = NULL;
        *(resource->first_waiter ? &resource->last_waiter->next_waiter : &resource->first_waiter) =
            thread;
        resource->last_waiter = thread;
        return false;
    }
    resource->free_units--;
    return true;
}

static void end_wait(const task_player *self, model_thread *thread) {
    double now_ns = scheduler_now(self->scheduler);
    thread->held->usage.wait_ns += thread->task.measured ? now_ns - thread->held_since_ns : 0;
    thread->held_since_ns = now_ns;
}

static void release(task_player *self, model_thread *thread) {
    model_resource *resource = g_steal_pointer(&thread->held);
    books_add_use(self->service->books, &resource->usage, thread->held_since_ns);
    model_thread *waiter = resource->first_waiter;
    if (!waiter) {
        resource->free_units++;
        return;
    }
    resource->first_waiter = waiter->next_waiter;
    waiter->awaits_held = false;
    scheduler_resume_in(self->scheduler, waiter, EVENT_GRANTED, resource->handover_ns);
}

/* In a closed loop, equal tasks that share CPUs exactly would fall into step and all block at once,
 * leaving the CPUs idle. A real scheduler is fair only to within a slice, which keeps them apart.
 */
static double unfairness_ns(const task_player *self, const model_thread *thread, double work_ns) {
    static const double slice_ns = 3e6;
    bool closed = self->closed_loop || (thread->pool && thread->pool->config.sizes_itself &&
                                        thread->pool->backlog.length > 0);
    if (!closed || self->scheduler->cpus.runnable.count < self->scheduler->cpus.count)
        return 0;
    int64_t bits = (int64_t)mix_nth(~self->spec->seed, thread->task.id);
    return MIN(work_ns, slice_ns) * (double)bits * 0x1p-63;
}

/* The profiled sleep joins a last block step, or follows the steps. Returns the profiled work. */
static int64_t add_profiled_costs(const task_player *self, model_thread *thread) {
    task_costs extra;
    generate_costs(&self->profiled, thread->task.id, &extra);
    unsigned count = thread->work->step_count;
    if (count > 0 && thread->work->steps[count - 1].kind == STEP_BLOCK)
        thread->costs.step_ns[count - 1] += extra.step_ns[1];
    else
        thread->last_sleep_ns = extra.step_ns[1];
    return extra.step_ns[0];
}

/* Returns the work that opens the task: its first step if that computes, and its overheads.
 * Switching threads and submitting cost CPU time, but on a spare CPU they delay nobody: their
 * delays are the calibrated ones. So they lengthen the task only when it takes the last CPU. */
static double begin(task_player *self, model_thread *thread) {
    const model_costs *costs = &self->scheduler->costs;
    const task_spec *task = thread->work = workload_task(self->spec, thread->task.class_index);
    model_cpus *cpus = &self->scheduler->cpus;
    thread->since_ns = cpus->now_ns;
    thread->failed = false;
    thread->last_sleep_ns = 0;
    draws_take(&self->draws, thread->task.class_index, thread->task.id, &thread->costs);

    unsigned count = thread->step_count = self->step_counts[thread->task.class_index];
    thread->steps_begun = count > 0 && task->steps[0].kind == STEP_COMPUTE;
    int64_t first_ns = thread->steps_begun ? thread->costs.step_ns[0] : 0, later_ns = 0;
    if (G_UNLIKELY(self->profiled.task.step_count > 0))
        first_ns += add_profiled_costs(self, thread);
    int sleeps = 0;
    for (unsigned i = thread->steps_begun; i < count; i++) {
        if (step_computes(task->steps[i].kind))
            later_ns += thread->costs.step_ns[i];
        else
            sleeps += thread->costs.step_ns[i] > 0 || task->steps[i].kind == STEP_CALL;
    }
    double overhead_ns = thread->owed_ns + costs->dispatch_ns + sleeps * costs->switch_cpu_ns;
    double work_ns = (double)first_ns * (1 + costs->slowdown);
    thread->owed_ns = 0;
    thread->cpu_ns = overhead_ns + work_ns + (double)later_ns * (1 + costs->slowdown);

    work_ns += unfairness_ns(self, thread, work_ns);
    if (workload_is_timed(self->spec) && !task_is_called(&thread->task))
        overhead_ns += costs->switch_cpu_ns; /* the submitter slept until the task was due */
    if (cpus->runnable.count + 1 >= cpus->count || first_ns == 0)
        return work_ns + overhead_ns;
    cpus->left_ns -= overhead_ns;
    return work_ns;
}

static void sleep_for(task_player *self, model_thread *thread, int64_t ns) {
    if (G_UNLIKELY(self->spec->incident.kind != INCIDENT_NONE))
        ns = incident_sleep_ns(self->spec, scheduler_now_ns(self->scheduler), ns);
    scheduler_resume_in(self->scheduler, thread, EVENT_STEP_DONE,
                        (double)ns + self->scheduler->costs.oversleep_ns);
}

static void spend_time(task_player *self, model_thread *thread, unsigned step) {
    int64_t ns = thread->costs.step_ns[step];
    if (step_computes(thread->work->steps[step].kind))
        cpus_compute(&self->scheduler->cpus, &thread->event,
                     (double)ns * (1 + self->scheduler->costs.slowdown));
    else
        sleep_for(self, thread, ns);
}

/* True if the step is over at once. */
static bool begin_step(task_player *self, model_thread *thread, unsigned index) {
    const task_step *step = &thread->work->steps[index];
    if (G_UNLIKELY(step->kind == STEP_CALL)) {
        thread->call = (model_call){0};
        return service_call(self->service, thread);
    }
    if (thread->costs.step_ns[index] == 0)
        return true;
    if ((step->kind != STEP_LOCK && step->kind != STEP_HOLD) ||
        acquire(self, step->kind == STEP_LOCK ? &self->lock : &self->resources[step->resource],
                thread))
        spend_time(self, thread, index);
    return false;
}

bool task_advance(task_player *self, model_thread *thread) {
    model_cpus *cpus = &self->scheduler->cpus;
    if (thread->event.kind == EVENT_BEGIN) {
        double work_ns = begin(self, thread);
        if (work_ns > 0) {
            cpus_compute(cpus, &thread->event, work_ns);
            return false;
        }
    } else if (thread->event.kind == EVENT_GRANTED) {
        end_wait(self, thread);
        spend_time(self, thread, thread->steps_begun - 1);
        return false;
    } else if (thread->held) {
        release(self, thread);
    } else if (thread->event.kind == EVENT_CALL_ON && !service_call(self->service, thread)) {
        return false;
    }
    /* Even steps that take no time need a CPU, and a pause has none. */
    if (G_UNLIKELY(cpus->count == 0)) {
        cpus_compute(cpus, &thread->event, 0);
        return false;
    }
    while (thread->steps_begun < thread->step_count && !thread->failed)
        if (!begin_step(self, thread, thread->steps_begun++))
            return false;
    if (G_LIKELY(thread->last_sleep_ns == 0))
        return true;
    sleep_for(self, thread, thread->last_sleep_ns);
    thread->last_sleep_ns = 0;
    return false;
}
