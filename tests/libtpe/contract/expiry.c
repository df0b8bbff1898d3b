/* expire_ns: a task that has waited too long is disposed of, not run. */
#include "tests/libtpe/support/fixture.h"

#define LIMIT (5 * MOMENT)

static void create_expiring(int64_t expire_ns, int64_t capacity) {
    tpe_config config = sized(1, 1, capacity);
    config.expire_ns = expire_ns;
    config.hooks = recording_hooks;
    create(config);
}

/* On a loaded machine even a task with nothing ahead of it can expire, so this tries until one has
 * not. */
static probe *hold_the_worker(void) {
    for (;;) {
        probe *task = execute(held());
        assert_eventually(task->runs + task->disposals > 0);
        if (task->runs)
            return task;
        assert_idle();
    }
}

static void stale_tasks_are_disposed_of_without_hooks(void) {
    create_expiring(LIMIT, 4);
    probe *busy = hold_the_worker();
    tpe_stats before = stats();
    probe *plain = execute(quick()), *with_future = submit(quick());
    nap(LIMIT);
    finish(busy);
    assert_int_equal(outcome_of(with_future), TPE_ECANCELLED);
    assert_idle();
    assert_int_equal(plain->disposals + with_future->disposals, 2);
    assert_int_equal(plain->befores + plain->afters + plain->reports, 0);
    assert_int_equal(with_future->dones, 1);

    tpe_stats after = stats();
    assert_int_equal(after.expired - before.expired, 2);
    assert_int_equal(after.completed - before.completed, 3);
    assert_int_equal(after.failed, 0);
    assert_int_equal(after.threads_started, 1);
    finish(hold_the_worker());
}

static void fresh_tasks_run(void) {
    const int64_t limits[] = {0, TPE_HOURS(1), TPE_FOREVER};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        create_expiring(limits[i], 4);
        assert_int_equal(settings().expire_ns, limits[i]);
        probe *busy = started(execute(held())), *waiting = submit(quick());
        nap(MOMENT);
        finish(busy);
        assert_ok(outcome_of(waiting));
        assert_int_equal(stats().expired, 0);
    }
}

static void negative_limit_is_refused(void) {
    tpe_config config = sized(1, 1, 1);
    config.expire_ns = -1;
    assert_int_equal(tpe_create(&pool, &config), TPE_EINVAL);
}

static void tasks_expire_after_shutdown_too(void) {
    create_expiring(LIMIT, 4);
    probe *busy = hold_the_worker(), *stale = execute(quick());
    assert_ok(tpe_shutdown(pool));
    nap(LIMIT);
    finish(busy);
    assert_terminates();
    assert_int_equal(stale->disposals, 1);
}

static void cancelled_future_is_not_counted(void) {
    create_expiring(LIMIT, 4);
    probe *busy = hold_the_worker();
    uint64_t before = stats().expired;
    assert_true(tpe_future_cancel(submit(quick())->future, false));
    nap(LIMIT);
    finish(busy);
    assert_idle();
    assert_int_equal(stats().expired, before);
}

static void hand_off_can_expire(void) {
    create_expiring(1, 0);
    probe *task = submit(quick());
    assert_int_equal(outcome_of(task), TPE_ECANCELLED);
    assert_int_equal(stats().expired, 1);
}

static void delay_is_no_wait(void) {
    create_expiring(LIMIT, 0);
    int64_t began = now_ns();
    while (outcome_of(schedule(quick(), 2 * LIMIT)) != 0)
        assert_true(still_patient(began));
}

static void periodic_task_outlives_the_limit(void) {
    create_expiring(1, 0);
    probe *task = quick();
    task->periodic = true;
    tpe_callable callable = callable_of(task);
    assert_ok(booked(task, tpe_schedule_at_fixed_rate(pool, &callable, 0, MOMENT, &task->future)));
    assert_eventually(task->runs >= 2);
    assert_int_equal(stats().expired, 0);
}

static void end_thread(void *disposals) {
    ++*(atomic_int *)disposals;
    pthread_exit(NULL);
}

static int must_not_run(void *disposals) {
    *(atomic_int *)disposals += 100;
    return 0;
}

static void disposal_may_end_its_thread(void) {
    static atomic_int disposals;
    disposals = 0;
    tpe_config config = sized(1, 1, 4);
    config.expire_ns = 1;
    create(config);
    const tpe_task task = {.run = must_not_run, .arg = &disposals, .dispose = end_thread};
    for (int i = 0; i < 3; i++)
        assert_ok(tpe_execute_task(pool, &task));
    assert_idle();
    assert_int_equal(disposals, 3);
    assert_int_equal(stats().expired, 3);
}

TOPIC(expiry, CHECK(stale_tasks_are_disposed_of_without_hooks, STORES),
      CHECK(stale_tasks_are_disposed_of_without_hooks, DELAYS), CHECK(fresh_tasks_run, STORES),
      CHECK(negative_limit_is_refused, PLAIN), CHECK(tasks_expire_after_shutdown_too, STORES),
      CHECK(cancelled_future_is_not_counted, STORES), CHECK(hand_off_can_expire, HANDS_OFF),
      CHECK(delay_is_no_wait, DELAYS), CHECK(periodic_task_outlives_the_limit, DELAYS),
      CHECK(disposal_may_end_its_thread, STORES));
