/* Loads whose tasks have a due time: arrivals that wait for nobody, and clients that take turns. */
#include "workloads/clock.h"
#include "workloads/driver/shapes/shapes.h"
#include "workloads/model/generator.h"

static book_phase phase_of(int64_t due_ns) {
    return due_ns < current_run.measure_from_ns ? PHASE_WARMUP : PHASE_MEASURED;
}

static void tell_client(uint64_t number, int64_t finished_ns) {
    if (current_run.spec->load != LOAD_CLIENTS)
        return;
    submitter *client = &current_run.submitters[number % current_run.submitter_count];
    client->finished_ns = finished_ns;
    gate_open(&client->finished);
}

static int timed_task(void *arg) {
    int64_t started_ns = clock_now_ns(), finished_ns = started_ns;
    ticket_contents task = ticket_redeem(arg);
    book_phase phase = phase_of(task.due_ns);
    ledger *own = books_ledger();
    ledger_add(own, phase, BOOK_STARTED, 1);

    int status = 0;
    if (current_run.plan.works) {
        status = task_body_run(current_run.body, task.number, task.payload);
        finished_ns = clock_now_ns();
        ledger_add(own, phase, BOOK_FAILED, status != 0);
    }
    own->timed.in_window +=
        finished_ns >= current_run.measure_from_ns && finished_ns < current_run.end_ns;
    if (phase == PHASE_MEASURED) {
        own->timed.last_completion_ns = finished_ns;
        own->timed.service_ns += finished_ns - started_ns;
        lanes_record(current_run.lanes, own,
                     (workload_timing){
                         .latency_ns = finished_ns - task.due_ns,
                         .queue_wait_ns = started_ns - task.due_ns,
                         .late_ns = task.late_ns,
                     });
    }
    ledger_settle(own, phase, BOOK_COMPLETED, task.number);
    tell_client(task.number, finished_ns);
    return status;
}

static void give_up(ticket *issued, book_column how) {
    ticket_contents task = ticket_redeem(issued);
    free(task.payload);
    ledger_settle(books_ledger(), phase_of(task.due_ns), how, task.number);
    tell_client(task.number, 0);
}

static void dispose(void *arg) {
    give_up(arg, BOOK_DROPPED);
}

static void submit_when_due(submitter *self, uint64_t number, int64_t due_ns) {
    const workload_spec *spec = current_run.spec;
    book_phase phase = phase_of(due_ns);
    int priority = generate_priority(spec, number);
    ticket_contents task = {.number = number, .due_ns = due_ns};
    if (spec->task.alloc_bytes)
        task.payload = task_payload_new(spec->task.alloc_bytes, number);

    task.late_ns = pacer_await(&self->pacing, due_ns, phase == PHASE_MEASURED);
    ledger_add(self->books, phase, BOOK_BALANCE, books_checksum(number));
    ledger_add(self->books, phase, BOOK_OFFERED, 1);
    ticket *issued = ticket_issue(&self->tickets, task);
    if (current_run.pool.submit(current_run.pool.handle, timed_task, issued, priority) != 0)
        give_up(issued, BOOK_REJECTED);
}

/* Every producer walks the whole schedule and takes its turn, so their number does not change it.
 */
static void play_arrivals(submitter *self) {
    arrival_stream stream = arrival_stream_of(current_run.spec);
    unsigned turn = 0;
    for (arrival next; arrival_stream_next(&stream, &next);) {
        if (turn == self->index)
            submit_when_due(self, next.number, current_run.origin_ns + next.due_ns);
        turn = turn + 1 == current_run.submitter_count ? 0 : turn + 1;
    }
}

static void play_client(submitter *self) {
    const workload_spec *spec = current_run.spec;
    uint64_t number = self->index;
    int64_t due_ns = current_run.origin_ns + generate_think_ns(spec, number);
    while (due_ns < current_run.end_ns && !atomic_load(&current_run.abandoned)) {
        submit_when_due(self, number, due_ns);
        gate_pass(&self->finished, (gate_patience){0});
        number += spec->clients;
        int64_t think_ns = generate_think_ns(spec, number);
        if (self->finished_ns)
            due_ns = self->finished_ns + think_ns;
        else
            due_ns = clock_now_ns() + MAX(think_ns, WORKLOAD_CLIENT_BACKOFF_NS);
    }
}

const load_shape open_loop_shape = {.submit_all = play_arrivals, .dispose = dispose};
const load_shape closed_loop_shape = {.submit_all = play_client, .dispose = dispose};
