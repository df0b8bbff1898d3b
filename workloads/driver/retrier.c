#include "workloads/driver/retrier.h"

#include "workloads/clock.h"
#include "workloads/driver/attempts.h"

/* Concluded attempts get their tickets back this often, however long the time-out. */
enum { LONGEST_SLEEP_NS = 20000000 };

static int64_t time_of(const long_ticket *posted) {
    return posted->due_ns + (posted->is_unsent ? 0 : current_run.spec->callers.timeout_ns);
}

/* The push and the reading of wakes_ns pair with the retrier's storing of it and its last look at
 * the inbox: one side sees the other. */
static void post(long_ticket *posted, bool is_unsent) {
    unsigned producers = workload_submitters(current_run.spec);
    submitter *retrier =
        &current_run.submitters[producers + task_id_number(posted->base.id) % producers];
    posted->is_unsent = is_unsent;
    int64_t at_ns = time_of(posted);
    posted->next_posted = atomic_load_explicit(&retrier->inbox, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&retrier->inbox, &posted->next_posted, posted))
        continue;
    if (at_ns < atomic_load(&retrier->wakes_ns))
        gate_open(&retrier->finished);
}

void retrier_watch(long_ticket *offered) {
    post(offered, false);
}

void retrier_send(long_ticket *retry) {
    post(retry, true);
}

static int sooner(const void *one, const void *other, void *unused G_GNUC_UNUSED) {
    int64_t one_ns = time_of(one), other_ns = time_of(other);
    return (one_ns > other_ns) - (one_ns < other_ns);
}

static bool is_settled(const long_ticket *posted) {
    return !posted->is_unsent && atomic_load(&posted->base.concluded);
}

static void empty_inbox(submitter *self, GSequence *agenda) {
    for (long_ticket *posted = atomic_exchange(&self->inbox, NULL), *next; posted; posted = next) {
        next = posted->next_posted;
        if (is_settled(posted))
            ticket_release(&posted->base);
        else
            g_sequence_insert_sorted(agenda, posted, sooner, NULL);
    }
}

static void act_on(submitter *self, long_ticket *posted) {
    attempt one = attempt_of(&posted->base);
    if (posted->is_unsent)
        attempt_offer(self, &one);
    else
        attempt_time_out(self->books, posted);
    ticket_release(&posted->base);
}

static void sleep_until(submitter *self, int64_t until_ns) {
    atomic_store(&self->wakes_ns, until_ns);
    if (!atomic_load(&self->inbox))
        gate_pass_until(&self->finished, until_ns);
    atomic_store(&self->wakes_ns, 0);
}

void retrier_run(submitter *self) {
    GSequence *agenda = g_sequence_new(NULL);
    self->books->of_retrier = true;
    while (!run_is_cut()) {
        empty_inbox(self, agenda);
        GSequenceIter *first = g_sequence_get_begin_iter(agenda);
        long_ticket *next = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
        int64_t now_ns = clock_now_ns(), next_ns = next ? time_of(next) : INT64_MAX;
        if (next && (next_ns <= now_ns || is_settled(next))) {
            g_sequence_remove(first);
            act_on(self, next);
        } else {
            sleep_until(self, MIN(next_ns, now_ns + LONGEST_SLEEP_NS));
        }
    }
    g_sequence_free(agenda);
}
