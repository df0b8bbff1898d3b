/* Loads whose tasks have a due time: arrivals that wait for nobody, and clients that take turns. */
#include "workloads/driver/attempts.h"
#include "workloads/driver/retrier.h"
#include "workloads/driver/shapes/shapes.h"
#include "workloads/driver/timed_task.h"

/* A deadlock ends the run at once, however far off the next attempt is. */
static bool goes_on_until(int64_t due_ns) {
    return !current_run.may_deadlock || task_body_doze(current_run.body, due_ns);
}

/* Every producer walks the whole schedule and takes its turn, so their number does not change it.
 */
static void play_arrivals(submitter *self) {
    unsigned producers = workload_submitters(current_run.spec), turn = 0;
    if (self->index >= producers) {
        retrier_run(self);
        return;
    }
    arrival_stream stream = arrival_stream_of(current_run.spec);
    for (arrival next; arrival_stream_next(&stream, &next);) {
        if (turn == self->index) {
            attempt one =
                attempt_first((arrival){next.number, current_run.origin_ns + next.due_ns});
            if (!goes_on_until(one.due_ns))
                return;
            attempt_offer(self, &one);
        }
        turn = turn + 1 == producers ? 0 : turn + 1;
    }
}

/* Whoever concludes the attempt opens the gate, even if that is the client itself. */
static void await_conclusion(submitter *self, long_ticket *watched, int64_t deadline_ns) {
    if (!watched || !gate_pass_until(&self->finished, deadline_ns)) {
        if (watched)
            attempt_time_out(self->books, watched);
        gate_pass(&self->finished, (gate_patience){0});
    }
    if (watched)
        ticket_release(&watched->base);
}

static void play_client(submitter *self) {
    const workload_spec *spec = current_run.spec;
    attempt one = attempt_first(request_first(spec, self->index, current_run.origin_ns));
    while (one.request.due_ns < current_run.window.end_ns && goes_on_until(one.due_ns)) {
        await_conclusion(self, attempt_offer(self, &one), attempt_deadline_ns(spec, one));
        if (atomic_load(&current_run.abandoned))
            return;
        one = self->next;
    }
}

const load_shape open_loop_shape = {.submit_all = play_arrivals, .dispose = timed_dispose};
const load_shape closed_loop_shape = {.submit_all = play_client, .dispose = timed_dispose};
