/* What the operations on whole pools share. */
#ifndef BENCH_MICRO_CASES_POOLS_H
#define BENCH_MICRO_CASES_POOLS_H

#include "bench/micro/micro.h"

#include <tpe.h>

/* The size of every pool: the usable CPUs. Set once, before any benchmark runs. */
extern int pool_workers;

/* `faithful` and `fast`. The details are a tpe_variant. */
extern const micro_subject pool_variants[];

/* A pool whose workers have started. */
tpe_pool *pool_start(tpe_config config, const tpe_variant *variant);
void pool_close(void *pool);

/* The fixture of operations that work through their count a batch at a time. */
typedef struct {
    const tpe_variant *variant;
    tpe_pool *pool; /* NULL if each batch makes its own */
    int size;       /* of a batch */
    tpe_future **futures;
    tpe_callable *echoes; /* of the fixture's address */
} batch_fixture;

/* A size of 0 is the 1000 that JdkMicro.java uses. */
batch_fixture *batches_new(const tpe_variant *variant, int64_t size, tpe_pool *pool);
void *batches_open_bare(const void *variant, int64_t size);
void *batches_open_fixed(const void *variant, int64_t size); /* on Java's fixed pool */
void batches_close(void *fixture);

/* Takes the next batch out of *left, and returns its size. */
static inline int next_batch(const batch_fixture *batches, int64_t *left) {
    int batch = *left < batches->size ? (int)*left : batches->size;
    *left -= batch;
    return batch;
}

/* A usual size and ten times that, for the operations that show how each family of calls scales. */
extern const int64_t api_tasks[], api_workers[];

#define API_SIZES(unit) .size_name = #unit, .sizes = api_##unit
#define IN_BATCHES(opener) .subjects = pool_variants, .open = (opener), .close = batches_close
#define API_OPERATION(title, unit, opener, function)                                               \
    MICRO_OPERATION(api_##title, function, IN_BATCHES(opener), API_SIZES(unit))

int empty_task(void *arg);

/* A callable that returns `token`. */
tpe_callable echo(void *token);

/* Waits for an echo, checks its value and releases it. */
void collect(tpe_future *future, const void *token);
void collect_batch(const batch_fixture *batches, int batch);

#endif
