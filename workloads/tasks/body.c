#include "workloads/tasks/body.h"

#include "workloads/clock.h"
#include "workloads/mix.h"
#include "workloads/model/incident.h"
#include "workloads/tasks/cpu_work.h"
#include "workloads/tasks/plugin.h"
#include "workloads/tasks/working_set.h"

#include <stdalign.h>
#include <stdatomic.h>

/* How long a task computes or sleeps before it looks for a pause or a cut. */
enum { WORK_SLICE_NS = 200000, SLEEP_SLICE_NS = 100000000 };

typedef struct {
    bool costs_vary;
    unsigned step_count; /* without those at the end that never do anything */
    task_costs fixed_costs;
} class_plan;

struct task_body {
    const workload_spec *spec;
    double cpu_steps_per_ns;
    int64_t origin_ns;
    bool interruptible; /* by a pause or a cut */
    atomic_bool cut;
    working_set *memory;
    task_plugin plugin;
    class_plan classes[WORKLOAD_MAX_CLASSES];
    /* Written by tasks, so kept off the lines that they only read. */
    alignas(128) pthread_mutex_t lock;
    struct {
        alignas(128) downstream units;
    } resources[WORKLOAD_MAX_RESOURCES];
};

/* Takes what tasks read, so that the compiler keeps the reading. */
static _Thread_local volatile uint64_t sink;

/* Returns whether the class computes. */
static bool plan_class(const workload_spec *spec, unsigned class_index, class_plan *plan) {
    const task_spec *task = workload_task(spec, class_index);
    bool computes = false;
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++) {
        bool logged = step_is_logged(spec, step);
        bool takes_time = logged || !distribution_is_zero(&step->time);
        if (takes_time || step->kind >= STEP_MEMORY)
            plan->step_count = step - task->steps + 1;
        computes |= takes_time && step_computes(step->kind);
        plan->costs_vary |= logged || step->time.kind != DISTRIBUTION_CONSTANT;
    }
    generate_class_costs(spec, class_index, 0, &plan->fixed_costs);
    return computes;
}

task_body *task_body_new(const workload_spec *spec, double cpu_steps_per_ns, placement *where,
                         GError **error) {
    const task_spec *task = &spec->task;
    task_body *body = g_aligned_alloc0(1, sizeof *body, alignof(task_body));
    body->spec = spec;
    body->interruptible = spec->incident.kind == INCIDENT_PAUSE || spec->callers.timeout_ns > 0 ||
                          workload_has_calls(spec);
    bool computes = false;
    for (unsigned i = 0; i < workload_class_count(spec); i++)
        computes |= plan_class(spec, i, &body->classes[i]);
    body->cpu_steps_per_ns =
        cpu_steps_per_ns == 0 && computes ? cpu_work_calibrate() : cpu_steps_per_ns;
    pthread_mutex_init(&body->lock, NULL);
    for (unsigned i = 0; i < workload_resource_count(spec); i++)
        downstream_init(&body->resources[i].units, workload_resource_units(spec, i));

    bool ready = !task->plugin_path ||
                 plugin_open(&body->plugin, task->plugin_path, task->plugin_argument, error);
    if (ready && task->memory.kind != MEMORY_NONE) {
        body->memory = working_set_new(&task->memory, where, error);
        ready = body->memory != NULL;
    }
    if (ready)
        return body;
    task_body_free(body);
    return NULL;
}

void task_body_free(task_body *body) {
    if (!body)
        return;
    working_set_free(body->memory);
    plugin_close(&body->plugin);
    for (unsigned i = 0; i < workload_resource_count(body->spec); i++)
        downstream_destroy(&body->resources[i].units);
    pthread_mutex_destroy(&body->lock);
    g_aligned_free(body);
}

void task_body_set_origin(task_body *body, int64_t origin_ns) {
    body->origin_ns = origin_ns;
}

void task_body_cut(task_body *body) {
    atomic_store(&body->cut, true);
}

bool task_body_is_cut(const task_body *body) {
    return atomic_load(&body->cut);
}

bool task_body_doze(const task_body *body, int64_t until_ns) {
    while (!task_body_is_cut(body) && until_ns - clock_now_ns() > 2 * SLEEP_SLICE_NS)
        clock_sleep_for(SLEEP_SLICE_NS);
    return !task_body_is_cut(body);
}

task_payload *task_payload_new(size_t bytes, uint64_t number) {
    bytes = MAX(bytes, sizeof(task_payload));
    task_payload *payload = malloc(bytes);
    if (!payload)
        abort();
    payload->number = number;
    memset(payload->rest, 1, bytes - sizeof *payload);
    return payload;
}

static void consume(task_payload *payload, size_t bytes) {
    uint64_t sum = 0;
    for (size_t at = 0; at + sizeof *payload < bytes; at += 64)
        sum += payload->rest[at];
    sink = sum;
    free(payload);
}

static void sleep_until(const task_body *body, int64_t until_ns) {
    if (!body->interruptible || task_body_doze(body, until_ns))
        clock_sleep_until(until_ns);
}

/* When a block or hold step of `ns` ends, if it begins now. */
static int64_t sleep_end_ns(const task_body *body, int64_t ns) {
    int64_t now_ns = clock_now_ns();
    return now_ns + incident_sleep_ns(body->spec, now_ns - body->origin_ns, ns);
}

static int64_t pause_left_ns(const task_body *body) {
    if (body->spec->incident.kind != INCIDENT_PAUSE)
        return 0;
    int64_t now_ns = clock_now_ns() - body->origin_ns;
    return incident_resume_ns(body->spec, now_ns) - now_ns;
}

/* Sits out a pause. False if the task is to skip the rest. */
static bool may_go_on(const task_body *body) {
    if (G_LIKELY(!body->interruptible))
        return true;
    if (pause_left_ns(body) > 0)
        sleep_until(body, body->origin_ns + incident_end_ns(body->spec));
    return !task_body_is_cut(body);
}

static inline void compute(const task_body *body, int64_t ns) {
    for (; G_UNLIKELY(body->interruptible) && ns > WORK_SLICE_NS; ns -= WORK_SLICE_NS) {
        cpu_work((uint64_t)(WORK_SLICE_NS * body->cpu_steps_per_ns));
        if (!may_go_on(body))
            return;
    }
    cpu_work((uint64_t)((double)ns * body->cpu_steps_per_ns));
}

/* Returns the plug-in's result, or 0. */
__attribute__((always_inline)) static inline int perform(task_body *body, const task_step *step,
                                                         int64_t ns, uint64_t id) {
    switch (__builtin_expect(step->kind, STEP_COMPUTE)) {
    case STEP_COMPUTE:
        compute(body, ns);
        break;
    case STEP_LOCK:
        pthread_mutex_lock(&body->lock);
        compute(body, ns);
        pthread_mutex_unlock(&body->lock);
        break;
    case STEP_HOLD:
        downstream_acquire(&body->resources[step->resource].units);
        sleep_until(body, sleep_end_ns(body, ns));
        downstream_release(&body->resources[step->resource].units);
        break;
    case STEP_BLOCK:
        sleep_until(body, sleep_end_ns(body, ns));
        break;
    case STEP_MEMORY:
        sink = working_set_visit(body->memory, mix_nth(body->spec->seed, id));
        break;
    case STEP_PLUGIN:
        return body->plugin.task(body->plugin.state,
                                 body->spec->callers.retries ? task_id_number(id) : id);
    case STEP_CALL:
        break;
    }
    return 0;
}

/* Consumes the payload, and returns the times of the task's steps, which may be in `drawn`. */
static inline const int64_t *prepare(const task_body *body, unsigned class_index, uint64_t id,
                                     task_payload *payload, task_costs *drawn) {
    const class_plan *plan = &body->classes[class_index];
    if (payload)
        consume(payload, body->spec->task.alloc_bytes);
    if (!plan->costs_vary)
        return plan->fixed_costs.step_ns;
    generate_class_costs(body->spec, class_index, id, drawn);
    return drawn->step_ns;
}

static inline bool does_nothing(const task_step *step, int64_t ns) {
    return ns == 0 && step->kind < STEP_MEMORY;
}

void task_begin(task_body *body, task_progress *task, unsigned class_index, uint64_t id,
                task_payload *payload) {
    task->id = id;
    task->steps = workload_task(body->spec, class_index)->steps;
    task->step_ns = prepare(body, class_index, id, payload, &task->drawn);
    task->next = 0;
    task->count = body->classes[class_index].step_count;
    task->status = 0;
}

bool task_continue(task_body *body, task_progress *task) {
    while (may_go_on(body) && task->next < task->count) {
        const task_step *step = &task->steps[task->next];
        int64_t ns = task->step_ns[task->next++];
        if (step->kind == STEP_CALL)
            return true;
        if (!does_nothing(step, ns))
            task->status |= perform(body, step, ns, task->id);
    }
    return false;
}

int task_body_run(task_body *body, uint64_t number, task_payload *payload) {
    const task_step *steps = body->spec->task.steps;
    task_costs drawn;
    const int64_t *step_ns = prepare(body, 0, number, payload, &drawn);
    int status = 0;
    for (unsigned i = 0; i < body->classes[0].step_count; i++)
        if (!does_nothing(&steps[i], step_ns[i]))
            status |= perform(body, &steps[i], step_ns[i], number);
    return status;
}

/* A block or hold step. Returns what it waits for, or 0 when it is done. */
static int64_t resume_sleep(task_body *body, const task_step *step, int64_t ns,
                            task_suspension *state) {
    bool holds = step->kind == STEP_HOLD;
    downstream *held = &body->resources[step->resource].units;
    if (holds && state->stage == STAGE_NONE &&
        !downstream_take_or_queue(held, &state->place, state->waker))
        state->stage = STAGE_QUEUED;
    if (state->stage == STAGE_QUEUED && sem_trywait(&state->place.turn.released) != 0)
        return TASK_AWAITS_WAKE;
    if (state->stage != STAGE_ASLEEP) {
        state->stage = STAGE_ASLEEP;
        state->until_ns = sleep_end_ns(body, ns);
    }
    int64_t left_ns = state->until_ns - clock_now_ns();
    if (left_ns > 0 && !task_body_is_cut(body))
        return body->interruptible ? MIN(left_ns, 2 * SLEEP_SLICE_NS) : left_ns;
    if (holds)
        downstream_release(held);
    return 0;
}

int64_t task_resume(task_body *body, task_progress *task, task_suspension *state) {
    for (;; task->next++, state->stage = STAGE_NONE) {
        if (state->stage == STAGE_NONE) {
            int64_t paused_ns = pause_left_ns(body);
            if (paused_ns > 0)
                return paused_ns;
            if (task->next == task->count || task_body_is_cut(body))
                return TASK_ENDED;
        }
        const task_step *step = &task->steps[task->next];
        int64_t ns = task->step_ns[task->next];
        if (does_nothing(step, ns))
            continue;
        if (step->kind == STEP_HOLD || step->kind == STEP_BLOCK) {
            int64_t awaited = resume_sleep(body, step, ns, state);
            if (awaited)
                return awaited;
            continue;
        }
        if (step->kind == STEP_LOCK && state->stage == STAGE_NONE) {
            state->stage = STAGE_LOCKED;
            return TASK_WANTS_LOCK;
        }
        task->status |= perform(body, step, ns, task->id);
        if (step->kind == STEP_LOCK || step->kind == STEP_CALL) {
            task->next++;
            state->stage = STAGE_NONE;
            return step->kind == STEP_CALL ? TASK_CALLS : TASK_YIELDS_LOCK;
        }
    }
}
