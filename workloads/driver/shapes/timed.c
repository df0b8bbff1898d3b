/* Loads whose tasks have a due time: arrivals that wait for nobody, and clients that take turns. */
#include "workloads/clock.h"
#include "workloads/driver/shapes/shapes.h"

static book_phase phase_of(arrival request) {
    return request_is_measured(&current_run.window, request) ? PHASE_MEASURED : PHASE_WARMUP;
}

static inline void settle(ledger *own, arrival request, request_fate fate, int64_t now_ns) {
    static const book_column columns[] = {[REQUEST_COMPLETED] = BOOK_COMPLETED,
                                          [REQUEST_REJECTED] = BOOK_REJECTED,
                                          [REQUEST_DROPPED] = BOOK_DROPPED};
    ledger_settle(own, phase_of(request), columns[fate], request.number);
    if (current_run.spec->load != LOAD_CLIENTS)
        return;
    submitter *client = &current_run.submitters[request_client(current_run.spec, request)];
    client->fate = fate;
    client->ended_ns = now_ns;
    gate_open(&client->finished);
}

static int timed_task(void *arg) {
    int64_t started_ns = clock_now_ns(), finished_ns = started_ns;
    ticket_contents task = ticket_redeem(arg);
    book_phase phase = phase_of(task.request);
    ledger *own = books_ledger();
    ledger_add(own, phase, BOOK_STARTED, 1);

    int status = 0;
    if (current_run.plan.works) {
        status = task_body_run(current_run.body, task.request.number, task.payload);
        finished_ns = clock_now_ns();
        ledger_add(own, phase, BOOK_FAILED, status != 0);
    }
    workload_timing timing =
        request_complete(&current_run.window, task.request, started_ns, finished_ns, &own->tally);
    if (phase == PHASE_MEASURED) {
        timing.late_ns = task.late_ns;
        own->service_ns += finished_ns - started_ns;
        lanes_record(current_run.lanes, own, timing);
    }
    settle(own, task.request, REQUEST_COMPLETED, finished_ns);
    return status;
}

static void give_up(ticket *issued, request_fate fate) {
    ticket_contents task = ticket_redeem(issued);
    free(task.payload);
    settle(books_ledger(), task.request, fate, clock_now_ns());
}

static void dispose(void *arg) {
    give_up(arg, REQUEST_DROPPED);
}

static void submit_when_due(submitter *self, arrival request) {
    const workload_spec *spec = current_run.spec;
    book_phase phase = phase_of(request);
    int priority = generate_priority(spec, request.number);
    ticket_contents task = {.request = request};
    if (spec->task.alloc_bytes)
        task.payload = task_payload_new(spec->task.alloc_bytes, request.number);

    task.late_ns = pacer_await(&self->pacing, request.due_ns, phase == PHASE_MEASURED);
    ledger_add(self->books, phase, BOOK_BALANCE, books_checksum(request.number));
    ledger_add(self->books, phase, BOOK_OFFERED, 1);
    ticket *issued = ticket_issue(&self->tickets, task);
    if (current_run.pool.submit(current_run.pool.handle, timed_task, issued, priority) != 0)
        give_up(issued, REQUEST_REJECTED);
}

/* Every producer walks the whole schedule and takes its turn, so their number does not change it.
 */
static void play_arrivals(submitter *self) {
    arrival_stream stream = arrival_stream_of(current_run.spec);
    unsigned turn = 0;
    for (arrival next; arrival_stream_next(&stream, &next);) {
        if (turn == self->index)
            submit_when_due(self, (arrival){next.number, current_run.origin_ns + next.due_ns});
        turn = turn + 1 == current_run.submitter_count ? 0 : turn + 1;
    }
}

static void play_client(submitter *self) {
    arrival request = request_first(current_run.spec, self->index, current_run.origin_ns);
    while (request.due_ns < current_run.window.end_ns && !atomic_load(&current_run.abandoned)) {
        submit_when_due(self, request);
        gate_pass(&self->finished, (gate_patience){0});
        request = request_next(current_run.spec, request, self->fate, self->ended_ns);
    }
}

const load_shape open_loop_shape = {.submit_all = play_arrivals, .dispose = dispose};
const load_shape closed_loop_shape = {.submit_all = play_client, .dispose = dispose};
