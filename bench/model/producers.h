/* The modelled producers, of a rate, a log or a flood. */
#ifndef BENCH_MODEL_PRODUCERS_H
#define BENCH_MODEL_PRODUCERS_H

#include "bench/model/service.h"

typedef struct {
    const workload_spec *spec;
    model_scheduler *scheduler;
    service_state *service;

    arrival_stream arrivals;
    arrival next;
    double next_submit_ns; /* INFINITY while no producer can submit */
    bool exhausted;
    unsigned free_producers;
} load_state;

/* `self` must be zeroed but for its first three members. */
void load_begin(load_state *self);

/* A producer submits; called at next_submit_ns. */
void load_produce(load_state *self);

/* The thread's task has ended, which a producer may have been waiting for. */
void load_task_ended(load_state *self, const model_thread *thread);

#endif
