#include "workloads/driver/run.h"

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

void workload_work(uint64_t number) {
    task_body_run(current_run.body, number, NULL);
}
