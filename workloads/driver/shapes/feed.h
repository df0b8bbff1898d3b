/* Keeps a pool supplied with as many tasks as it can take, without letting its queue run away. */
#ifndef WORKLOADS_DRIVER_SHAPES_FEED_H
#define WORKLOADS_DRIVER_SHAPES_FEED_H

#include "workloads/driver/run.h"

/* Half the promised limit: producers that look at the books together may each fill the room. */
enum { FEED_BACKLOG = WORKLOAD_MAX_BACKLOG / 2 };

/* The most time that a backlog should take to drain. */
enum { FEED_BACKLOG_NS = 20000000 };

typedef struct {
    workload_task_fn task;
    uint64_t stride;      /* between the numbers of consecutive submissions */
    unsigned weight;      /* how many tasks each submission leads to */
    unsigned batch;       /* submissions to a call of submit_batch; 0: one by one */
    uint64_t max_backlog; /* 0: leave it to the queue's bound */
} feed_plan;

/* Returns when the run is over. */
void feed(submitter *producer, const feed_plan *plan);

/* Books a refusal and lets the pool catch up. drain_ns is how long a useful amount of room takes to
 * appear, if that is known. */
void feed_back_off(submitter *producer, unsigned refusals_in_a_row, int64_t drain_ns);

#endif
