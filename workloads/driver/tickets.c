#include "workloads/driver/tickets.h"

#include "workloads/mix.h"

#include <stdalign.h>

/* A block that is half free fails this many random probes once in four billion times. */
enum { PROBES_BEFORE_GROWING = 32 };

/* An outgrown block issues no more, but is kept for the tickets that are still out. */
struct ticket_block {
    struct ticket_block *outgrown;
    size_t size;
    alignas(long_ticket) unsigned char tickets[];
};

static ticket *ticket_at(const ticket_stock *stock, size_t index) {
    return (ticket *)(stock->newest->tickets + index * stock->ticket_bytes);
}

static void add_block(ticket_stock *stock, size_t size) {
    struct ticket_block *block = g_malloc0(sizeof *block + size * stock->ticket_bytes);
    block->outgrown = stock->newest;
    block->size = size;
    stock->newest = block;
    stock->cursor = 0;
}

void ticket_stock_init(ticket_stock *stock, size_t tickets, size_t ticket_bytes) {
    *stock = (ticket_stock){.ticket_bytes = ticket_bytes};
    add_block(stock, tickets);
    /* Takes the page faults now, before the clock starts. */
    for (size_t i = 0; i < tickets; i++)
        atomic_store_explicit(&ticket_at(stock, i)->holders, 0, memory_order_relaxed);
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
        ticket *candidate = ticket_at(stock, stock->cursor);
        if (atomic_load_explicit(&candidate->holders, memory_order_acquire) == 0)
            return candidate;
        stock->cursor = mix_nth(0, stock->probes++) % block->size;
    }
    add_block(stock, 2 * block->size);
    return ticket_at(stock, 0);
}

ticket *ticket_issue(ticket_stock *stock) {
    ticket *issued = find_free(stock);
    if (++stock->cursor == stock->newest->size)
        stock->cursor = 0;
    atomic_store_explicit(&issued->holders, 1, memory_order_relaxed);
    return issued;
}
