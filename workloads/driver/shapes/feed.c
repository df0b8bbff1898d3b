#include "workloads/driver/shapes/feed.h"

#include "workloads/clock.h"
#include "workloads/driver/shapes/dispatch.h"

#include <sched.h>

enum {
    STEP = 1024,         /* submissions between entries in the books */
    STRETCH_TASKS = 256, /* the fewest completions that tell a pace */
    SHORTEST_NAP_NS = 50000,
    LONGEST_NAP_NS = 5000000,
    YIELDS_BEFORE_NAP = 64,
};

static void nap(int64_t ns) {
    clock_sleep_for(CLAMP(ns, SHORTEST_NAP_NS, LONGEST_NAP_NS));
}

void feed_back_off(submitter *producer, unsigned refusals_in_a_row, int64_t drain_ns) {
    ledger_add(producer->books, PHASE_MEASURED, BOOK_RETRIES, 1);
    if (drain_ns < SHORTEST_NAP_NS && refusals_in_a_row < YIELDS_BEFORE_NAP)
        sched_yield();
    else
        nap(drain_ns);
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
        accepted =
            current_run.hosted->offer(current_run.pools[0].handle, first, plan->stride, count);
        checksum = dispatch_checksum(first, plan->stride, accepted);
    } else if (plan->batch) {
        const workload_pool *pool = &current_run.pools[0];
        accepted = pool->submit_batch(pool->handle, plan->task, first, count);
        checksum = dispatch_checksum(first, 1, accepted);
    } else {
        accepted = offer_here(plan, first, count, &checksum);
    }
    dispatch_book_offers(producer, (uint64_t)accepted * plan->weight, checksum);
    return accepted;
}

/* A producer's view of the pool. */
typedef struct {
    int64_t elapsed_ns;
    uint64_t backlog;
    double mean_ns_per_task; /* 0 before the first completion */
    /* The mean includes any time that the pool sat idle while the producer napped, so naps that
     * were timed by it would keep themselves too long. They go by the best stretch instead. */
    double best_ns_per_task;
    int64_t stretch_from_ns;
    uint64_t completed_before_stretch;
} pool_view;

static void update_view(pool_view *view, const book_totals *totals) {
    uint64_t completed = totals->of[BOOK_COMPLETED];
    view->elapsed_ns = MAX(clock_now_ns() - current_run.origin_ns, 1);
    view->backlog = books_unfinished(totals);
    if (completed == 0)
        return;
    view->mean_ns_per_task = (double)view->elapsed_ns / (double)completed;
    double pace = view->mean_ns_per_task;
    uint64_t tasks = completed - view->completed_before_stretch;
    int64_t stretch_ns = view->elapsed_ns - view->stretch_from_ns;
    if (tasks >= STRETCH_TASKS && stretch_ns >= SHORTEST_NAP_NS) {
        pace = (double)stretch_ns / (double)tasks;
        view->stretch_from_ns = view->elapsed_ns;
        view->completed_before_stretch = completed;
    }
    if (view->best_ns_per_task == 0 || pace < view->best_ns_per_task)
        view->best_ns_per_task = pace;
}

/* How many submissions this producer may make before it looks again. A look reads every thread's
 * ledger, which is why one allows thousands of quick tasks. */
static uint64_t look_at_books(pool_view *view, const feed_plan *plan) {
    book_totals totals = run_totals();
    update_view(view, &totals);
    uint64_t producers = current_run.submitter_count;
    /* A resumed task has no thread of its own. */
    uint64_t started = totals.of[BOOK_STARTED], completed = totals.of[BOOK_COMPLETED];
    uint64_t workers = MAX(totals.workers, started - MIN(started, completed));
    uint64_t wanted = 2 * workers + 16 * producers + 4 * (uint64_t)plan->weight;
    if (view->mean_ns_per_task > 0)
        wanted = MAX(wanted, (uint64_t)(FEED_BACKLOG_NS / view->mean_ns_per_task));
    uint64_t room = MIN(wanted, plan->max_backlog ? plan->max_backlog : FEED_BACKLOG);
    if (plan->max_backlog)
        room = view->backlog > room * 3 / 4 ? 0 : room - view->backlog;
    return room / producers / plan->weight;
}

/* Waiting for a quarter to drain makes wake-ups rare, and leaves plenty should one come late.
 * Early in a run the pace is a poor guess, so the wait is kept short. */
static int64_t quarter_drain_ns(const pool_view *view, uint64_t tasks) {
    return MIN((int64_t)(view->best_ns_per_task * (double)tasks / 4), view->elapsed_ns / 8);
}

void feed(submitter *producer, const feed_plan *plan) {
    uint64_t number = dispatch_first_number(producer);
    uint64_t capacity = MIN(current_run.pools[0].capacity, FEED_BACKLOG);
    pool_view view = {0};
    unsigned refusals = 0;
    while (!run_is_over()) {
        uint64_t allowed = look_at_books(&view, plan);
        if (allowed == 0)
            nap(quarter_drain_ns(&view, view.backlog));
        while (allowed > 0 && !run_is_over()) {
            unsigned count = MIN(allowed, plan->batch ? plan->batch : STEP);
            unsigned accepted = offer(producer, plan, number, count);
            number += accepted * plan->stride;
            allowed -= accepted;
            if (accepted > 0)
                refusals = 0;
            if (accepted < count)
                feed_back_off(producer, ++refusals, quarter_drain_ns(&view, capacity));
        }
    }
}
