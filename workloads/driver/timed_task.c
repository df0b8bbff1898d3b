#include "workloads/driver/timed_task.h"

#include "workloads/clock.h"
#include "workloads/driver/attempts.h"
#include "workloads/driver/calls.h"

/* Tells whoever waits for the task. Returns whether that answered a request. */
static inline bool report(ledger *own, ticket *issued, ticket_facts facts, request_fate fate,
                          int64_t now_ns) {
    if (!facts.called)
        return attempt_end(own, issued, facts, fate, now_ns);
    call_count_down(own, ((long_ticket *)issued)->caller, fate != REQUEST_COMPLETED);
    return false;
}

/* Last of all: once every task is settled, the run may end. */
static inline void settle(ledger *own, ticket *issued, ticket_facts facts, book_column how) {
    uint64_t id = issued->id;
    timed_book_unfinished(own, facts, WAITS_ENDED);
    ticket_release(issued);
    ledger_settle(own, facts.phase, how, id);
}

static void give_up(ticket *issued, request_fate fate) {
    ledger *own = books_ledger();
    ticket_facts facts = ticket_facts_of(issued, false);
    bool rejected = fate == REQUEST_REJECTED;
    free(issued->payload);
    if (facts.measured) {
        task_counts *counts = &ledger_class(own, facts.class_index)->tasks;
        counts->rejected += rejected;
        counts->dropped += !rejected;
    }
    report(own, issued, facts, fate, clock_now_ns());
    settle(own, issued, facts, rejected ? BOOK_REJECTED : BOOK_DROPPED);
}

void timed_reject(ticket *issued) {
    give_up(issued, REQUEST_REJECTED);
}

void timed_dispose(void *arg) {
    give_up(arg, REQUEST_DROPPED);
}

static inline void begin(ledger *own, timed_progress *task, ticket *issued, ticket_facts facts) {
    task->started_ns = clock_now_ns();
    task->issued = issued;
    task->call_failed = false;
    task->steps.status = 0;
    ledger_add(own, facts.phase, BOOK_STARTED, 1);
    if (!facts.plain && current_run.plan.works)
        task_begin(current_run.body, &task->steps, facts.class_index, issued->id, issued->payload);
}

static inline void record(ledger *own, const timed_progress *task, ticket_facts facts,
                          int64_t finished_ns, bool answered) {
    const ticket *issued = task->issued;
    int64_t due_ns = !facts.plain && current_run.long_tickets
                         ? ((const long_ticket *)issued)->due_ns
                         : issued->first_due_ns;
    int64_t latency_ns = answered ? finished_ns - issued->first_due_ns : NO_LATENCY;
    if (facts.called && !task->call_failed &&
        workload_only_calls(current_run.spec, facts.class_index))
        latency_ns = finished_ns - due_ns;
    own->service_ns += finished_ns - task->started_ns;
    lanes_record(current_run.lanes, own,
                 (task_timing){.latency_ns = latency_ns,
                               .queue_wait_ns = task->started_ns - due_ns,
                               .service_ns = finished_ns - task->started_ns,
                               .late_ns = issued->late_ns,
                               .class_index = facts.class_index,
                               .called = facts.called});
}

/* A client that the pool starves from the warm-up on makes no request in the window, yet it waits
 * through it. That wait counts, from no earlier than if the client had been served in its turn. */
static void record_straggler(ledger *own, const timed_progress *task, int64_t finished_ns) {
    int64_t earliest_ns = MIN(current_run.window.start_ns - current_run.round_ns, task->started_ns);
    int64_t due_ns = MAX(task->issued->first_due_ns, earliest_ns);
    lanes_record(current_run.lanes, own,
                 (task_timing){.latency_ns = finished_ns - due_ns,
                               .queue_wait_ns = task->started_ns - due_ns,
                               .service_ns = finished_ns - task->started_ns,
                               .class_index = task->issued->class_index});
}

static inline void end(ledger *own, const timed_progress *task, ticket_facts facts,
                       bool caller_ran) {
    ticket *issued = task->issued;
    const request_window *window = &current_run.window;
    int64_t finished_ns = current_run.plan.works ? clock_now_ns() : task->started_ns;
    /* Before the report, which may be the last that the cut waits for. */
    bool cut_short = !facts.plain && current_run.long_tickets && run_is_cut();
    bool failed = task->call_failed || task->steps.status != 0;
    bool answered = report(own, issued, facts,
                           task->call_failed ? REQUEST_REJECTED : REQUEST_COMPLETED, finished_ns);

    task_counts *counts = &ledger_class(own, facts.class_index)->tasks;
    bool in_window = finished_ns >= window->start_ns && finished_ns < window->end_ns;
    counts->in_window += in_window;
    own->tally.in_window += in_window && !facts.called;
    if (facts.measured) {
        counts->completed++;
        if (caller_ran) {
            counts->caller_ran++;
            own->attempts_caller_ran += !facts.called;
        }
        if (G_UNLIKELY(failed))
            counts->failed++;
        if (G_UNLIKELY(cut_short)) {
            counts->cut_short++;
        } else {
            own->tally.last_finished_ns = finished_ns;
            record(own, task, facts, finished_ns, answered);
        }
    } else if (current_run.round_ns > 0 && answered && finished_ns >= window->start_ns) {
        record_straggler(own, task, finished_ns);
    }
    if (cut_short && !facts.called)
        own->attempts_cut_short++;
    if (failed)
        ledger_add(own, facts.phase, BOOK_FAILED, 1);
    settle(own, issued, facts, BOOK_COMPLETED);
}

void timed_begin(timed_progress *task, ticket *issued) {
    begin(books_ledger(), task, issued, ticket_facts_of(issued, false));
}

void timed_end(timed_progress *task, bool caller_ran) {
    end(books_ledger(), task, ticket_facts_of(task->issued, false), caller_ran);
}

/* A failed call is the caller's to report: to a pool, a failure is a reason to end the worker. */
__attribute__((flatten)) static int run_here(ledger *own, ticket *issued, bool of_submitter) {
    timed_progress task;
    ticket_facts facts = ticket_facts_of(issued, false);
    begin(own, &task, issued, facts);
    bool caller_ran = of_submitter || own->calling;
    if (!own->calling)
        own->pool = of_submitter ? NO_POOL : ticket_pool(facts);
    while (current_run.plan.works && task_continue(current_run.body, &task.steps)) {
        own->calling++;
        call_begin(&task, own->pool, (task_waker){0});
        own->calling--;
        call_await(&task);
    }
    end(own, &task, facts, caller_ran);
    return task.steps.status;
}

static void *run_as_caller(void *issued) {
    run_here(books_ledger(), issued, true);
    return NULL;
}

/* A retrier stands for many callers. When the pool leaves one of them to run its own retry, that
 * takes a thread which the others do not wait for. */
int timed_run(void *arg) {
    ledger *own = books_ledger();
    pthread_t caller;
    if (G_UNLIKELY(own->of_retrier) && pthread_create(&caller, NULL, run_as_caller, arg) == 0) {
        pthread_detach(caller);
        return 0;
    }
    return run_here(own, arg, atomic_load_explicit(&own->of_submitter, memory_order_relaxed));
}

__attribute__((flatten)) int timed_run_plain(void *arg) {
    ledger *own = books_ledger();
    ticket *issued = arg;
    ticket_facts facts = ticket_facts_of(issued, true);
    timed_progress task;
    begin(own, &task, issued, facts);
    if (current_run.plan.works)
        task.steps.status = task_body_run(current_run.body, issued->id, issued->payload);
    end(own, &task, facts, atomic_load_explicit(&own->of_submitter, memory_order_relaxed));
    return task.steps.status;
}
