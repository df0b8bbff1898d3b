/* What threads cost to start, and to keep while there is nothing to do. */
#include "bench/micro/cases/pools.h"

#include <pthread.h>

static void *empty_thread(void *arg) {
    return arg;
}

static void create_threads(void *fixture, int64_t count) {
    while (count-- > 0) {
        pthread_t thread;
        MICRO_REQUIRE(pthread_create(&thread, NULL, empty_thread, fixture) == 0);
        MICRO_REQUIRE(pthread_join(thread, NULL) == 0);
    }
}

static void create_pools(void *variant, int64_t count) {
    while (count-- > 0)
        pool_close(pool_start(tpe_preset_fixed(1), variant));
}

/* The pool has just been busy, which is when an adaptive worker is most inclined to spin. */
static void *open_idle_pool(const void *variant, int64_t size) {
    (void)size;
    if (!variant)
        return NULL;
    tpe_pool *pool = pool_start(tpe_preset_fixed(pool_workers), variant);
    for (int i = 0; i < 1000; i++)
        MICRO_REQUIRE(tpe_execute(pool, empty_task, NULL) == 0);
    MICRO_REQUIRE(tpe_await_idle(pool, TPE_FOREVER) == 0);
    return pool;
}

static void stay_idle(void *pool, int64_t count) {
    (void)pool;
    MICRO_REQUIRE(tpe_sleep(count * TPE_MILLISECONDS(100)) == 0);
}

static const micro_subject bare_thread[] = {{"pthread", NULL}, {0}};

/* The first shows what the sleep itself costs, and the last that a busy worker would be seen. */
static const tpe_variant spinning = {.wait = &tpe_wait_spin};
static const micro_subject idlers[] = {
    {"no-pool", NULL}, {"faithful", &tpe_faithful}, {"fast", &tpe_fast}, {"spin", &spinning}, {0},
};

MICRO_OPERATION(thread_create, create_threads, .subjects = bare_thread, .threaded = true);
MICRO_OPERATION(pool_create, create_pools, .subjects = pool_variants, .threaded = true);
MICRO_OPERATION(idle, stay_idle, .subjects = idlers, .open = open_idle_pool, .close = pool_close);
