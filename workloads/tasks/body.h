/* What a task does, and what tasks share while they do it. */
#ifndef WORKLOADS_TASKS_BODY_H
#define WORKLOADS_TASKS_BODY_H

#include "workloads/machine/placement.h"
#include "workloads/model/spec.h"

typedef struct task_body task_body;

/* With cpu_steps_per_ns 0, calibrates if the spec has any work. `where` may be NULL. */
task_body *task_body_new(const workload_spec *spec, double cpu_steps_per_ns, placement *where,
                         GError **error);
void task_body_free(task_body *body);

/* The `alloc` part of a task: allocated by its producer, and freed by task_body_run or free. */
typedef struct {
    uint64_t number;
    unsigned char rest[];
} task_payload;

/* Ends the process if there is no memory, as that is the trial's limit at work. */
task_payload *task_payload_new(size_t bytes, uint64_t number);

/* `payload` may be NULL. Returns the plug-in's result, or 0. */
int task_body_run(task_body *body, uint64_t number, task_payload *payload);

#endif
