/* Every call that blocks: its time limit, its interruption and what wakes it. */
#include "tests/libtpe/support/fixture.h"

/* Blocks each wait below: the one worker runs its future, and the queue is full. */
static probe *blocker;
static probe *queued;

static void saturate(void) {
    create_sized(1, 1, 1);
    blocker = started(submit(held()));
    queued = subject_has(&tested, STORES) ? submit(quick()) : NULL;
}

static int for_termination(int64_t limit) {
    return tpe_await_termination(pool, limit);
}

static int for_idle(int64_t limit) {
    return tpe_await_idle(pool, limit);
}

static int for_outcome(int64_t limit) {
    return tpe_future_get_timed(blocker->future, limit, NULL);
}

static int for_end(int64_t limit) {
    return tpe_future_join(blocker->future, limit);
}

static int for_room(int64_t limit) {
    tpe_task task = task_of(blocker);
    return tpe_execute_timed(pool, &task, limit);
}

static int for_room_with_future(int64_t limit) {
    tpe_callable callable = callable_of(blocker);
    return tpe_submit_timed(pool, &callable, limit, NULL);
}

static int for_completion(int64_t limit) {
    tpe_completions *service = NULL;
    tpe_future *next = NULL;
    int result = tpe_completions_create(&service, pool);
    if (result == 0)
        result = tpe_completions_take(service, limit, &next);
    tpe_completions_destroy(service);
    return result;
}

static int for_time(int64_t limit) {
    int result = tpe_sleep(limit);
    return result == 0 ? TPE_ETIMEDOUT : result;
}

static int (*const waits[])(int64_t limit) = {
    for_termination,      for_idle,       for_outcome, for_end,  for_room,
    for_room_with_future, for_completion, for_time,    tpe_park,
};
enum { WAITS = sizeof waits / sizeof *waits };

static void no_wait_times_out_early_or_underflows(void) {
    const int64_t limits[] = {INT64_MIN, -1, 0, 1, MOMENT / 4};
    saturate();
    for (int i = 0; i < WAITS; i++) {
        for (size_t j = 0; j < sizeof limits / sizeof *limits; j++) {
            int64_t began = now_ns();
            assert_int_equal(waits[i](limits[j]), TPE_ETIMEDOUT);
            assert_true(now_ns() - began >= limits[j]);
        }
    }
    assert_int_equal(stats().rejected, 0);
}

static int wait_almost_forever(probe *self) {
    return waits[self->priority](TPE_FOREVER - 1);
}

static void every_wait_heeds_an_interrupt_before_or_during_it(void) {
    saturate();
    for (int i = 0; i < WAITS; i++) {
        tpe_interrupt(tpe_current_thread());
        assert_int_equal(waits[i](TPE_FOREVER), TPE_EINTERRUPTED);
        assert_false(tpe_interrupted());

        probe *waiter = doing(wait_almost_forever);
        waiter->priority = i;
        tpe_interrupt(in_background(waiter)->handle);
        assert_int_equal(answer_of(waiter), TPE_EINTERRUPTED);
        assert_false(waiter->ended_interrupted);
    }
}

static int park(probe *self) {
    (void)self;
    return tpe_park(TPE_FOREVER);
}

static void unpark_leaves_one_permit(void) {
    tpe_unpark(tpe_current_thread());
    tpe_unpark(tpe_current_thread());
    assert_ok(tpe_park(PATIENCE));
    assert_int_equal(tpe_park(0), TPE_ETIMEDOUT);

    create_sized(1, 1, 1);
    probe *parked = started(execute(doing(park)));
    tpe_unpark(parked->handle);
    assert_ok(answer_of(parked));
}

static int execute_blocking(probe *self) {
    tpe_task task = task_of(self->other);
    return booked(self->other, tpe_execute_blocking(pool, &task));
}

static probe *blocked_producer(void) {
    probe *producer = in_background(doing_to(execute_blocking, quick()));
    assert_int_equal(producer->ends, 0);
    return producer;
}

static void producers_wait_until_a_worker_makes_room(void) {
    saturate();
    probe *producers[] = {blocked_producer(), blocked_producer(), blocked_producer()};
    finish(blocker);
    for (int i = 0; i < 3; i++) {
        assert_ok(answer_of(producers[i]));
        ended(producers[i]->other);
    }
    assert_int_equal(stats().rejected, 0);
}

static bool by_removing(void) {
    return tpe_remove_future(pool, queued->future);
}

static bool by_purging(void) {
    return tpe_future_cancel(queued->future, false) && tpe_purge(pool) == 0;
}

static bool by_running(void) {
    return tpe_future_run(queued->future);
}

static bool by_capacity(void) {
    return tpe_set_capacity(pool, 2) == 0;
}

static bool by_max(void) {
    return tpe_set_max(pool, 2) == 0;
}

static void any_new_room_wakes_a_producer(void) {
    bool (*const ways[])(void) = {by_removing, by_purging, by_running, by_capacity, by_max};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (ways[i] == by_capacity && !subject_has(&tested, RESIZES))
            continue;
        tpe_config config = sized(1, 1, 1);
        config.capacity_ceiling = 2;
        create(config);
        blocker = started(execute(held()));
        queued = submit(quick());
        probe *producer = blocked_producer();
        assert_true(ways[i]());
        assert_ok(answer_of(producer));
        finish(blocker);
    }
}

static void shutdown_turns_waiting_producers_away(void) {
    saturate();
    probe *first = blocked_producer(), *second = blocked_producer();
    assert_ok(tpe_shutdown(pool));
    assert_true(answer_of(first) == TPE_EREJECTED && answer_of(second) == TPE_EREJECTED);
}

static int await_idle(probe *self) {
    (void)self;
    return tpe_await_idle(pool, TPE_FOREVER);
}

static void idle_means_nothing_queued_or_running(void) {
    create_sized(2, 2, 1);
    assert_ok(tpe_await_idle(pool, 0));
    probe *first = execute(held()), *last = execute(failing(held(), 1));
    probe *waiter = in_background(doing(await_idle));
    finish(first);
    assert_pool(2, 1, 0);
    assert_int_equal(waiter->ends, 0);
    finish(last);
    assert_ok(answer_of(waiter));
    assert_false(tpe_is_shutdown(pool));
}

static void removing_the_last_task_makes_the_pool_idle(void) {
    create_sized(1, 1, 0);
    probe *distant = schedule(quick(), TPE_HOURS(1)), *waiter = in_background(doing(await_idle));
    assert_pool(1, 0, 1);
    assert_int_equal(waiter->ends, 0);
    assert_true(tpe_remove_future(pool, distant->future));
    assert_ok(answer_of(waiter));
}

static int await_other(probe *self) {
    return outcome_of(self->other);
}

static void worker_whose_task_has_waited_still_goes_idle(void) {
    create_sized(2, 2, 1);
    probe *awaited = submit(held()), *waiter = started(execute(doing_to(await_other, awaited)));
    nap(MOMENT / 4);
    finish(awaited);
    assert_ok(answer_of(waiter));
    assert_idle();
}

static int fail_slowly_once(void *(*body)(void *), void *arg, void *gate) {
    if (((probe *)gate)->runs > 0)
        return plain_factory(body, arg, NULL);
    booked(gate, probe_run(gate));
    return TPE_ETHREAD;
}

static void worker_that_fails_to_start_makes_room(void) {
    tpe_config config = sized(1, 1, 1);
    config.thread_factory = fail_slowly_once;
    config.context = held();
    create(config);
    probe *unlucky = in_background(doing_to(execute_other, quick()));
    started(config.context);
    probe *producer = blocked_producer();
    finish(config.context);
    assert_int_equal(answer_of(unlucky), TPE_ETHREAD);
    assert_ok(answer_of(producer));
}

TOPIC(waiting, CHECK(no_wait_times_out_early_or_underflows, PROMPT),
      CHECK(every_wait_heeds_an_interrupt_before_or_during_it, PROMPT),
      CHECK(unpark_leaves_one_permit, ARRAY),
      CHECK(producers_wait_until_a_worker_makes_room, PROMPT),
      CHECK(any_new_room_wakes_a_producer, STORES),
      CHECK(shutdown_turns_waiting_producers_away, PROMPT),
      CHECK(idle_means_nothing_queued_or_running, ANY),
      CHECK(removing_the_last_task_makes_the_pool_idle, DELAYS),
      CHECK(worker_whose_task_has_waited_still_goes_idle, ANY),
      CHECK(worker_that_fails_to_start_makes_room, HANDS_OFF));
