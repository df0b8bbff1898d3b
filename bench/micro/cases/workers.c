/* Calls whose cost could grow with the number of workers. */
#include "bench/micro/cases/pools.h"

static void prestart_and_destroy(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (int batch; (batch = next_batch(bench, &count)) > 0;)
        pool_close(pool_start(tpe_preset_fixed(batch), bench->variant));
}

/* The workers outlive the shutdown for the sake of one timer, and all leave when that goes. */
static void end_schedulers(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (int batch; (batch = next_batch(bench, &count)) > 0;) {
        tpe_pool *pool = pool_start(tpe_preset_scheduled(batch), bench->variant);
        tpe_future *timer;
        MICRO_REQUIRE(tpe_schedule(pool, bench->echoes, TPE_DAYS(1), &timer) == 0);
        MICRO_REQUIRE(tpe_shutdown(pool) == 0 && tpe_remove_future(pool, timer));
        tpe_future_release(timer);
        pool_close(pool);
    }
}

static void *open_crowd(const tpe_variant *variant, int64_t size, tpe_config config) {
    workbench *bench = workbench_new(variant, size);
    config.core = config.max = bench->size;
    bench->pool = pool_start(config, variant);
    MICRO_REQUIRE(tpe_await_idle(bench->pool, TPE_FOREVER) == 0);
    return bench;
}

static void *open_fixed_crowd(const void *variant, int64_t size) {
    return open_crowd(variant, size, tpe_preset_fixed(1));
}

static void *open_cached_crowd(const void *variant, int64_t size) {
    return open_crowd(variant, size, tpe_preset_cached());
}

/* A pool can be idle while its workers' keep-alive is still running out. */
static void await_size(tpe_pool *pool, int size) {
    tpe_stats stats;
    do {
        MICRO_REQUIRE(tpe_await_idle(pool, TPE_FOREVER) == 0 && tpe_get_stats(pool, &stats) == 0);
    } while (stats.pool_size > size || !stats.at_rest);
}

static void shrink_and_grow(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (int batch, started; (batch = next_batch(bench, &count)) > 0;) {
        MICRO_REQUIRE(tpe_set_core(bench->pool, bench->size - batch) == 0);
        await_size(bench->pool, bench->size - batch);
        MICRO_REQUIRE(tpe_set_core(bench->pool, bench->size) == 0);
        MICRO_REQUIRE(tpe_prestart_all(bench->pool, &started) == 0 && started == batch);
    }
}

/* Changes that no worker has to leave for. */
static void set_and_get(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (tpe_config config; count > 0; count--) {
        int turn = (int)(count % 2);
        MICRO_REQUIRE(tpe_set_max(bench->pool, bench->size + turn) == 0);
        MICRO_REQUIRE(tpe_set_keep_alive(bench->pool, TPE_SECONDS(1 + turn)) == 0);
        MICRO_REQUIRE(tpe_set_capacity(bench->pool, 100 + turn) == 0);
        MICRO_REQUIRE(tpe_get_config(bench->pool, &config) == 0 && config.capacity == 100 + turn);
    }
}

static void get_stats(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    for (tpe_stats stats; count > 0; count--)
        MICRO_REQUIRE(tpe_get_stats(bench->pool, &stats) == 0 && stats.pool_size == bench->size);
}

static void hand_off(void *fixture, int64_t count) {
    const workbench *bench = fixture;
    while (count-- > 0) {
        tpe_future *future;
        MICRO_REQUIRE(tpe_submit_blocking(bench->pool, bench->echoes, &future) == 0);
        collect(future, bench);
    }
}

API_OPERATION(prestart_destroy, workers, workbench_open_bare, prestart_and_destroy);
API_OPERATION(scheduler_end, workers, workbench_open_bare, end_schedulers);
API_OPERATION(resize, workers, open_fixed_crowd, shrink_and_grow);
API_OPERATION(setters, workers, open_fixed_crowd, set_and_get);
API_OPERATION(get_stats, workers, open_fixed_crowd, get_stats);
API_OPERATION(hand_off, workers, open_cached_crowd, hand_off);
