/* The scheduled pool. JdkMicro.java does the same steps: change the two together. */
#include "bench/micro/cases/pools.h"

#include <glib.h>

enum { RUNS_IN_SERIES = 4 };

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

static tpe_pool *start_scheduler(const tpe_variant *variant) {
    tpe_config config = tpe_preset_scheduled(pool_workers);
    config.schedule.remove_on_cancel = true;
    return pool_start(config, variant);
}

static void *open_timers(const void *variant, int64_t pending) {
    timers_fixture *self = g_new(timers_fixture, 1);
    *self = (timers_fixture){.pool = start_scheduler(variant),
                             .pending = pending,
                             .timers = g_new(tpe_future *, pending)};
    for (int64_t i = 0; i < pending; i++)
        set_timer(self, i);
    return self;
}

static void close_timers(void *fixture) {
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

static void *open_scheduler(const void *variant, int64_t size) {
    return batches_new(variant, size, start_scheduler(variant));
}

static void run_due_timers(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        for (int i = 0; i < batch; i++)
            MICRO_REQUIRE(tpe_schedule(batches->pool, batches->echoes, 0, &batches->futures[i]) ==
                          0);
        collect_batch(batches, batch);
    }
}

/* A series ends when its task fails. */
static int count_down(void *runs_left, void **value) {
    (void)value;
    return --*(int *)runs_left == 0;
}

static void run_series(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    g_autofree int *runs_left = g_new(int, batches->size);
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        for (int i = 0; i < batch; i++) {
            runs_left[i] = RUNS_IN_SERIES;
            const tpe_callable callable = {.call = count_down, .arg = &runs_left[i]};
            MICRO_REQUIRE(tpe_schedule_with_fixed_delay(batches->pool, &callable, 0, 1, NULL) == 0);
        }
        MICRO_REQUIRE(tpe_await_idle(batches->pool, TPE_FOREVER) == 0);
        MICRO_REQUIRE(runs_left[batch - 1] == 0);
    }
}

static const int64_t pending_timers[] = {1000, 10000, 100000, 1000000, 0};

#define ON_TIMERS .subjects = pool_variants, .open = open_timers, .close = close_timers

MICRO_OPERATION(schedule_run, run_due_timers, IN_BATCHES(open_scheduler));
MICRO_OPERATION(schedule_cancel, replace_timers, ON_TIMERS, .size_name = "pending",
                .sizes = pending_timers);
MICRO_OPERATION(api_schedule_cancel, replace_timers, ON_TIMERS, API_SIZES(tasks));
API_OPERATION(schedule_run, tasks, open_scheduler, run_due_timers);
API_OPERATION(periodic, tasks, open_scheduler, run_series);
