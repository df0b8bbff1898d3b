/* The callers' side of a timed load: they offer attempts, see how each ends, and retry or give up.
 */
#ifndef WORKLOADS_DRIVER_ATTEMPTS_H
#define WORKLOADS_DRIVER_ATTEMPTS_H

#include "workloads/driver/timed_task.h"

/* Waits until the attempt is due, and submits it. For a client with a time-out, returns the
 * ticket, which it must release once the attempt is concluded; otherwise NULL. */
long_ticket *attempt_offer(submitter *self, const attempt *one);

attempt attempt_of(const ticket *issued);

static inline void request_book_answer(ledger *own, unsigned class_index, int64_t now_ns) {
    bool early = now_ns < current_run.window.start_ns;
    ledger_class(own, class_index)->callers.in_window +=
        !early && now_ns < current_run.window.end_ns;
    ledger_count(&own->requests[early ? REQUESTS_ENDED_EARLY : REQUESTS_ANSWERED], 1);
}

/* What attempt_end does when a time-out, a retry or a client may be involved. */
bool attempt_end_in_full(ledger *own, ticket *issued, request_fate fate, int64_t now_ns);

/* The pool has done with the attempt. Returns whether that answered its request. */
static inline bool attempt_end(ledger *own, ticket *issued, ticket_facts facts, request_fate fate,
                               int64_t now_ns) {
    const workload_spec *spec = current_run.spec;
    if (fate != REQUEST_COMPLETED || (!facts.plain && spec->callers.timeout_ns > 0) ||
        spec->load == LOAD_CLIENTS)
        return attempt_end_in_full(own, issued, fate, now_ns);
    request_book_answer(own, facts.class_index, now_ns);
    return true;
}

/* Its deadline has passed. Does nothing if it is already concluded. */
void attempt_time_out(ledger *own, long_ticket *issued);

#endif
