/* What the dispatch shapes share. A task's argument is its number, or its payload if it has one.
 * All of this is inline because the fastest pools spend only a few nanoseconds on a task. */
#ifndef WORKLOADS_DRIVER_SHAPES_DISPATCH_H
#define WORKLOADS_DRIVER_SHAPES_DISPATCH_H

#include "workloads/driver/run.h"
#include "workloads/model/generator.h"

/* The high bits of a number name its producer. */
enum { PRODUCER_SHIFT = 52 };

static inline uint64_t dispatch_first_number(const submitter *producer) {
    return (uint64_t)producer->index << PRODUCER_SHIFT;
}

static inline void *dispatch_bare_arg(uint64_t number) {
    return (void *)(uintptr_t)number; // NOLINT(performance-no-int-to-ptr): never dereferenced
}

static inline task_payload *dispatch_payload(void *arg) {
    return current_run.spec->task.alloc_bytes ? arg : NULL;
}

static inline uint64_t dispatch_number(void *arg) {
    task_payload *payload = dispatch_payload(arg);
    return payload ? payload->number : (uintptr_t)arg;
}

/* Whether the pool accepted the task. */
static inline bool dispatch_submit(workload_task_fn task, uint64_t number) {
    const workload_pool *pool = &current_run.pools[0];
    if (G_LIKELY(current_run.bare_tasks))
        return pool->submit(pool->handle, task, dispatch_bare_arg(number), 0) == 0;

    const workload_spec *spec = current_run.spec;
    size_t bytes = spec->task.alloc_bytes;
    task_payload *payload = bytes ? task_payload_new(bytes, number) : NULL;
    void *arg = payload ? payload : dispatch_bare_arg(number);
    if (pool->submit(pool->handle, task, arg, generate_priority(spec, number)) == 0)
        return true;
    free(payload);
    return false;
}

/* Does the work of a task that has some. Its completion is still to be booked. */
static inline int dispatch_work(ledger *own, uint64_t number, void *arg) {
    ledger_add(own, PHASE_MEASURED, BOOK_STARTED, 1);
    int status = run_body(number, dispatch_payload(arg));
    if (status != 0)
        ledger_add(own, PHASE_MEASURED, BOOK_FAILED, 1);
    return status;
}

static inline int dispatch_complete(uint64_t number, void *arg) {
    ledger *own = books_ledger();
    int status = dispatch_work(own, number, arg);
    ledger_settle(own, PHASE_MEASURED, BOOK_COMPLETED, number);
    return status;
}

/* Books a task as dropped, and returns its number. */
static inline uint64_t dispatch_drop(void *arg) {
    uint64_t number = dispatch_number(arg);
    free(dispatch_payload(arg));
    ledger_settle(books_ledger(), PHASE_MEASURED, BOOK_DROPPED, number);
    return number;
}

/* The checksum of `count` tasks whose numbers are `stride` apart. */
static inline uint64_t dispatch_checksum(uint64_t first, uint64_t stride, unsigned count) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += books_checksum(first + i * stride);
    return sum;
}

static inline void dispatch_book_offers(submitter *producer, uint64_t count, uint64_t checksum) {
    ledger_add(producer->books, PHASE_MEASURED, BOOK_BALANCE, checksum);
    ledger_add(producer->books, PHASE_MEASURED, BOOK_OFFERED, count);
}

#endif
