#include "workloads/driver/resumable.h"

#include "workloads/driver/calls.h"
#include "workloads/driver/shapes/dispatch.h"

struct resumable_task {
    timed_progress timed; /* a dispatch shape uses only its `steps` */
    task_suspension suspension;
    bool in_call;
};

resumable_task *resumable_start(void *arg, void (*wake)(void *task)) {
    bool timed = workload_is_timed(current_run.spec);
    if (!current_run.plan.works || (!timed && run_is_over()))
        return NULL;
    resumable_task *task = g_new0(resumable_task, 1);
    task->suspension.waker = (task_waker){wake, task};
    if (timed) {
        timed_begin(&task->timed, arg);
    } else {
        ledger_add(books_ledger(), PHASE_MEASURED, BOOK_STARTED, 1);
        task_begin(current_run.body, &task->timed.steps, 0, dispatch_number(arg),
                   dispatch_payload(arg));
    }
    return task;
}

static void end(resumable_task *task) {
    const task_progress *steps = &task->timed.steps;
    if (task->timed.issued) {
        timed_end(&task->timed, false);
    } else {
        ledger_add(books_ledger(), PHASE_MEASURED, BOOK_FAILED, steps->status != 0);
        current_run.shape->empty_task(dispatch_bare_arg(steps->id));
    }
    g_free(task);
}

int64_t resumable_resume(resumable_task *task) {
    timed_progress *timed = &task->timed;
    for (;;) {
        if (task->in_call && !call_try_end(timed))
            return TASK_AWAITS_WAKE;
        task->in_call = false;
        int64_t next = task_resume(current_run.body, &timed->steps, &task->suspension);
        if (next == TASK_ENDED)
            end(task);
        if (next != TASK_CALLS)
            return next;
        task->in_call = true;
        call_begin(timed, workload_pool_of(current_run.spec, timed->issued->class_index),
                   task->suspension.waker);
    }
}
