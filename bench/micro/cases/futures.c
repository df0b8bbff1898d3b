/* Futures on a fixed pool. JdkMicro.java does the same steps: change the two together. */
#include "bench/micro/cases/pools.h"

enum { RIVALS = 4 };

static void round_trip(void *pool, int64_t count) {
    const tpe_callable callable = echo(pool);
    while (count-- > 0) {
        tpe_future *future;
        MICRO_REQUIRE(tpe_submit(pool, &callable, &future) == 0);
        collect(future, pool);
    }
}

static void submit_batches(void *pool, int64_t count) {
    const tpe_callable callable = echo(pool);
    tpe_future *futures[BATCH];
    for (int batch; (batch = next_batch(count)) > 0; count -= batch) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_submit(pool, &callable, &futures[i]) == 0);
        for (int i = 0; i < batch; i++)
            collect(futures[i], pool);
    }
}

static void fill_with_echoes(tpe_callable *callables, int count, void *token) {
    for (int i = 0; i < count; i++)
        callables[i] = echo(token);
}

static void invoke_all(void *pool, int64_t count) {
    tpe_callable callables[BATCH];
    tpe_future *futures[BATCH];
    fill_with_echoes(callables, BATCH, pool);
    for (int batch; (batch = next_batch(count)) > 0; count -= batch) {
        MICRO_REQUIRE(tpe_invoke_all(pool, callables, batch, TPE_FOREVER, futures) == 0);
        for (int i = 0; i < batch; i++)
            collect(futures[i], pool);
    }
}

static void invoke_any(void *pool, int64_t count) {
    tpe_callable callables[RIVALS];
    fill_with_echoes(callables, RIVALS, pool);
    while (count-- > 0) {
        void *value;
        int error = tpe_invoke_any(pool, callables, RIVALS, TPE_FOREVER, &value, NULL, NULL);
        MICRO_REQUIRE(!error && value == pool);
    }
}

static void complete_batches(void *pool, int64_t count) {
    const tpe_callable callable = echo(pool);
    tpe_completions *service;
    MICRO_REQUIRE(tpe_completions_create(&service, pool) == 0);
    for (int batch; (batch = next_batch(count)) > 0; count -= batch) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_completions_submit(service, &callable, NULL) == 0);
        for (int i = 0; i < batch; i++) {
            tpe_future *future;
            MICRO_REQUIRE(tpe_completions_take(service, TPE_FOREVER, &future) == 0);
            collect(future, pool);
        }
    }
    tpe_completions_destroy(service);
}

#define ON_FIXED_POOL(title, function)                                                             \
    const micro_operation title##_operation = {                                                    \
        .name = #title,                                                                            \
        .subjects = pool_variants,                                                                 \
        .open = fixed_pool_open,                                                                   \
        .close = pool_close,                                                                       \
        .run = (function),                                                                         \
    }

ON_FIXED_POOL(future_round_trip, round_trip);
ON_FIXED_POOL(future_batch, submit_batches);
ON_FIXED_POOL(invoke_all, invoke_all);
ON_FIXED_POOL(invoke_any, invoke_any);
ON_FIXED_POOL(completions, complete_batches);
