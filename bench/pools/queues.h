/* The queues that libtpe's pools can have: its own, and those of examples/queues/. */
#ifndef BENCH_POOLS_QUEUES_H
#define BENCH_POOLS_QUEUES_H

#include "bench/scenario/scenario.h"

#include <tpe.h>

typedef struct {
    const char *name, *summary;
    tpe_queue_kind kind;
    const tpe_queue_type *type; /* of a TPE_QUEUE_CUSTOM */
} queue_row;

/* Ends with a row whose name is NULL. */
extern const queue_row queue_table[];

/* NULL if the pool names a queue that there is not. */
const queue_row *queue_of(const pool_spec *pool);

#endif
