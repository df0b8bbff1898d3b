/* The pool's side of a timed load: a task, whether an attempt or a called one, is submitted, and
 * then run, refused or dropped. */
#ifndef WORKLOADS_DRIVER_TIMED_TASK_H
#define WORKLOADS_DRIVER_TIMED_TASK_H

#include "workloads/driver/run.h"

static inline ticket *timed_issue(ledger *own, uint64_t id, unsigned class_index,
                                  int64_t first_due_ns) {
    enum { WORKER_TICKETS_AT_FIRST = 8 };
    if (G_UNLIKELY(!own->tickets.newest))
        ticket_stock_init(&own->tickets, WORKER_TICKETS_AT_FIRST, run_ticket_bytes());
    ticket *issued = ticket_issue(&own->tickets);
    issued->id = id;
    issued->first_due_ns = first_due_ns;
    issued->late_ns = 0;
    issued->payload = NULL;
    issued->class_index = class_index;
    atomic_store_explicit(&issued->concluded, false, memory_order_relaxed);
    return issued;
}

/* What the books ask of a ticket, read once: a ledger's atomics keep the compiler from doing so. */
typedef struct {
    bool plain, called, measured;
    unsigned class_index;
    book_phase phase;
} ticket_facts;

static inline ticket_facts ticket_facts_of(const ticket *issued, bool plain) {
    bool called = !plain && issued->id & TASK_ID_CALLED;
    bool measured =
        request_is_measured(&current_run.window, (arrival){.due_ns = issued->first_due_ns});
    book_phase of_attempt = measured ? PHASE_MEASURED : PHASE_WARMUP;
    return (ticket_facts){plain, called, measured, plain ? 0 : issued->class_index,
                          called ? PHASE_CALLED : of_attempt};
}

static inline unsigned ticket_pool(ticket_facts facts) {
    return facts.plain ? 0 : workload_pool_of(current_run.spec, facts.class_index);
}

static inline void timed_book_unfinished(ledger *own, ticket_facts facts, int event) {
    if (!facts.plain && current_run.may_deadlock)
        ledger_count(&ledger_waits(own)->unfinished[ticket_pool(facts)][event], 1);
}

int timed_run(void *arg);
int timed_run_plain(void *arg);
void timed_reject(ticket *issued);
void timed_dispose(void *arg);

/* Hands one hold on the ticket to its class's pool. */
static inline void timed_submit(ledger *own, ticket *issued, ticket_facts facts, int priority) {
    ledger_add(own, facts.phase, BOOK_BALANCE, books_checksum(issued->id));
    ledger_add(own, facts.phase, BOOK_OFFERED, 1);
    if (facts.measured)
        ledger_class(own, facts.class_index)->tasks.offered++;
    timed_book_unfinished(own, facts, WAITS_BEGUN);
    const workload_pool *pool = &current_run.pools[ticket_pool(facts)];
    if (pool->submit(pool->handle, facts.plain ? timed_run_plain : timed_run, issued, priority) !=
        0)
        timed_reject(issued);
}

typedef struct {
    ticket *issued;
    int64_t started_ns;
    bool call_failed;
    task_progress steps;
} timed_progress;

/* For a task that is resumed, these stand before and after its steps. */
void timed_begin(timed_progress *task, ticket *issued);
void timed_end(timed_progress *task, bool caller_ran);

#endif
