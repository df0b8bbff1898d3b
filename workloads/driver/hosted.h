/* For a pool inside another runtime, such as a JVM. A call across that border costs more than
 * dispatching a task, so the inner loops of the dispatch shapes run on the far side. The driver
 * still decides how many tasks go in and when, and checks the books. */
#ifndef WORKLOADS_DRIVER_HOSTED_H
#define WORKLOADS_DRIVER_HOSTED_H

#include "workloads/driver/books.h"
#include "workloads/driver/gate.h"

/* The low bits of a tree task's number are its node n, whose children are 2n + 1 and 2n + 2. */
enum { TREE_NODE_BITS = 16 };

typedef struct {
    unsigned tree_size; /* 0 unless the load is a tree, or forks and joins */
    bool joins;
    bool works; /* each task must call workload_work */
    gate_patience patience;
} hosted_plan;

typedef struct workload_hosted {
    /* Also blanks the far side's books. */
    void (*begin)(void *handle, const hosted_plan *plan);
    /* Submits first, first + stride, ... until one is refused; returns how many were accepted. */
    unsigned (*offer)(void *handle, uint64_t first, uint64_t stride, unsigned count);
    /* Submits `batch` tasks and waits for them, `rounds` times, with numbers from `first` on. */
    void (*bursts)(void *handle, uint64_t first, unsigned batch, unsigned rounds);
    /* Adds what tasks have booked. The driver books the offers that it asks for. */
    void (*add_up)(void *handle, book_totals *totals);
} workload_hosted;

/* The body of task `number` in the current run. */
void workload_work(uint64_t number);

#endif
