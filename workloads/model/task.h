/* What a task does: a list of steps. tasks/body.c performs them, the simulator plays them, and
 * demand.c adds them up. */
#ifndef WORKLOADS_MODEL_TASK_H
#define WORKLOADS_MODEL_TASK_H

#include "workloads/model/distribution.h"

#include <stddef.h>

enum { TASK_MAX_STEPS = 16, TASK_MAX_CALL_COUNT = 256 };

typedef enum {
    STEP_COMPUTE, /* calibrated work */
    STEP_LOCK,    /* work, while holding one mutex that all tasks share */
    STEP_HOLD,    /* asleep, while holding a unit of a resource */
    STEP_BLOCK,   /* asleep */
    STEP_MEMORY,  /* from here on they take no set time, and the simulator profiles them */
    STEP_PLUGIN,
    STEP_CALL, /* submits tasks of another class, and keeps its thread until they have ended */
} step_kind;

enum { STEP_KINDS = STEP_CALL + 1 };

typedef struct {
    step_kind kind;
    uint8_t nth;      /* among the steps of its kind, from 0 */
    uint8_t resource; /* STEP_HOLD */
    uint8_t callee;   /* STEP_CALL: a class */
    uint16_t count;   /* STEP_CALL */
    distribution time;
} task_step;

typedef enum { MEMORY_NONE, MEMORY_STREAM, MEMORY_CHASE } memory_kind;

typedef struct {
    memory_kind kind;
    size_t working_set_bytes; /* shared by all tasks */
    size_t bytes_per_task;    /* 0: 64 KiB, or the whole working set if that is smaller */
} memory_spec;

/* Zeroed, it does nothing. A log's times replace those of the first compute and block steps. */
typedef struct {
    size_t alloc_bytes; /* allocated and written by the producer; read and freed by the worker */
    memory_spec memory;
    const char *plugin_path;     /* a shared object that implements <poolbench_plugin.h> */
    const char *plugin_argument; /* handed to its set-up; may be NULL */
    unsigned downstream_slots;   /* the units of the one resource of a spec that names none */
    unsigned step_count;
    task_step steps[TASK_MAX_STEPS];
} task_spec;

/* There must be room for it. */
void task_add_step(task_spec *task, step_kind kind, distribution time);
void task_add_hold(task_spec *task, unsigned resource, distribution time);
void task_add_call(task_spec *task, unsigned callee, unsigned count);

/* A task as flat settings give it: at most one of each step, in this order. */
typedef struct {
    size_t alloc_bytes;
    distribution cpu;
    memory_spec memory;
    const char *plugin_path, *plugin_argument;
    distribution lock;
    unsigned downstream_slots;
    distribution downstream, block;
} task_parts;

/* Begins with a compute step and ends with a block step, even if they take no time. */
task_spec task_of_parts(const task_parts *parts);

#define TASK_OF(...) task_of_parts(&(task_parts){__VA_ARGS__})

/* The mean time that a task spends in its steps of one kind, and in all of them. */
double task_mean_ns(const task_spec *task, step_kind kind);
double task_spec_mean_ns(const task_spec *task);

bool task_spec_is_empty(const task_spec *task);

static inline bool step_computes(step_kind kind) {
    return kind == STEP_COMPUTE || kind == STEP_LOCK;
}

#endif
