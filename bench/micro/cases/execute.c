/* Empty tasks through a pool. The time runs until the last of them is done. */
#include "bench/micro/cases/pools.h"

#include <glib.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
    const tpe_variant *variant;
    tpe_queue_kind queue;
} pool_choice;

typedef struct {
    tpe_pool *pool;
    _Atomic uint64_t accepted;
} execute_fixture;

static void *open_bounded(const void *details, int64_t size) {
    (void)size;
    const pool_choice *choice = details;
    tpe_config config = {
        .core = pool_workers, .max = pool_workers, .queue = choice->queue, .capacity = 1024};
    execute_fixture *self = g_new0(execute_fixture, 1);
    self->pool = pool_start(config, choice->variant);
    return self;
}

static void close_bounded(void *fixture) {
    execute_fixture *self = fixture;
    tpe_stats stats;
    MICRO_REQUIRE(tpe_shutdown(self->pool) == 0);
    MICRO_REQUIRE(tpe_await_termination(self->pool, TPE_FOREVER) == 0);
    MICRO_REQUIRE(tpe_get_stats(self->pool, &stats) == 0);
    MICRO_REQUIRE(stats.completed == atomic_load(&self->accepted));
    pool_close(self->pool);
    g_free(self);
}

static void drain(execute_fixture *self, int64_t accepted) {
    atomic_fetch_add(&self->accepted, accepted);
    MICRO_REQUIRE(tpe_await_idle(self->pool, TPE_FOREVER) == 0);
}

/* A refused task is tried again, so that cheap rejections cannot look like speed. */
static void execute(void *fixture, int64_t count) {
    tpe_pool *pool = ((execute_fixture *)fixture)->pool;
    for (int64_t i = 0; i < count; i++) {
        for (int error; (error = tpe_execute(pool, empty_task, NULL)); sched_yield())
            MICRO_REQUIRE(error == TPE_EREJECTED);
    }
    drain(fixture, count);
}

static void execute_blocking(void *fixture, int64_t count) {
    tpe_pool *pool = ((execute_fixture *)fixture)->pool;
    const tpe_task task = {.run = empty_task};
    for (int64_t i = 0; i < count; i++)
        MICRO_REQUIRE(tpe_execute_blocking(pool, &task) == 0);
    drain(fixture, count);
}

/* Nobody holds the futures, so each is made by the caller and freed by a worker. */
static void submit_blocking(void *fixture, int64_t count) {
    tpe_pool *pool = ((execute_fixture *)fixture)->pool;
    const tpe_callable callable = echo(NULL);
    for (int64_t i = 0; i < count; i++)
        MICRO_REQUIRE(tpe_submit_blocking(pool, &callable, NULL) == 0);
    drain(fixture, count);
}

static const micro_subject bounded_pools[] = {
    {"faithful-array", &(const pool_choice){&tpe_faithful, TPE_QUEUE_ARRAY}},
    {"fast-array", &(const pool_choice){&tpe_fast, TPE_QUEUE_ARRAY}},
    {"faithful-linked", &(const pool_choice){&tpe_faithful, TPE_QUEUE_LINKED}},
    {"fast-linked", &(const pool_choice){&tpe_fast, TPE_QUEUE_LINKED}},
    {0},
};

#define ON_BOUNDED_POOLS                                                                           \
    .subjects = bounded_pools, .threaded = true, .open = open_bounded, .close = close_bounded

MICRO_OPERATION(execute, execute, ON_BOUNDED_POOLS);
MICRO_OPERATION(execute_blocking, execute_blocking, ON_BOUNDED_POOLS);
MICRO_OPERATION(submit_blocking, submit_blocking, ON_BOUNDED_POOLS);

static void execute_batches(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_execute(batches->pool, empty_task, NULL) == 0);
        MICRO_REQUIRE(tpe_await_idle(batches->pool, TPE_FOREVER) == 0);
    }
}

static void *open_recording(const void *variant, int64_t size) {
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "w");
    MICRO_REQUIRE(nowhere != NULL);
    tpe_config config = tpe_preset_fixed(pool_workers);
    config.load_log = nowhere;
    return batches_new(variant, size, pool_start(config, variant));
}

API_OPERATION(execute, tasks, batches_open_fixed, execute_batches);
API_OPERATION(load_log, tasks, open_recording, execute_batches);
