/* Futures on a fixed pool. JdkMicro.java does the same steps: change the two together. */
#include "bench/micro/cases/pools.h"

enum { RIVALS = 4 };

static void round_trip(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    while (count-- > 0) {
        tpe_future *future;
        MICRO_REQUIRE(tpe_submit(bench->pool, bench->echoes, &future) == 0);
        collect(future, bench);
    }
}

static void submit_batches(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (int batch; (batch = next_batch(bench, &count)) > 0;) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_submit(bench->pool, bench->echoes, &bench->futures[i]) == 0);
        collect_batch(bench, batch);
    }
}

static void invoke_all(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (int batch; (batch = next_batch(bench, &count)) > 0;) {
        int error = tpe_invoke_all(bench->pool, bench->echoes, batch, TPE_FOREVER, bench->futures);
        MICRO_REQUIRE(!error);
        collect_batch(bench, batch);
    }
}

static void invoke_one_of(const workbench *bench, const tpe_callable *rivals, int count) {
    void *value;
    int error = tpe_invoke_any(bench->pool, rivals, count, TPE_FOREVER, &value, NULL, NULL);
    MICRO_REQUIRE(!error && value == bench);
}

static void invoke_any(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    while (count-- > 0)
        invoke_one_of(bench, bench->echoes, RIVALS);
}

static int fail(void *arg, void **value) {
    (void)arg, (void)value;
    return 1;
}

static void *open_with_one_winner(const void *variant, int64_t size) {
    workbench *bench = workbench_open_fixed(variant, size);
    for (int i = 0; i < bench->size - 1; i++)
        bench->echoes[i].call = fail;
    return bench;
}

/* Only the last succeeds, so that the call has to submit them all. */
static void invoke_last(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (int batch; (batch = next_batch(bench, &count)) > 0;)
        invoke_one_of(bench, bench->echoes + bench->size - batch, batch);
}

static void complete_batches(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    tpe_completions *service;
    MICRO_REQUIRE(tpe_completions_create(&service, bench->pool) == 0);
    for (int batch; (batch = next_batch(bench, &count)) > 0;) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_completions_submit(service, bench->echoes, NULL) == 0);
        for (int i = 0; i < batch; i++) {
            tpe_future *future;
            MICRO_REQUIRE(tpe_completions_take(service, TPE_FOREVER, &future) == 0);
            collect(future, bench);
        }
    }
    tpe_completions_destroy(service);
}

#define ON_FIXED_POOL(title, function)                                                             \
    const micro_operation title##_operation = {                                                    \
        .name = #title,                                                                            \
        .subjects = pool_variants,                                                                 \
        .open = workbench_open_fixed,                                                              \
        .close = workbench_close,                                                                  \
        .run = (function),                                                                         \
    }

ON_FIXED_POOL(future_round_trip, round_trip);
ON_FIXED_POOL(future_batch, submit_batches);
ON_FIXED_POOL(invoke_all, invoke_all);
ON_FIXED_POOL(invoke_any, invoke_any);
ON_FIXED_POOL(completions, complete_batches);

API_OPERATION(submit_get, tasks, workbench_open_fixed, submit_batches);
API_OPERATION(invoke_all, tasks, workbench_open_fixed, invoke_all);
API_OPERATION(invoke_any, tasks, open_with_one_winner, invoke_last);
API_OPERATION(completions, tasks, workbench_open_fixed, complete_batches);
