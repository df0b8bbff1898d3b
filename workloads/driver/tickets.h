/* What a timed task carries through the pool, from a stock that its submitter reuses. The stock
 * grows with the number of tasks unfinished at once, and never with the number that have run. */
#ifndef WORKLOADS_DRIVER_TICKETS_H
#define WORKLOADS_DRIVER_TICKETS_H

#include "workloads/tasks/body.h"

#include <stdatomic.h>

/* Times are on the monotonic clock. */
typedef struct {
    uint64_t id;
    int64_t first_due_ns; /* of its request */
    int64_t late_ns;
    task_payload *payload;
    /* The pool, whoever times the attempt out, and the tasks that it has called. 0: it is free. */
    atomic_ushort holders;
    atomic_bool concluded; /* the attempt has been answered or given up; kept only with time-outs */
    uint8_t class_index;
} ticket;

/* Every ticket of a run with time-outs, retries or calls. Other runs do without the space, which
 * would count towards the memory of their backlog. */
typedef struct long_ticket {
    ticket base;
    int64_t due_ns; /* of the attempt or the call */

    struct long_ticket *next_posted; /* see retrier.h */
    bool is_unsent;

    struct long_ticket *caller;
    /* The call that the task itself is making. */
    atomic_bool call_failed;
    uint8_t thread_pool, callee_pool;
    atomic_uint calls_left;
    task_waiter call_waiter;
} long_ticket;

/* Belongs to one thread, and starts zeroed. */
typedef struct {
    struct ticket_block *newest;
    unsigned char *next, *end; /* in the newest block */
    size_t ticket_bytes;
    uint64_t probes;
} ticket_stock;

void ticket_stock_init(ticket_stock *stock, size_t tickets, size_t ticket_bytes);
void ticket_stock_clear(ticket_stock *stock);

/* Points `next` at a free ticket. */
void ticket_stock_find_free(ticket_stock *stock);

/* With one holder, and the rest to fill in. Tickets mostly come back in order, so the next is free.
 */
static inline ticket *ticket_issue(ticket_stock *stock) {
    if (G_UNLIKELY(stock->next == stock->end ||
                   atomic_load_explicit(&((ticket *)stock->next)->holders, memory_order_acquire)))
        ticket_stock_find_free(stock);
    ticket *issued = (ticket *)stock->next;
    stock->next += stock->ticket_bytes;
    atomic_store_explicit(&issued->holders, 1, memory_order_relaxed);
    return issued;
}

/* From any thread. The release pairs with the acquire in ticket_issue. */
static inline void ticket_release(ticket *held) {
    if (atomic_load_explicit(&held->holders, memory_order_acquire) <= 1)
        atomic_store_explicit(&held->holders, 0, memory_order_release);
    else
        atomic_fetch_sub_explicit(&held->holders, 1, memory_order_acq_rel);
}

#endif
