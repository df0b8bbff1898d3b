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
    working_set *memory;
    task_plugin plugin;
    /* Written by tasks, so kept off the lines that they only read. */
    alignas(128) pthread_mutex_t lock;
    alignas(128) downstream resource;
};

/* Takes what tasks read, so that the compiler keeps the reading. */
static _Thread_local volatile uint64_t sink;

static bool costs_vary(const workload_spec *spec) {
    const task_spec *task = &spec->task;
    return spec->load == LOAD_LOG || task->cpu.kind != DISTRIBUTION_CONSTANT ||
           task->lock.kind != DISTRIBUTION_CONSTANT || task->block.kind != DISTRIBUTION_CONSTANT ||
           task->downstream.kind != DISTRIBUTION_CONSTANT;
}

static bool computes(const workload_spec *spec) {
    return !distribution_is_zero(&spec->task.cpu) || !distribution_is_zero(&spec->task.lock) ||
           (spec->load == LOAD_LOG && spec->log->has_cpu);
}

task_body *task_body_new(const workload_spec *spec, double cpu_steps_per_ns, placement *where,
                         GError **error) {
    const task_spec *task = &spec->task;
    task_body *body = g_aligned_alloc0(1, sizeof *body, alignof(task_body));
    body->spec = spec;
    body->cpu_steps_per_ns =
        cpu_steps_per_ns == 0 && computes(spec) ? cpu_work_calibrate() : cpu_steps_per_ns;
    body->costs_vary = costs_vary(spec);
    body->fixed_costs = generate_costs(spec, 0);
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

int task_body_run(task_body *body, uint64_t number, task_payload *payload) {
    task_costs costs = body->costs_vary ? generate_costs(body->spec, number) : body->fixed_costs;
    int status = 0;
    if (payload)
        consume(payload, body->spec->task.alloc_bytes);
    if (costs.cpu_ns)
        compute(body, costs.cpu_ns);
    if (body->memory)
        sink = working_set_visit(body->memory, mix_nth(body->spec->seed, number));
    if (body->plugin.task)
        status = body->plugin.task(body->plugin.state, number);
    if (costs.lock_ns) {
        pthread_mutex_lock(&body->lock);
        compute(body, costs.lock_ns);
        pthread_mutex_unlock(&body->lock);
    }
    if (costs.downstream_ns) {
        downstream_acquire(&body->resource);
        clock_sleep_for(costs.downstream_ns);
        downstream_release(&body->resource);
    }
    if (costs.block_ns)
        clock_sleep_for(costs.block_ns);
    return status;
}
