/* Each producer submits a batch of tasks, waits for all of them, and repeats. */
#include "workloads/driver/shapes/dispatch.h"
#include "workloads/driver/shapes/feed.h"
#include "workloads/driver/shapes/shapes.h"

enum { HOSTED_TASKS_PER_CALL = 256 };

/* Acquire-release chains every task's effects to the one that opens the gate. */
static inline void count_down(uint64_t number) {
    submitter *waiting = &current_run.submitters[number >> PRODUCER_SHIFT];
    if (workload_burst_size(current_run.spec) == 1 ||
        atomic_fetch_sub_explicit(&waiting->burst_left, 1, memory_order_acq_rel) == 1)
        gate_open(&waiting->finished);
}

static int empty_task(void *arg) {
    ledger_settle(books_ledger(), PHASE_MEASURED, BOOK_COMPLETED, (uintptr_t)arg);
    count_down((uintptr_t)arg);
    return 0;
}

static int working_task(void *arg) {
    uint64_t number = dispatch_number(arg);
    int status = dispatch_complete(number, arg);
    count_down(number);
    return status;
}

static void dispose(void *arg) {
    count_down(dispatch_drop(arg));
}

static void submit_and_wait(submitter *self, uint64_t first, unsigned batch) {
    workload_task_fn task = current_run.plan.works ? working_task : empty_task;
    uint64_t checksum = 0;
    atomic_store_explicit(&self->burst_left, batch, memory_order_relaxed);
    for (uint64_t number = first; number < first + batch; number++) {
        for (unsigned refusals = 1; !dispatch_submit(task, number); refusals++) {
            if (atomic_load(&current_run.abandoned))
                return;
            feed_back_off(self, refusals, 0);
        }
        checksum += books_checksum(number);
    }
    dispatch_book_offers(self, batch, checksum);
    gate_pass(&self->finished, current_run.plan.patience);
}

static void submit_all(submitter *self) {
    const workload_hosted *hosted = current_run.hosted;
    unsigned batch = workload_burst_size(current_run.spec);
    unsigned rounds = hosted && !current_run.plan.works ? MAX(HOSTED_TASKS_PER_CALL / batch, 1) : 1;
    unsigned count = batch * rounds;
    for (uint64_t first = dispatch_first_number(self); !run_is_over(); first += count) {
        if (hosted) {
            dispatch_book_offers(self, count, dispatch_checksum(first, 1, count));
            hosted->bursts(current_run.pools[0].handle, first, batch, rounds);
        } else {
            submit_and_wait(self, first, batch);
        }
    }
}

const load_shape burst_shape = {
    .submit_all = submit_all, .dispose = dispose, .empty_task = empty_task};
