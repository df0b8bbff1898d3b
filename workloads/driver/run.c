#include "workloads/driver/run.h"

alignas(128) run_state current_run;

book_totals run_totals(void) {
    book_totals totals = {0};
    books_add_up(PHASE_MEASURED, &totals);
    if (current_run.hosted)
        current_run.hosted->add_up(current_run.pools[0].handle, &totals);
    return totals;
}

book_totals run_arrival_totals(void) {
    book_totals totals = run_totals();
    books_add_up(PHASE_WARMUP, &totals);
    return totals;
}

book_totals run_all_totals(void) {
    book_totals totals = run_arrival_totals();
    books_add_up(PHASE_CALLED, &totals);
    return totals;
}

void workload_dispose(void *arg) {
    current_run.shape->dispose(arg);
}

void run_skip(task_payload *payload) {
    atomic_fetch_add(&current_run.skipped, 1);
    if (books_own_ledger && atomic_load(&books_own_ledger->of_submitter))
        atomic_fetch_add(&current_run.skipped_by_callers, 1);
    free(payload);
}

void workload_work(uint64_t number) {
    run_body(number, NULL);
}
