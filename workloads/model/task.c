#include "workloads/model/task.h"

#include <glib.h>

void task_add_step(task_spec *task, step_kind kind, distribution time) {
    g_assert(task->step_count < TASK_MAX_STEPS);
    unsigned nth = 0;
    for (unsigned i = 0; i < task->step_count; i++)
        nth += task->steps[i].kind == kind;
    task->steps[task->step_count++] = (task_step){.kind = kind, .nth = nth, .time = time};
}

void task_add_hold(task_spec *task, unsigned resource, distribution time) {
    task_add_step(task, STEP_HOLD, time);
    task->steps[task->step_count - 1].resource = resource;
}

void task_add_call(task_spec *task, unsigned callee, unsigned count) {
    task_add_step(task, STEP_CALL, (distribution){0});
    task->steps[task->step_count - 1].callee = callee;
    task->steps[task->step_count - 1].count = MIN(count, UINT16_MAX);
}

task_spec task_of_parts(const task_parts *parts) {
    task_spec task = {.alloc_bytes = parts->alloc_bytes,
                      .memory = parts->memory,
                      .plugin_path = parts->plugin_path,
                      .plugin_argument = parts->plugin_argument,
                      .downstream_slots = parts->downstream_slots};
    task_add_step(&task, STEP_COMPUTE, parts->cpu);
    if (parts->memory.kind != MEMORY_NONE)
        task_add_step(&task, STEP_MEMORY, (distribution){0});
    if (parts->plugin_path)
        task_add_step(&task, STEP_PLUGIN, (distribution){0});
    if (parts->lock.kind != DISTRIBUTION_CONSTANT || parts->lock.ns != 0)
        task_add_step(&task, STEP_LOCK, parts->lock);
    if (parts->downstream.kind != DISTRIBUTION_CONSTANT || parts->downstream.ns != 0)
        task_add_step(&task, STEP_HOLD, parts->downstream);
    task_add_step(&task, STEP_BLOCK, parts->block);
    return task;
}

double task_mean_ns(const task_spec *task, step_kind kind) {
    double sum = 0;
    for (unsigned i = 0; i < task->step_count; i++)
        sum += task->steps[i].kind == kind ? distribution_mean_ns(&task->steps[i].time) : 0;
    return sum;
}

double task_spec_mean_ns(const task_spec *task) {
    double sum = 0;
    for (unsigned i = 0; i < task->step_count; i++)
        sum += distribution_mean_ns(&task->steps[i].time);
    return sum;
}

bool task_spec_is_empty(const task_spec *task) {
    return task_spec_mean_ns(task) == 0 && task->alloc_bytes == 0 &&
           task->memory.kind == MEMORY_NONE && !task->plugin_path;
}
