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
};

static book_totals totals_with_warmup(void) {
    book_totals totals = run_totals();
    books_add_up(PHASE_WARMUP, &totals);
    return totals;
}

/* For a pool that cannot be asked. */
static workload_pool_state state_from_books(void) {
    book_totals totals = totals_with_warmup();
    uint64_t started = totals.of[BOOK_STARTED], completed = totals.of[BOOK_COMPLETED];
    uint64_t active = started > completed ? started - completed : 0;
    uint64_t unfinished = books_unfinished(&totals);
    return (workload_pool_state){
        .pool_size = totals.workers,
        .queue_length = unfinished - MIN(active, unfinished),
        .active = active,
    };
}

static void sample_if_due(workload_timeline *timeline, const watch_report *report) {
    int64_t at_ns = clock_now_ns() - report->from_ns;
    if (at_ns < timeline_next_ns(timeline))
        return;
    const workload_pool *pool = &current_run.pool;
    workload_pool_state state = pool->probe ? pool->probe(pool->handle) : state_from_books();
    book_totals now = run_totals();
    const book_totals *warmup = &report->warmup;
    uint64_t finished = books_finished(&now) - books_finished(warmup);
    uint64_t completed = now.of[BOOK_COMPLETED] - warmup->of[BOOK_COMPLETED];
    timeline_add(timeline, (timeline_point){
                               .at_ns = at_ns,
                               .pool_size = state.pool_size,
                               .queue_length = state.queue_length,
                               .offered = finished + books_unfinished(&now),
                               .rejected = finished - completed,
                           });
}

/* A pool does not count a task that it has left its submitter to run. */
static bool nothing_runs(const book_totals *totals, bool submitted) {
    const workload_pool *pool = &current_run.pool;
    return (submitted || totals->of[BOOK_STARTED] <= totals->of[BOOK_COMPLETED]) && pool->probe &&
           pool->probe(pool->handle).active == 0;
}

static void await_drain(workload_timeline *timeline, const watch_report *report,
                        void (*progress)(void)) {
    int64_t look_ns =
        CLAMP(timeline->duration_ns / LOOKS_PER_RUN, SHORTEST_LOOK_NS, LONGEST_LOOK_NS);
    int64_t idle_ns = 0, told_ns = 0;
    uint64_t last_finished = 0;
    for (;;) {
        /* In this order: the offers are final only once the submitters are done. */
        bool submitted = submitters_done();
        book_totals totals = totals_with_warmup();
        bool abandoned = atomic_load(&current_run.abandoned);
        if (submitted && (books_unfinished(&totals) == 0 || abandoned))
            return;

        uint64_t finished = books_finished(&totals);
        idle_ns =
            finished == last_finished && nothing_runs(&totals, submitted) ? idle_ns + look_ns : 0;
        if (progress && finished != last_finished && clock_now_ns() - told_ns >= PROGRESS_NS) {
            told_ns = clock_now_ns();
            progress();
        }
        last_finished = finished;
        if (idle_ns >= STALL_NS || abandoned) {
            atomic_store(&current_run.abandoned, true);
            submitters_release();
        }
        sample_if_due(timeline, report);
        clock_sleep_for(look_ns);
    }
}

static int64_t others_cpu_ns(void) {
    return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void await_warmup(watch_report *report) {
    clock_sleep_until(current_run.window.start_ns);
    if (!workload_is_timed(current_run.spec)) {
        /* Time first: if this thread is preempted here, the pool looks slower, not faster. */
        report->from_ns = clock_now_ns();
        report->warmup = run_totals();
    }
    /* A task under way is half done, on average. */
    book_totals all = totals_with_warmup();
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
    while (clock_now_ns() < end_ns) {
        clock_sleep_until(MIN(report.from_ns + timeline_next_ns(timeline), end_ns));
        sample_if_due(timeline, &report);
    }
    /* Time last, for the same reason. */
    report.in_window = run_totals().of[BOOK_COMPLETED] - report.warmup.of[BOOK_COMPLETED];
    report.window_ns = clock_now_ns() - report.from_ns;
    atomic_store(&current_run.over, true);
    await_drain(timeline, &report, progress);

    report.drained_ns = clock_now_ns();
    report.cpu_ns += others_cpu_ns();
    return report;
}
