/* What the operations on whole pools share. */
#ifndef BENCH_MICRO_CASES_POOLS_H
#define BENCH_MICRO_CASES_POOLS_H

#include "bench/micro/micro.h"

#include <tpe.h>

/* How many futures are outstanding at once in the batched operations. */
enum { BATCH = 1000 };

static inline int next_batch(int64_t left) {
    return left < BATCH ? (int)left : BATCH;
}

/* The size of every pool: the usable CPUs. Set once, before any benchmark runs. */
extern int pool_workers;

/* `faithful` and `fast`. The details are a tpe_variant. */
extern const micro_subject pool_variants[];

/* A pool whose workers have started. */
tpe_pool *pool_start(tpe_config config, const tpe_variant *variant);

/* The fixture is Java's fixed pool. */
void *fixed_pool_open(const void *variant, int64_t size);
void pool_close(void *pool);

int empty_task(void *arg);

/* A callable that returns `token`. */
tpe_callable echo(void *token);

/* Waits for an echo, checks its value and releases it. */
void collect(tpe_future *future, const void *token);

#endif
