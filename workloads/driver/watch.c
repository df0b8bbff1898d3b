#include "workloads/driver/watch.h"

#include "workloads/clock.h"
#include "workloads/driver/submitters.h"

enum {
    /* Looking this often in a run's length finds the end of the drain to a part in 2,000. */
    LOOKS_PER_RUN = 2000,
    SHORTEST_LOOK_NS = 50000,
    LONGEST_LOOK_NS = 2000000,
    /* Counted in looks that found the pool idle, so a paused process does not seem stalled. */
    STALL_NS = 2000000000,
    PROGRESS_NS = 1000000000,
    DEADLOCK_LOOK_NS = 20000000,
};

/* For a pool that cannot be asked. */
static workload_pool_state state_from_books(void) {
    book_totals totals = run_all_totals();
    uint64_t started = totals.of[BOOK_STARTED], completed = totals.of[BOOK_COMPLETED];
    uint64_t active = started > completed ? started - completed : 0;
    uint64_t unfinished = books_unfinished(&totals);
    return (workload_pool_state){
        .pool_size = totals.workers,
        .queue_length = unfinished - MIN(active, unfinished),
        .active = active,
    };
}

static workload_pool_state state_of_pools(watch_report *report) {
    workload_pool_state sum = {0};
    for (unsigned i = 0; i < current_run.pool_count; i++) {
        const workload_pool *pool = &current_run.pools[i];
        if (!pool->probe)
            return state_from_books();
        workload_pool_state one = pool->probe(pool->handle);
        sum.pool_size += one.pool_size;
        sum.queue_length += one.queue_length;
        sum.active += one.active;
        report->longest_queues[i] = MAX(report->longest_queues[i], one.queue_length);
    }
    return sum;
}

static uint64_t open_requests(void) {
    /* In this order: a request that is seen to end is then seen to have begun. */
    uint64_t ended = books_requests(REQUESTS_ENDED_EARLY) + books_requests(REQUESTS_ANSWERED) +
                     books_requests(REQUESTS_UNANSWERED);
    uint64_t begun = books_requests(REQUESTS_BEGUN);
    return begun - MIN(begun, ended);
}

static uint64_t work_in_hand(void) {
    book_totals all = run_all_totals();
    return books_unfinished(&all) + (workload_is_open_loop(current_run.spec) ? open_requests() : 0);
}

static void sample_if_due(workload_timeline *timeline, watch_report *report) {
    int64_t at_ns = clock_now_ns() - report->from_ns;
    if (at_ns < timeline_next_ns(timeline))
        return;
    workload_pool_state state = state_of_pools(report);
    book_totals now = run_totals();
    const book_totals *warmup = &report->warmup;
    uint64_t finished = books_finished(&now) - books_finished(warmup);
    uint64_t completed = now.of[BOOK_COMPLETED] - warmup->of[BOOK_COMPLETED];
    timeline_add(timeline, (timeline_point){
                               .at_ns = at_ns,
                               .pool_size = state.pool_size,
                               .queue_length = state.queue_length,
                               .in_hand = work_in_hand(),
                               .offered = finished + books_unfinished(&now),
                               .rejected = finished - completed,
                               .answered = books_requests(REQUESTS_ANSWERED),
                               .unanswered = books_requests(REQUESTS_UNANSWERED),
                           });
}

/* A pool does not count a task that it has left its submitter to run. Between one attempt and the
 * next, pools are rightly idle. */
static bool nothing_runs(const book_totals *totals, bool submitted, watch_report *report) {
    if (workload_is_timed(current_run.spec) && books_unfinished(totals) == 0)
        return false;
    return (submitted || totals->of[BOOK_STARTED] <= totals->of[BOOK_COMPLETED]) &&
           current_run.pools[0].probe && state_of_pools(report).active == 0;
}

static bool all_requests_ended(void) {
    /* In this order: requests begin only while submitters run. */
    return submitters_made_all_requests() && open_requests() == 0;
}

/* Cuts the run when there is a deadlock, or no request is left to follow. */
static void look_for_end(watch_report *report) {
    if (!workload_is_timed(current_run.spec) || run_is_cut())
        return;
    bool over = run_is_over() && all_requests_ended();
    if (current_run.may_deadlock)
        stuck_look(&report->stuck);
    if (report->stuck.verdict == DEADLOCK_FOUND || (over && report->stuck.verdict == DEADLOCK_NONE))
        submitters_cut();
}

static void await_drain(workload_timeline *timeline, watch_report *report, void (*progress)(void)) {
    int64_t look_ns =
        CLAMP(timeline->duration_ns / LOOKS_PER_RUN, SHORTEST_LOOK_NS, LONGEST_LOOK_NS);
    int64_t idle_ns = 0, told_ns = 0;
    uint64_t last_finished = 0;
    bool calls = workload_has_calls(current_run.spec);
    for (;;) {
        look_for_end(report);
        /* In this order: the offers are final only once the submitters are done. Those of calls
         * are final once they equal what had finished by an earlier look. */
        bool submitted = submitters_done();
        book_totals totals = run_all_totals();
        uint64_t finished = books_finished(&totals);
        bool drained = books_unfinished(&totals) == 0 && (!calls || finished == last_finished);
        bool abandoned = atomic_load(&current_run.abandoned);
        if (submitted && (drained || abandoned))
            return;

        idle_ns = finished == last_finished && nothing_runs(&totals, submitted, report)
                      ? idle_ns + look_ns
                      : 0;
        if (progress && finished != last_finished && clock_now_ns() - told_ns >= PROGRESS_NS) {
            told_ns = clock_now_ns();
            progress();
        }
        last_finished = finished;
        if (idle_ns >= STALL_NS || abandoned) {
            atomic_store(&current_run.abandoned, true);
            submitters_cut();
            submitters_release();
        }
        if (!run_is_cut())
            sample_if_due(timeline, report);
        clock_sleep_for(look_ns);
    }
}

/* False, and early, if there is a deadlock. */
static bool watch_until(int64_t until_ns, watch_report *report) {
    while (current_run.may_deadlock && !run_is_cut() && clock_now_ns() < until_ns) {
        clock_sleep_until(MIN(clock_now_ns() + DEADLOCK_LOOK_NS, until_ns));
        look_for_end(report);
    }
    if (run_is_cut())
        return false;
    clock_sleep_until(until_ns);
    return true;
}

static int64_t others_cpu_ns(void) {
    return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void await_warmup(watch_report *report) {
    watch_until(current_run.window.start_ns, report);
    if (!workload_is_timed(current_run.spec)) {
        /* Time first: if this thread is preempted here, the pool looks slower, not faster. */
        report->from_ns = clock_now_ns();
        report->warmup = run_totals();
    }
    /* A task under way is half done, on average. */
    book_totals all = run_arrival_totals();
    uint64_t completed = all.of[BOOK_COMPLETED];
    report->done_before = (double)(completed + MAX(all.of[BOOK_STARTED], completed)) / 2;
}

watch_report watch_run(workload_timeline *timeline, void (*progress)(void)) {
    watch_report report = {.from_ns = current_run.window.start_ns};
    timeline_init(timeline, current_run.window.end_ns - current_run.window.start_ns);
    /* With no warm-up to leave out, start before the first task does. */
    if (current_run.window.start_ns > current_run.origin_ns)
        await_warmup(&report);
    report.cpu_ns = -others_cpu_ns();

    int64_t end_ns = report.from_ns + timeline->duration_ns;
    while (clock_now_ns() < end_ns &&
           watch_until(MIN(report.from_ns + timeline_next_ns(timeline), end_ns), &report))
        sample_if_due(timeline, &report);
    /* Time last, for the same reason. */
    report.in_window = run_totals().of[BOOK_COMPLETED] - report.warmup.of[BOOK_COMPLETED];
    report.window_ns = clock_now_ns() - report.from_ns;
    atomic_store(&current_run.over, true);
    await_drain(timeline, &report, progress);

    report.drained_ns = clock_now_ns();
    report.cpu_ns += others_cpu_ns();
    return report;
}
