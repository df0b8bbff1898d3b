/* The modelled producers and clients, the rejection policies as they see them, and the books. */
#ifndef BENCH_MODEL_LOAD_H
#define BENCH_MODEL_LOAD_H

#include "bench/model/pool.h"

typedef struct {
    const workload_spec *spec;
    model_scheduler *scheduler;
    pool_state *pool; /* the one that takes the arrivals */
    model_result *result;

    request_window window;
    arrival_stream arrivals;
    arrival next;
    double next_submit_ns; /* INFINITY while no producer can submit */
    bool exhausted;
    unsigned free_producers;
    model_thread **clients;
    uint64_t retries;

    request_tally tally;
    int64_t first_due_ns;
    double cpu_ns;
} load_state;

/* `self` must be zeroed but for its first four members. */
void load_begin(load_state *self);

/* A producer submits; called at next_submit_ns. */
void load_produce(load_state *self);

/* Offers a request to the pool, and applies the rejection policy. */
void load_submit(load_state *self, arrival task);

/* Books the thread's finished task, and lets whoever waited for it go on. */
void load_task_done(load_state *self, model_thread *thread);

/* Closes the books, and frees what load_begin took. */
void load_end(load_state *self, const workload_supply *supply);

#endif
