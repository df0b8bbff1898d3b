/* The model's queue: first in, first out within each priority. */
#ifndef BENCH_MODEL_BACKLOG_H
#define BENCH_MODEL_BACKLOG_H

#include "bench/model/scheduler.h"

typedef struct {
    model_task *slots;
    size_t room; /* a power of two */
    size_t first, count;
} backlog_ring;

typedef struct {
    size_t length;
    model_scheduler *scheduler;
    const workload_spec *spec;
    unsigned levels, lowest_level;
    backlog_ring *rings;

    /* A queue that refuses nothing holds consecutive arrivals, so a long one stores only its head
     * and generates the rest again. */
    const arrival_stream *source;
    arrival_stream unstored;
} model_backlog;

/* `source`, if not NULL, promises that once the queue is long, each arrival is added to it as the
 * stream gives it, and that nothing else is, and no caller waits for them. */
model_backlog backlog_new(model_scheduler *scheduler, const workload_spec *spec, bool by_priority,
                          const arrival_stream *source);
void backlog_clear(model_backlog *backlog);

void backlog_add(model_backlog *backlog, const model_task *task);
model_task backlog_take(model_backlog *backlog);

#endif
