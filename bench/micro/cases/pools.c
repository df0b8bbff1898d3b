#include "bench/micro/cases/pools.h"

#include <glib.h>

enum { JDK_BATCH = 1000 };

int pool_workers;

const int64_t api_tasks[] = {3000, 30000, 0};
const int64_t api_workers[] = {24, 240, 0};

const micro_subject pool_variants[] = {{"faithful", &tpe_faithful}, {"fast", &tpe_fast}, {0}};

tpe_pool *pool_start(tpe_config config, const tpe_variant *variant) {
    tpe_pool *pool;
    config.variant = variant;
    MICRO_REQUIRE(tpe_create(&pool, &config) == 0);
    MICRO_REQUIRE(tpe_prestart_all(pool, NULL) == 0);
    return pool;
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

batch_fixture *batches_new(const tpe_variant *variant, int64_t size, tpe_pool *pool) {
    batch_fixture *batches = g_new0(batch_fixture, 1);
    batches->pool = pool;
    batches->variant = variant;
    batches->size = size ? (int)size : JDK_BATCH;
    batches->futures = g_new0(tpe_future *, batches->size);
    batches->echoes = g_new(tpe_callable, batches->size);
    for (int i = 0; i < batches->size; i++)
        batches->echoes[i] = echo(batches);
    return batches;
}

void *batches_open_bare(const void *variant, int64_t size) {
    return batches_new(variant, size, NULL);
}

void *batches_open_fixed(const void *variant, int64_t size) {
    return batches_new(variant, size, pool_start(tpe_preset_fixed(pool_workers), variant));
}

void batches_close(void *fixture) {
    batch_fixture *batches = fixture;
    pool_close(batches->pool);
    g_free(batches->futures);
    g_free(batches->echoes);
    g_free(batches);
}

void collect_batch(const batch_fixture *batches, int batch) {
    for (int i = 0; i < batch; i++)
        collect(batches->futures[i], batches);
}
