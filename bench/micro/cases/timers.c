/* The scheduled pool. JdkMicro.java does the same steps: change the two together. */
#include "bench/micro/cases/pools.h"

#include <glib.h>

enum { RUNS_IN_SERIES = 4, LONGEST_SHORT_DELAY_NS = 100000 };

typedef struct {
    tpe_pool *pool;
    uint64_t random;
    int64_t pending;
    tpe_future **timers;
    bool are_timeouts;
    int64_t oldest;
} timers_fixture;

/* Below 2^31, by Knuth's 64-bit linear congruence: cheap, and the same draws in Java. */
static int64_t draw(uint64_t *random) {
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(*random >> 33);
}

/* Too far off to fire during a run. Timeouts all have one delay, and the others may land anywhere.
 */
static void set_timer(timers_fixture *self, int64_t index) {
    const tpe_callable callable = echo(NULL);
    int64_t delay = self->are_timeouts ? TPE_MINUTES(1) : TPE_DAYS(1) + draw(&self->random) * 1000;
    MICRO_REQUIRE(tpe_schedule(self->pool, &callable, delay, &self->timers[index]) == 0);
}

static tpe_pool *start_scheduler(const tpe_variant *variant) {
    tpe_config config = tpe_preset_scheduled(pool_workers);
    config.schedule.remove_on_cancel = true;
    return pool_start(config, variant);
}

static void *set_timers(const void *variant, int64_t pending, bool are_timeouts) {
    timers_fixture *self = g_new(timers_fixture, 1);
    *self = (timers_fixture){.pool = start_scheduler(variant),
                             .pending = pending,
                             .timers = g_new(tpe_future *, pending),
                             .are_timeouts = are_timeouts};
    for (int64_t i = 0; i < pending; i++)
        set_timer(self, i);
    return self;
}

static void *open_timers(const void *variant, int64_t pending) {
    return set_timers(variant, pending, false);
}

static void *open_timeouts(const void *variant, int64_t pending) {
    return set_timers(variant, pending, true);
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

static void replace_timer(timers_fixture *self, int64_t index) {
    MICRO_REQUIRE(tpe_future_cancel(self->timers[index], false));
    tpe_future_release(self->timers[index]);
    set_timer(self, index);
}

/* The victim is any timer, not the newest, which would still be in the cache. */
static void replace_timers(void *fixture, int64_t count) {
    timers_fixture *self = fixture;
    while (count-- > 0)
        replace_timer(self, draw(&self->random) * self->pending >> 31);
}

static void replace_oldest(void *fixture, int64_t count) {
    timers_fixture *self = fixture;
    while (count-- > 0) {
        replace_timer(self, self->oldest);
        self->oldest = self->oldest + 1 < self->pending ? self->oldest + 1 : 0;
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

static void run_short_timers(void *fixture, int64_t count) {
    const batch_fixture *batches = fixture;
    uint64_t random = 0;
    for (int batch; (batch = next_batch(batches, &count)) > 0;) {
        for (int i = 0; i < batch; i++) {
            int64_t delay = draw(&random) * LONGEST_SHORT_DELAY_NS >> 31;
            MICRO_REQUIRE(
                tpe_schedule(batches->pool, batches->echoes, delay, &batches->futures[i]) == 0);
        }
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
static const int64_t pending_timeouts[] = {1, 1000, 100000, 0};

#define ON_TIMERS .subjects = pool_variants, .open = open_timers, .close = close_timers

MICRO_OPERATION(schedule_run, run_due_timers, IN_BATCHES(open_scheduler));
MICRO_OPERATION(schedule_fire, run_short_timers, IN_BATCHES(open_scheduler));
MICRO_OPERATION(schedule_timeout, replace_oldest, .subjects = pool_variants, .open = open_timeouts,
                .close = close_timers, .size_name = "pending", .sizes = pending_timeouts);
MICRO_OPERATION(schedule_cancel, replace_timers, ON_TIMERS, .size_name = "pending",
                .sizes = pending_timers);
MICRO_OPERATION(api_schedule_cancel, replace_timers, ON_TIMERS, API_SIZES(tasks));
API_OPERATION(schedule_run, tasks, open_scheduler, run_due_timers);
API_OPERATION(periodic, tasks, open_scheduler, run_series);
