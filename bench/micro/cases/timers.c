/* The scheduled pool. JdkMicro.java does the same steps: change the two together. */
#include "bench/micro/cases/pools.h"

#include <glib.h>

typedef struct {
    tpe_pool *pool;
    uint64_t random;
    int64_t pending;
    tpe_future **timers;
} timers_fixture;

/* Below 2^31, by Knuth's 64-bit linear congruence: cheap, and the same draws in Java. */
static int64_t draw(timers_fixture *self) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(self->random >> 33);
}

/* Too far off to fire during a run, and spread out so that it may land anywhere in the heap. */
static void set_timer(timers_fixture *self, int64_t index) {
    const tpe_callable callable = echo(NULL);
    int64_t delay = TPE_DAYS(1) + draw(self) * 1000;
    MICRO_REQUIRE(tpe_schedule(self->pool, &callable, delay, &self->timers[index]) == 0);
}

static void *open_scheduler(const void *variant, int64_t pending) {
    tpe_config config = tpe_preset_scheduled(pool_workers);
    config.schedule.remove_on_cancel = true;
    timers_fixture *self = g_new(timers_fixture, 1);
    *self = (timers_fixture){.pool = pool_start(config, variant),
                             .pending = pending,
                             .timers = g_new(tpe_future *, pending)};
    for (int64_t i = 0; i < pending; i++)
        set_timer(self, i);
    return self;
}

static void close_scheduler(void *fixture) {
    timers_fixture *self = fixture;
    tpe_stats stats;
    MICRO_REQUIRE(tpe_get_stats(self->pool, &stats) == 0);
    MICRO_REQUIRE(stats.queued == (uint64_t)self->pending);
    MICRO_REQUIRE(tpe_shutdown_now(self->pool, NULL) == 0);
    pool_close(self->pool);
    for (int64_t i = 0; i < self->pending; i++)
        tpe_future_release(self->timers[i]);
    g_free(self->timers);
    g_free(self);
}

static void run_due_timers(void *fixture, int64_t count) {
    tpe_pool *pool = ((timers_fixture *)fixture)->pool;
    const tpe_callable callable = echo(pool);
    tpe_future *futures[BATCH];
    for (int batch; (batch = next_batch(count)) > 0; count -= batch) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_schedule(pool, &callable, 0, &futures[i]) == 0);
        for (int i = 0; i < batch; i++)
            collect(futures[i], pool);
    }
}

/* The victim is any timer, not the newest, which would still be in the cache. */
static void replace_timers(void *fixture, int64_t count) {
    timers_fixture *self = fixture;
    while (count-- > 0) {
        int64_t index = draw(self) * self->pending >> 31;
        MICRO_REQUIRE(tpe_future_cancel(self->timers[index], false));
        tpe_future_release(self->timers[index]);
        set_timer(self, index);
    }
}

static const int64_t pending_timers[] = {1000, 10000, 100000, 1000000, 0};

const micro_operation schedule_run_operation = {
    .name = "schedule_run",
    .subjects = pool_variants,
    .open = open_scheduler,
    .close = close_scheduler,
    .run = run_due_timers,
};

const micro_operation schedule_cancel_operation = {
    .name = "schedule_cancel",
    .subjects = pool_variants,
    .size_name = "pending",
    .sizes = pending_timers,
    .open = open_scheduler,
    .close = close_scheduler,
    .run = replace_timers,
};
