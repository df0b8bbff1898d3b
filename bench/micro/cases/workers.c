/* Calls whose cost could grow with the number of workers. */
#include "bench/micro/cases/pools.h"

static void prestart_and_destroy(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch; (batch = next_batch(batches, &count)) > 0;)
        pool_close(pool_start(tpe_preset_fixed(batch), batches->variant));
}

/* The workers outlive the shutdown for the sake of one timer, and all leave when that goes. */
static void end_schedulers(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        tpe_pool *pool = pool_start(tpe_preset_scheduled(batch), batches->variant);
        tpe_future *timer;
        MICRO_REQUIRE(tpe_schedule(pool, batches->echoes, TPE_DAYS(1), &timer) == 0);
        MICRO_REQUIRE(tpe_shutdown(pool) == 0 && tpe_remove_future(pool, timer));
        tpe_future_release(timer);
        pool_close(pool);
    }
}

static void *open_large(const tpe_variant *variant, int64_t size, tpe_config config) {
    config.core = config.max = (int)size;
    batch_fixture *batches = batches_new(variant, size, pool_start(config, variant));
    MICRO_REQUIRE(tpe_await_idle(batches->pool, TPE_FOREVER) == 0);
    return batches;
}

static void *open_large_fixed(const void *variant, int64_t size) {
    return open_large(variant, size, tpe_preset_fixed(1));
}

static void *open_large_cached(const void *variant, int64_t size) {
    return open_large(variant, size, tpe_preset_cached());
}

/* A pool can be idle while its workers' keep-alive is still running out. */
static void await_size(tpe_pool *pool, int size) {
    tpe_stats stats;
    do {
        MICRO_REQUIRE(tpe_await_idle(pool, TPE_FOREVER) == 0 && tpe_get_stats(pool, &stats) == 0);
    } while (stats.pool_size > size || !stats.at_rest);
}

static void shrink_and_grow(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch, started; (batch = next_batch(batches, &count)) > 0;) {
        MICRO_REQUIRE(tpe_set_core(batches->pool, batches->size - batch) == 0);
        await_size(batches->pool, batches->size - batch);
        MICRO_REQUIRE(tpe_set_core(batches->pool, batches->size) == 0);
        MICRO_REQUIRE(tpe_prestart_all(batches->pool, &started) == 0 && started == batch);
    }
}

/* Changes that no worker has to leave for. */
static void set_and_get(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (tpe_config config; count > 0; count--) {
        int turn = (int)(count % 2);
        MICRO_REQUIRE(tpe_set_max(batches->pool, batches->size + turn) == 0);
        MICRO_REQUIRE(tpe_set_keep_alive(batches->pool, TPE_SECONDS(1 + turn)) == 0);
        MICRO_REQUIRE(tpe_set_capacity(batches->pool, 100 + turn) == 0);
        MICRO_REQUIRE(tpe_get_config(batches->pool, &config) == 0 && config.capacity == 100 + turn);
    }
}

static void get_stats(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (tpe_stats stats; count > 0; count--)
        MICRO_REQUIRE(tpe_get_stats(batches->pool, &stats) == 0 &&
                      stats.pool_size == batches->size);
}

static void hand_off(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    while (count-- > 0) {
        tpe_future *future;
        MICRO_REQUIRE(tpe_submit_blocking(batches->pool, batches->echoes, &future) == 0);
        collect(future, batches);
    }
}

API_OPERATION(prestart_destroy, workers, batches_open_bare, prestart_and_destroy);
API_OPERATION(scheduler_end, workers, batches_open_bare, end_schedulers);
API_OPERATION(resize, workers, open_large_fixed, shrink_and_grow);
API_OPERATION(setters, workers, open_large_fixed, set_and_get);
API_OPERATION(get_stats, workers, open_large_fixed, get_stats);
API_OPERATION(hand_off, workers, open_large_cached, hand_off);
