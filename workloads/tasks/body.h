/* What a task does, and what tasks share while they do it. */
#ifndef WORKLOADS_TASKS_BODY_H
#define WORKLOADS_TASKS_BODY_H

#include "workloads/machine/placement.h"
#include "workloads/model/generator.h"
#include "workloads/tasks/downstream.h"

typedef struct task_body task_body;

/* With cpu_steps_per_ns 0, calibrates if the spec has any work. `where` may be NULL. */
task_body *task_body_new(const workload_spec *spec, double cpu_steps_per_ns, placement *where,
                         GError **error);
void task_body_free(task_body *body);

/* When the warm-up starts, on the monotonic clock. An incident is timed from there. */
void task_body_set_origin(task_body *body, int64_t origin_ns);

/* Nobody waits for any task any more, so from now on they skip what they have left to do. Only
 * time-outs and deadlocks leave such tasks. */
void task_body_cut(task_body *body);
bool task_body_is_cut(const task_body *body);

/* Sleeps through all but the last moment before `until_ns`. False, and soon, after a cut. */
bool task_body_doze(const task_body *body, int64_t until_ns);

/* The `alloc` part of a task: allocated by its producer, and freed by task_begin or free. */
typedef struct {
    uint64_t number;
    unsigned char rest[];
} task_payload;

/* Ends the process if there is no memory, as that is the trial's limit at work. */
task_payload *task_payload_new(size_t bytes, uint64_t number);

/* One task on its way through its steps. It must not be moved. */
typedef struct {
    uint64_t id;
    const task_step *steps;
    const int64_t *step_ns;
    unsigned next, count;
    int status; /* the plug-in's result, or 0 */
    task_costs drawn;
} task_progress;

/* `payload` may be NULL. */
void task_begin(task_body *body, task_progress *task, unsigned class_index, uint64_t id,
                task_payload *payload);

/* Returns false at the task's end, or true at a call, steps[next - 1], which is for the caller of
 * this function to make. */
bool task_continue(task_body *body, task_progress *task);

/* The whole of a task of a dispatch shape, which has no calls, pause or cut. Returns its status. */
int task_body_run(task_body *body, uint64_t number, task_payload *payload);

/* What a task that never blocks keeps between task_resume's calls. Zeroed, but for its waker. */
typedef struct {
    task_waker waker;
    enum { STAGE_NONE, STAGE_LOCKED, STAGE_QUEUED, STAGE_ASLEEP } stage;
    int64_t until_ns;
    downstream_waiter place;
} task_suspension;

enum {
    TASK_ENDED = 0,
    TASK_WANTS_LOCK = -1,  /* resume it once, holding a lock that all such tasks share */
    TASK_AWAITS_WAKE = -2, /* from its waker */
    TASK_YIELDS_LOCK = -3, /* resume it at once, without that lock */
    TASK_CALLS = -4,
};

/* Like task_continue, but where that would wait it returns one of the above, or else the
 * nanoseconds to sleep. */
int64_t task_resume(task_body *body, task_progress *task, task_suspension *state);

#endif
