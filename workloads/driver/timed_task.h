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

/* Hands one hold on the ticket to its class's pool. */
void timed_submit(ledger *own, ticket *issued, int priority);

void timed_dispose(void *arg);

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
