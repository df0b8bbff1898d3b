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

workbench *workbench_new(const tpe_variant *variant, int64_t size) {
    workbench *bench = g_new0(workbench, 1);
    bench->variant = variant;
    bench->size = size ? (int)size : JDK_BATCH;
    bench->futures = g_new0(tpe_future *, bench->size);
    bench->echoes = g_new(tpe_callable, bench->size);
    for (int i = 0; i < bench->size; i++)
        bench->echoes[i] = echo(bench);
    return bench;
}

void *workbench_open_bare(const void *variant, int64_t size) {
    return workbench_new(variant, size);
}

void *workbench_open_fixed(const void *variant, int64_t size) {
    workbench *bench = workbench_new(variant, size);
    bench->pool = pool_start(tpe_preset_fixed(pool_workers), variant);
    return bench;
}

void workbench_close(void *fixture) {
    workbench *bench = fixture;
    pool_close(bench->pool);
    g_free(bench->futures);
    g_free(bench->echoes);
    g_free(bench);
}

void collect_batch(const workbench *bench, int batch) {
    for (int i = 0; i < batch; i++)
        collect(bench->futures[i], bench);
}
