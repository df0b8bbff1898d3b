#include "workloads/driver/attempts.h"

#include "workloads/driver/retrier.h"

attempt attempt_of(const ticket *issued) {
    attempt one = attempt_first((arrival){task_id_number(issued->id), issued->first_due_ns});
    one.retry = issued->id >> TASK_ID_NUMBER_BITS;
    if (one.retry > 0)
        one.due_ns = ((const long_ticket *)issued)->due_ns;
    return one;
}

static unsigned recovery_group(arrival request) {
    return recovery_group_of(current_run.spec, request.due_ns - current_run.origin_ns);
}

static inline void book_request(ledger *own, ticket_facts facts, arrival request) {
    ledger_count(&own->requests[REQUESTS_BEGUN], 1);
    if (!facts.measured)
        return;
    ledger_class(own, facts.class_index)->callers.requests++;
    if (!facts.plain && current_run.spec->incident.kind != INCIDENT_NONE)
        ledger_recovery(own)->requests[recovery_group(request)]++;
}

static inline ticket *issue(ledger *own, const attempt *one, unsigned class_index, bool plain) {
    ticket *issued = timed_issue(own, attempt_id(*one), class_index, one->request.due_ns);
    if (!plain && current_run.long_tickets)
        ((long_ticket *)issued)->due_ns = one->due_ns;
    return issued;
}

static inline long_ticket *offer(submitter *self, const attempt *one, bool plain) {
    const workload_spec *spec = current_run.spec;
    ledger *own = self->books;
    unsigned class_index =
        plain || current_run.one_class ? 0 : generate_class(spec, attempt_id(*one));
    ticket *issued = issue(own, one, class_index, plain);
    ticket_facts facts = ticket_facts_of(issued, plain);
    int priority = spec->priorities > 1 ? generate_priority(spec, issued->id) : 0;
    if (spec->task.alloc_bytes)
        issued->payload = task_payload_new(spec->task.alloc_bytes, one->request.number);
    bool is_watched = !plain && spec->callers.timeout_ns > 0;
    if (is_watched)
        atomic_store_explicit(&issued->holders, 2, memory_order_relaxed);

    issued->late_ns = pacer_await(&self->pacing, one->due_ns, facts.measured);
    ledger_class(own, class_index)->callers.attempts += facts.measured;
    if (plain || one->retry == 0)
        book_request(own, facts, one->request);
    /* Before it is submitted, since this thread may be left to run it. */
    if (is_watched && spec->load != LOAD_CLIENTS)
        retrier_watch((long_ticket *)issued);
    timed_submit(own, issued, facts, priority);
    return is_watched && spec->load == LOAD_CLIENTS ? (long_ticket *)issued : NULL;
}

__attribute__((flatten)) long_ticket *attempt_offer(submitter *self, const attempt *one) {
    return current_run.plain ? offer(self, one, true) : offer(self, one, false);
}

static void book_failure(ledger *own, unsigned class_index, arrival request, int64_t now_ns) {
    if (request_is_measured(&current_run.window, request)) {
        ledger_class(own, class_index)->callers.unanswered++;
        if (current_run.spec->incident.kind != INCIDENT_NONE)
            ledger_recovery(own)->unanswered[recovery_group(request)]++;
    }
    bool early = now_ns < current_run.window.start_ns;
    ledger_count(&own->requests[early ? REQUESTS_ENDED_EARLY : REQUESTS_UNANSWERED], 1);
}

/* Called once for each attempt, on whichever thread learns first how it has ended. */
static void conclude(ledger *own, const ticket *issued, request_fate fate, int64_t now_ns) {
    const workload_spec *spec = current_run.spec;
    attempt one = attempt_of(issued), next = {0};
    bool answered = fate == REQUEST_COMPLETED;
    bool retries = !answered && attempt_retry(spec, one, now_ns, &next);
    if (answered)
        request_book_answer(own, issued->class_index, now_ns);
    else if (!retries)
        book_failure(own, issued->class_index, one.request, now_ns);
    if (spec->load == LOAD_CLIENTS) {
        submitter *client = &current_run.submitters[request_client(spec, one.request)];
        client->next =
            retries ? next : attempt_first(request_next(spec, one.request, fate, now_ns));
        gate_open(&client->finished);
    } else if (retries) {
        retrier_send((long_ticket *)issue(own, &next, issued->class_index, false));
    }
}

void attempt_time_out(ledger *own, long_ticket *issued) {
    if (atomic_exchange(&issued->base.concluded, true))
        return;
    attempt one = attempt_of(&issued->base);
    if (request_is_measured(&current_run.window, one.request))
        ledger_class(own, issued->base.class_index)->callers.timed_out++;
    conclude(own, &issued->base, REQUEST_DROPPED, attempt_deadline_ns(current_run.spec, one));
}

bool attempt_end_in_full(ledger *own, ticket *issued, request_fate fate, int64_t now_ns) {
    if (current_run.spec->callers.timeout_ns > 0) {
        /* The clock decides, even if the retrier or client has yet to see the deadline pass. */
        if (now_ns > attempt_deadline_ns(current_run.spec, attempt_of(issued)))
            attempt_time_out(own, (long_ticket *)issued);
        if (atomic_exchange(&issued->concluded, true))
            return false;
    }
    conclude(own, issued, fate, now_ns);
    return fate == REQUEST_COMPLETED;
}
