#include "workloads/driver/run.h"

#include "workloads/clock.h"

alignas(128) run_state current_run;

book_totals run_totals(void) {
    book_totals totals = {0};
    books_add_up(PHASE_MEASURED, &totals);
    if (current_run.hosted)
        current_run.hosted->add_up(current_run.target.pool, &totals);
    return totals;
}

void workload_dispose(void *arg) {
    current_run.shape->dispose(arg);
}

/* Counting a task whole that the warm-up had begun would flatter a pool with many under way. */
int run_warmup_body(uint64_t number, task_payload *payload) {
    int64_t started_ns = clock_now_ns();
    int status = task_body_run(current_run.body, number, payload);
    int64_t warmup_ended_ns = atomic_load(&current_run.warmup_ended_ns);
    if (warmup_ended_ns > started_ns) {
        double share =
            (double)(warmup_ended_ns - started_ns) / (double)(clock_now_ns() - started_ns);
        atomic_fetch_add(&current_run.warmup_parts, (uint64_t)(share * RUN_WHOLE_TASK));
    }
    return status;
}

void workload_work(uint64_t number) {
    run_body(number, NULL);
}
