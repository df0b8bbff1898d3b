#include "workloads/tasks/body.h"

#include "workloads/clock.h"
#include "workloads/mix.h"
#include "workloads/model/generator.h"
#include "workloads/tasks/cpu_work.h"
#include "workloads/tasks/downstream.h"
#include "workloads/tasks/plugin.h"
#include "workloads/tasks/working_set.h"

#include <stdalign.h>

struct task_body {
    const workload_spec *spec;
    double cpu_steps_per_ns;
    bool costs_vary;
    task_costs fixed_costs;
    unsigned step_count; /* without those at the end that never do anything */
    working_set *memory;
    task_plugin plugin;
    /* Written by tasks, so kept off the lines that they only read. */
    alignas(128) pthread_mutex_t lock;
    alignas(128) downstream resource;
};

/* Takes what tasks read, so that the compiler keeps the reading. */
static _Thread_local volatile uint64_t sink;

task_body *task_body_new(const workload_spec *spec, double cpu_steps_per_ns, placement *where,
                         GError **error) {
    const task_spec *task = &spec->task;
    task_body *body = g_aligned_alloc0(1, sizeof *body, alignof(task_body));
    body->spec = spec;
    bool computes = false;
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++) {
        bool logged = step_is_logged(spec, step);
        bool takes_time = logged || !distribution_is_zero(&step->time);
        if (takes_time || step->kind >= STEP_MEMORY)
            body->step_count = step - task->steps + 1;
        computes |= takes_time && step_computes(step->kind);
        body->costs_vary |= logged || step->time.kind != DISTRIBUTION_CONSTANT;
    }
    body->cpu_steps_per_ns =
        cpu_steps_per_ns == 0 && computes ? cpu_work_calibrate() : cpu_steps_per_ns;
    generate_costs(spec, 0, &body->fixed_costs);
    pthread_mutex_init(&body->lock, NULL);
    downstream_init(&body->resource, task->downstream_slots);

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
    downstream_destroy(&body->resource);
    pthread_mutex_destroy(&body->lock);
    g_aligned_free(body);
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

static void compute(const task_body *body, int64_t ns) {
    cpu_work((uint64_t)((double)ns * body->cpu_steps_per_ns));
}

/* Returns the plug-in's result, or 0. */
static int perform(task_body *body, step_kind kind, int64_t ns, uint64_t number) {
    switch (__builtin_expect(kind, STEP_COMPUTE)) {
    case STEP_COMPUTE:
        compute(body, ns);
        break;
    case STEP_LOCK:
        pthread_mutex_lock(&body->lock);
        compute(body, ns);
        pthread_mutex_unlock(&body->lock);
        break;
    case STEP_HOLD:
        downstream_acquire(&body->resource);
        clock_sleep_for(ns);
        downstream_release(&body->resource);
        break;
    case STEP_BLOCK:
        clock_sleep_for(ns);
        break;
    case STEP_MEMORY:
        sink = working_set_visit(body->memory, mix_nth(body->spec->seed, number));
        break;
    case STEP_PLUGIN:
        return body->plugin.task(body->plugin.state, number);
    case STEP_CALL:
        g_assert_not_reached();
    }
    return 0;
}

int task_body_run(task_body *body, uint64_t number, task_payload *payload) {
    const task_spec *task = &body->spec->task;
    const int64_t *step_ns = body->fixed_costs.step_ns;
    task_costs drawn;
    if (body->costs_vary) {
        generate_costs(body->spec, number, &drawn);
        step_ns = drawn.step_ns;
    }
    if (payload)
        consume(payload, task->alloc_bytes);
    int status = 0;
    for (unsigned i = 0; i < body->step_count; i++)
        if (step_ns[i] || task->steps[i].kind >= STEP_MEMORY)
            status |= perform(body, task->steps[i].kind, step_ns[i], number);
    return status;
}
