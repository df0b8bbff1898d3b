/* What a timed task carries through the pool, from a stock that its producer reuses. The stock
 * grows with the number of tasks waiting at once, and never with the number that have run. */
#ifndef WORKLOADS_DRIVER_TICKETS_H
#define WORKLOADS_DRIVER_TICKETS_H

#include "workloads/model/generator.h"
#include "workloads/tasks/body.h"

#include <stdatomic.h>

typedef struct {
    arrival request; /* on the monotonic clock */
    int64_t late_ns;
    task_payload *payload;
} ticket_contents;

typedef struct {
    ticket_contents contents;
    atomic_bool in_use;
} ticket;

/* Belongs to one thread. */
typedef struct {
    struct ticket_block *newest;
    size_t cursor;
    uint64_t probes;
} ticket_stock;

void ticket_stock_init(ticket_stock *stock, size_t tickets);
void ticket_stock_clear(ticket_stock *stock);

ticket *ticket_issue(ticket_stock *stock, ticket_contents contents);

/* From any thread. The release pairs with the acquire in ticket_issue. */
static inline ticket_contents ticket_redeem(ticket *issued) {
    ticket_contents contents = issued->contents;
    atomic_store_explicit(&issued->in_use, false, memory_order_release);
    return contents;
}

#endif
