#include "workloads/driver/calls.h"

#include "workloads/clock.h"

/* How often a caller looks whether the run was cut, which is what ends a deadlock. */
enum { LOOK_NS = 250000000 };

static void book_wait(ledger *own, const long_ticket *caller, int event) {
    if (current_run.may_deadlock && caller->thread_pool != NO_POOL)
        ledger_count(&ledger_waits(own)->callers[caller->thread_pool][caller->callee_pool][event],
                     1);
}

void call_count_down(ledger *own, long_ticket *caller, bool failed) {
    if (failed)
        atomic_store(&caller->call_failed, true);
    if (atomic_fetch_sub(&caller->calls_left, 1) == 1) {
        /* Booked here, since a caller that has yet to get a CPU is no longer waiting. */
        book_wait(own, caller, WAITS_ENDED);
        waiter_release(&caller->call_waiter);
    }
    ticket_release(&caller->base);
}

void call_begin(timed_progress *task, unsigned thread_pool, task_waker waker) {
    const workload_spec *spec = current_run.spec;
    ledger *own = books_ledger();
    long_ticket *caller = (long_ticket *)task->issued;
    unsigned at = task->steps.next - 1;
    const task_step *step = &task->steps.steps[at];

    caller->thread_pool = thread_pool;
    caller->callee_pool = workload_pool_of(spec, step->callee);
    atomic_store(&caller->call_failed, false);
    waiter_init(&caller->call_waiter, waker);
    /* The caller's own count keeps the call open until it has submitted them all. */
    atomic_store(&caller->calls_left, step->count + 1);
    atomic_fetch_add(&caller->base.holders, step->count);
    for (unsigned nth = 0; nth < step->count; nth++) {
        uint64_t id = task_id_of_call(caller->base.id, at, nth);
        long_ticket *called =
            (long_ticket *)timed_issue(own, id, step->callee, caller->base.first_due_ns);
        called->caller = caller;
        called->due_ns = clock_now_ns();
        timed_submit(own, &called->base, ticket_facts_of(&called->base, false),
                     generate_priority(spec, id));
    }
    if (atomic_fetch_sub(&caller->calls_left, 1) == 1)
        sem_post(&caller->call_waiter.released);
    else
        book_wait(own, caller, WAITS_BEGUN);
}

static bool is_over(timed_progress *task, bool released) {
    if (released && atomic_load(&((long_ticket *)task->issued)->call_failed)) {
        task->call_failed = true;
        task->steps.next = task->steps.count;
    }
    return released || run_is_cut();
}

bool call_try_end(timed_progress *task) {
    return is_over(task, sem_trywait(&((long_ticket *)task->issued)->call_waiter.released) == 0);
}

void call_await(timed_progress *task) {
    sem_t *released = &((long_ticket *)task->issued)->call_waiter.released;
    struct timespec look;
    do
        look = clock_timespec(clock_read_ns(CLOCK_REALTIME) + LOOK_NS);
    while (!is_over(task, sem_timedwait(released, &look) == 0));
}
