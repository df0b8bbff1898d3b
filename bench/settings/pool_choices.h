/* The words of the pool's settings, as a scenario holds them too. */
#ifndef BENCH_SETTINGS_POOL_CHOICES_H
#define BENCH_SETTINGS_POOL_CHOICES_H

/* QUEUE_OWN stands for any other name. */
typedef enum {
    QUEUE_ARRAY,
    QUEUE_LINKED,
    QUEUE_SYNCHRONOUS,
    QUEUE_PRIORITY,
    QUEUE_DELAY,
    QUEUE_OWN
} queue_kind;

typedef enum {
    REJECT_ABORT,
    REJECT_DISCARD,
    REJECT_DISCARD_OLDEST,
    REJECT_CALLER_RUNS
} reject_policy;

typedef enum { WAIT_PARK, WAIT_SPIN, WAIT_ADAPTIVE } wait_strategy;

#endif
