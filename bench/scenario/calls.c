#include "bench/scenario/calls.h"

/* Tasks of `callee` that one task of `caller` submits itself. */
static unsigned direct_calls(const workload_spec *spec, unsigned caller, unsigned callee) {
    const task_spec *task = workload_task(spec, caller);
    unsigned count = 0;
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
        count += step->kind == STEP_CALL && step->callee == callee ? step->count : 0;
    return count;
}

unsigned calls_tasks_under(const workload_spec *spec, unsigned caller, unsigned callee) {
    const task_spec *task = workload_task(spec, caller);
    unsigned tasks = caller == callee;
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
        if (step->kind == STEP_CALL)
            tasks += step->count * calls_tasks_under(spec, step->callee, callee);
    return tasks;
}

double calls_tasks_of_class(const workload_spec *spec, unsigned class_index) {
    double tasks = workload_share_of(spec, class_index);
    for (unsigned caller = 0; caller < spec->class_count; caller++) {
        unsigned count = direct_calls(spec, caller, class_index);
        tasks += count ? count * calls_tasks_of_class(spec, caller) : 0;
    }
    return tasks;
}

double calls_tasks_in_pool(const workload_spec *spec, unsigned pool) {
    double tasks = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++)
        tasks += workload_pool_of(spec, i) == pool ? calls_tasks_of_class(spec, i) : 0;
    return tasks;
}

unsigned calls_widest(const workload_spec *spec, unsigned pool) {
    unsigned widest = 0;
    for (unsigned caller = 0; caller < spec->class_count; caller++) {
        const task_spec *task = workload_task(spec, caller);
        for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
            if (step->kind == STEP_CALL && workload_pool_of(spec, step->callee) == pool)
                widest = MAX(widest, step->count);
    }
    return widest;
}

bool calls_reach(const workload_spec *spec, unsigned class_index, unsigned pool) {
    bool reaches = workload_pool_of(spec, class_index) == pool;
    for (unsigned callee = 0; callee < spec->class_count && !reaches; callee++)
        reaches = direct_calls(spec, class_index, callee) && calls_reach(spec, callee, pool);
    return reaches;
}

/* Of a set of pools, those whose tasks they wait for. Each pool is a bit. */
static unsigned awaited_by(const workload_spec *spec, unsigned pools) {
    unsigned awaited = 0;
    for (unsigned caller = 0; caller < spec->class_count; caller++)
        for (unsigned callee = 0; callee < spec->class_count; callee++)
            if (pools >> workload_pool_of(spec, caller) & 1 && direct_calls(spec, caller, callee))
                awaited |= 1U << workload_pool_of(spec, callee);
    return awaited;
}

bool calls_form_cycle(const workload_spec *spec, unsigned pool) {
    unsigned awaited = 0;
    for (unsigned hops = workload_pool_count(spec); hops > 0; hops--)
        awaited = awaited_by(spec, awaited | 1U << pool);
    return awaited >> pool & 1;
}
