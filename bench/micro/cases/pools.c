#include "bench/micro/cases/pools.h"

int pool_workers;

const micro_subject pool_variants[] = {{"faithful", &tpe_faithful}, {"fast", &tpe_fast}, {0}};

tpe_pool *pool_start(tpe_config config, const tpe_variant *variant) {
    tpe_pool *pool;
    config.variant = variant;
    MICRO_REQUIRE(tpe_create(&pool, &config) == 0);
    MICRO_REQUIRE(tpe_prestart_all(pool, NULL) == 0);
    return pool;
}

void *fixed_pool_open(const void *variant, int64_t size) {
    (void)size;
    return pool_start(tpe_preset_fixed(pool_workers), variant);
}

void pool_close(void *pool) {
    MICRO_REQUIRE(tpe_destroy(pool) == 0);
}

int empty_task(void *arg) {
    (void)arg;
    return 0;
}

static int return_argument(void *arg, void **value) {
    *value = arg;
    return 0;
}

tpe_callable echo(void *token) {
    return (tpe_callable){.call = return_argument, .arg = token};
}

void collect(tpe_future *future, const void *token) {
    void *value;
    MICRO_REQUIRE(tpe_future_get(future, &value) == 0 && value == token);
    tpe_future_release(future);
}
