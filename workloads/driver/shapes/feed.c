#include "workloads/driver/shapes/feed.h"

#include "workloads/driver/shapes/dispatch.h"
#include "workloads/tasks/clock.h"

#include <sched.h>

enum {
    STEP = 1024, /* submissions between entries in the books */
    SHORTEST_NAP_NS = 50000,
    LONGEST_NAP_NS = 5000000,
    YIELDS_BEFORE_NAP = 64,
};

void feed_back_off(submitter *producer, unsigned refusals_in_a_row, int64_t drain_ns) {
    ledger_add(producer->books, PHASE_MEASURED, BOOK_RETRIES, 1);
    if (drain_ns < SHORTEST_NAP_NS && refusals_in_a_row < YIELDS_BEFORE_NAP)
        sched_yield();
    else
        clock_sleep_for(CLAMP(drain_ns, SHORTEST_NAP_NS, LONGEST_NAP_NS));
}

/* The loop under every flood. Returns how many were accepted before the first refusal. */
static unsigned offer_here(const feed_plan *plan, uint64_t first, unsigned count,
                           uint64_t *checksum) {
    workload_task_fn task = plan->task;
    uint64_t stride = plan->stride, sum = 0;
    unsigned accepted = 0;
    for (uint64_t number = first; accepted < count && dispatch_submit(task, number);
         number += stride) {
        sum += books_checksum(number);
        accepted++;
    }
    *checksum = sum;
    return accepted;
}

static unsigned offer(submitter *producer, const feed_plan *plan, uint64_t first, unsigned count) {
    uint64_t checksum;
    unsigned accepted;
    if (current_run.hosted) {
        accepted = current_run.hosted->offer(current_run.target.pool, first, plan->stride, count);
        checksum = dispatch_checksum(first, plan->stride, accepted);
    } else {
        accepted = offer_here(plan, first, count, &checksum);
    }
    dispatch_book_offers(producer, (uint64_t)accepted * plan->weight, checksum);
    return accepted;
}

typedef struct {
    uint64_t submissions; /* that this producer may make before it looks again */
    uint64_t backlog;
    double ns_per_task; /* the pool's pace so far; 0 before its first completion */
} allowance;

/* Reads every thread's ledger, which is why one look allows thousands of quick tasks. */
static allowance look_at_books(const feed_plan *plan) {
    book_totals totals = run_totals();
    allowance result = {.backlog = books_unfinished(&totals)};
    uint64_t producers = current_run.submitter_count;
    uint64_t wanted = 2 * totals.workers + 16 * producers + 4 * (uint64_t)plan->weight;
    if (totals.of[BOOK_COMPLETED] > 0) {
        result.ns_per_task = (double)MAX(clock_now_ns() - current_run.origin_ns, 1) /
                             (double)totals.of[BOOK_COMPLETED];
        wanted = MAX(wanted, (uint64_t)(FEED_BACKLOG_NS / result.ns_per_task));
    }
    uint64_t room = MIN(wanted, plan->max_backlog ? plan->max_backlog : FEED_BACKLOG);
    if (plan->max_backlog)
        room = result.backlog > room * 3 / 4 ? 0 : room - result.backlog;
    result.submissions = room / producers / plan->weight;
    return result;
}

/* Waiting for a quarter to drain makes wake-ups rare, and leaves plenty should one come late. */
static int64_t quarter_drain_ns(const allowance *allowed, uint64_t tasks) {
    return (int64_t)(allowed->ns_per_task * (double)tasks / 4);
}

void feed(submitter *producer, const feed_plan *plan) {
    uint64_t number = dispatch_first_number(producer);
    uint64_t capacity = MIN(current_run.target.capacity, FEED_BACKLOG);
    unsigned refusals = 0;
    while (!run_is_over()) {
        allowance allowed = look_at_books(plan);
        if (allowed.submissions == 0) {
            int64_t nap_ns = quarter_drain_ns(&allowed, allowed.backlog);
            clock_sleep_for(CLAMP(nap_ns, SHORTEST_NAP_NS, LONGEST_NAP_NS));
        }
        while (allowed.submissions > 0 && !run_is_over()) {
            unsigned count = MIN(allowed.submissions, STEP);
            unsigned accepted = offer(producer, plan, number, count);
            number += accepted * plan->stride;
            allowed.submissions -= accepted;
            if (accepted > 0)
                refusals = 0;
            if (accepted < count)
                feed_back_off(producer, ++refusals, quarter_drain_ns(&allowed, capacity));
        }
    }
}
