#include "workloads/driver/tickets.h"

#include "workloads/mix.h"

/* A block that is half free fails this many random probes once in four billion times. */
enum { PROBES_BEFORE_GROWING = 32 };

/* An outgrown block issues no more, but is kept for the tickets that are still out. */
struct ticket_block {
    struct ticket_block *outgrown;
    size_t size;
    ticket tickets[];
};

static void add_block(ticket_stock *stock, size_t size) {
    struct ticket_block *block = g_malloc0(sizeof *block + size * sizeof(ticket));
    block->outgrown = stock->newest;
    block->size = size;
    stock->newest = block;
    stock->cursor = 0;
}

void ticket_stock_init(ticket_stock *stock, size_t tickets) {
    *stock = (ticket_stock){0};
    add_block(stock, tickets);
    /* Takes the page faults now, before the clock starts. */
    for (size_t i = 0; i < tickets; i++)
        atomic_store_explicit(&stock->newest->tickets[i].in_use, false, memory_order_relaxed);
}

void ticket_stock_clear(ticket_stock *stock) {
    while (stock->newest) {
        struct ticket_block *outgrown = stock->newest->outgrown;
        g_free(stock->newest);
        stock->newest = outgrown;
    }
}

/* Tickets mostly come back in order, so the next is free. Random probes find the gaps when they do
 * not, as with a priority queue, without a scan that would stall the producer. */
static ticket *find_free(ticket_stock *stock) {
    struct ticket_block *block = stock->newest;
    for (int i = 0; i < PROBES_BEFORE_GROWING; i++) {
        if (!atomic_load_explicit(&block->tickets[stock->cursor].in_use, memory_order_acquire))
            return &block->tickets[stock->cursor];
        stock->cursor = mix_nth(0, stock->probes++) % block->size;
    }
    add_block(stock, 2 * block->size);
    return &stock->newest->tickets[0];
}

ticket *ticket_issue(ticket_stock *stock, ticket_contents contents) {
    ticket *issued = find_free(stock);
    if (++stock->cursor == stock->newest->size)
        stock->cursor = 0;
    issued->contents = contents;
    atomic_store_explicit(&issued->in_use, true, memory_order_relaxed);
    return issued;
}
