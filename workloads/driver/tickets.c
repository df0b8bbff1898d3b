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
    stock->next = block->tickets;
    stock->end = block->tickets + size * stock->ticket_bytes;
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

/* Random probes find the gaps when tickets come back out of order, as from a priority queue,
 * without a scan that would stall the producer. */
void ticket_stock_find_free(ticket_stock *stock) {
    struct ticket_block *block = stock->newest;
    ticket *candidate = (ticket *)(stock->next == stock->end ? block->tickets : stock->next);
    for (int i = 0; i < PROBES_BEFORE_GROWING; i++) {
        if (atomic_load_explicit(&candidate->holders, memory_order_acquire) == 0) {
            stock->next = (unsigned char *)candidate;
            return;
        }
        candidate = ticket_at(stock, mix_nth(0, stock->probes++) % block->size);
    }
    add_block(stock, 2 * block->size);
}
