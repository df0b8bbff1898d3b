/* Futures on a fixed pool. JdkMicro.java does the same steps: change the two together. */
#include "bench/micro/cases/pools.h"

enum { CANDIDATES = 4 };

static void round_trip(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    while (count-- > 0) {
        tpe_future *future;
        MICRO_REQUIRE(tpe_submit(batches->pool, batches->echoes, &future) == 0);
        collect(future, batches);
    }
}

static void submit_batches(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_submit(batches->pool, batches->echoes, &batches->futures[i]) == 0);
        collect_batch(batches, batch);
    }
}

static void invoke_all(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        int error =
            tpe_invoke_all(batches->pool, batches->echoes, batch, TPE_FOREVER, batches->futures);
        MICRO_REQUIRE(!error);
        collect_batch(batches, batch);
    }
}

static void invoke_one_of(const batch_fixture *batches, const tpe_callable *candidates, int count) {
    void *value;
    int error = tpe_invoke_any(batches->pool, candidates, count, TPE_FOREVER, &value, NULL, NULL);
    MICRO_REQUIRE(!error && value == batches);
}

static void invoke_any(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    while (count-- > 0)
        invoke_one_of(batches, batches->echoes, CANDIDATES);
}

static int fail(void *arg, void **value) {
    (void)arg, (void)value;
    return 1;
}

static void *open_with_one_winner(const void *variant, int64_t size) {
    batch_fixture *batches = batches_open_fixed(variant, size);
    for (int i = 0; i < batches->size - 1; i++)
        batches->echoes[i].call = fail;
    return batches;
}

/* Only the last succeeds, so that the call has to submit them all. */
static void invoke_last(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch; (batch = next_batch(batches, &count)) > 0;)
        invoke_one_of(batches, batches->echoes + batches->size - batch, batch);
}

static void complete_batches(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    tpe_completions *service;
    MICRO_REQUIRE(tpe_completions_create(&service, batches->pool) == 0);
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_completions_submit(service, batches->echoes, NULL) == 0);
        for (int i = 0; i < batch; i++) {
            tpe_future *future;
            MICRO_REQUIRE(tpe_completions_take(service, TPE_FOREVER, &future) == 0);
            collect(future, batches);
        }
    }
    tpe_completions_destroy(service);
}

MICRO_OPERATION(future_round_trip, round_trip, IN_BATCHES(batches_open_fixed));
MICRO_OPERATION(future_batch, submit_batches, IN_BATCHES(batches_open_fixed));
MICRO_OPERATION(invoke_all, invoke_all, IN_BATCHES(batches_open_fixed));
MICRO_OPERATION(invoke_any, invoke_any, IN_BATCHES(batches_open_fixed));
MICRO_OPERATION(completions, complete_batches, IN_BATCHES(batches_open_fixed));

API_OPERATION(submit_get, tasks, batches_open_fixed, submit_batches);
API_OPERATION(invoke_all, tasks, batches_open_fixed, invoke_all);
API_OPERATION(invoke_any, tasks, open_with_one_winner, invoke_last);
API_OPERATION(completions, tasks, batches_open_fixed, complete_batches);
