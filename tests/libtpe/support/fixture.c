#include "tests/libtpe/support/fixture.h"

#include <stdlib.h>

enum { MOST_BACKGROUND = 16 };

tpe_pool *pool;

static pthread_t background[MOST_BACKGROUND];
static int background_count;

tpe_config sized(int core, int max, int64_t capacity) {
    return subject_config(&tested, core, max, capacity);
}

void join_background(void) {
    while (background_count > 0)
        pthread_join(background[--background_count], NULL);
}

void destroy(void) {
    join_background();
    assert_ok(tpe_destroy(pool));
    pool = NULL;
}

void create(tpe_config config) {
    destroy();
    assert_ok(tpe_create(&pool, &config));
}

void create_sized(int core, int max, int64_t capacity) {
    create(sized(core, max, capacity));
}

void create_hooked(int core, int max, int64_t capacity) {
    tpe_config config = sized(core, max, capacity);
    config.hooks = recording_hooks;
    create(config);
}

probe *create_busy(int64_t capacity) {
    create_sized(1, 1, capacity);
    return started(execute(held()));
}

int booked(probe *self, int result) {
    self->taken += result == 0;
    return result;
}

int try_execute(probe *self) {
    tpe_task task = task_of(self);
    return booked(self, tpe_execute_task(pool, &task));
}

int try_submit(probe *self) {
    tpe_callable callable = callable_of(self);
    return booked(self, tpe_submit(pool, &callable, &self->future));
}

int execute_other(probe *self) {
    return try_execute(self->other);
}

probe *execute(probe *self) {
    assert_ok(try_execute(self));
    return self;
}

probe *submit(probe *self) {
    assert_ok(try_submit(self));
    return self;
}

probe *schedule(probe *self, int64_t delay_ns) {
    tpe_callable callable = callable_of(self);
    assert_ok(booked(self, tpe_schedule(pool, &callable, delay_ns, &self->future)));
    return self;
}

static void *run_in_background(void *self) {
    probe_run(self);
    return NULL;
}

probe *in_background(probe *self) {
    assert_true(background_count < MOST_BACKGROUND);
    pthread_t *thread = &background[background_count];
    assert_ok(booked(self, pthread_create(thread, NULL, run_in_background, self)));
    background_count++;
    started(self);
    nap(MOMENT / 4);
    return self;
}

int answer_of(probe *self) {
    return ended(self)->answer;
}

int outcome_of(probe *self) {
    return tpe_future_get_timed(self->future, PATIENCE, NULL);
}

bool is_cancelled(const probe *self) {
    return tpe_future_get_state(self->future) == TPE_FUTURE_CANCELLED;
}

tpe_stats stats(void) {
    tpe_stats now = {0};
    assert_ok(tpe_get_stats(pool, &now));
    return now;
}

tpe_config settings(void) {
    tpe_config now = {0};
    assert_ok(tpe_get_config(pool, &now));
    return now;
}

bool comes_to_rest(int workers, int active, uint64_t queued) {
    tpe_stats now;
    int64_t began = now_ns();
    do {
        now = stats();
        if (now.at_rest && now.pool_size == workers && now.active == active && now.queued == queued)
            return true;
    } while (still_patient(began));
    print_error("the pool has %d workers, %d active and %d queued, and is %s\n", now.pool_size,
                now.active, (int)now.queued, now.at_rest ? "at rest" : "not at rest");
    return false;
}

bool list_holds(tpe_task_list list, probe *const *expected) {
    size_t same = 0;
    while (same < list.count && expected[same] && tpe_task_arg(&list.tasks[same]) == expected[same])
        same++;
    return same == list.count && !expected[same];
}

bool queue_holds(probe *const *expected) {
    tpe_task_list queued = {0};
    assert_ok(tpe_get_queue(pool, &queued));
    bool holds = list_holds(queued, expected);
    free(queued.tasks);
    return holds;
}

int plain_factory(void *(*body)(void *), void *arg, void *context) {
    (void)context;
    pthread_t thread;
    return pthread_create(&thread, NULL, body, arg);
}

int fixture_tidy(void) {
    tpe_interrupted();
    probes_release_all();
    int failed = pool ? tpe_shutdown_now(pool, NULL) : 0;
    join_background();
    failed |= tpe_destroy(pool);
    pool = NULL;
    return failed | probes_audit();
}
