#include "bench/pools/queues.h"

#include "examples/queues/own_queues.h"

#define OWN_ROW(name, summary) {#name, (summary), TPE_QUEUE_CUSTOM, &name##_queue},

const queue_row queue_table[] = {
    [QUEUE_ARRAY] = {"array", "bounded, first in first out; mutex or lock-free", TPE_QUEUE_ARRAY,
                     NULL},
    [QUEUE_LINKED] = {"linked", "bounded or unbounded, first in first out; mutex or lock-free",
                      TPE_QUEUE_LINKED, NULL},
    [QUEUE_SYNCHRONOUS] = {"synchronous",
                           "holds nothing, and hands each task to a worker; mutex or lock-free",
                           TPE_QUEUE_SYNCHRONOUS, NULL},
    [QUEUE_PRIORITY] = {"priority", "by priority; always locked", TPE_QUEUE_PRIORITY, NULL},
    [QUEUE_DELAY] = {"delay", "by due time, unbounded; always locked", TPE_QUEUE_DELAY, NULL},
    OWN_QUEUES(OWN_ROW){0}};

const queue_row *queue_of(const pool_spec *pool) {
    const queue_row *row = &queue_table[pool->queue];
    while (pool->own_queue && row->name && !g_str_equal(row->name, pool->own_queue))
        row++;
    return row->name ? row : NULL;
}
