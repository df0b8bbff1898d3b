/* Where a submitted task goes: a core worker, the queue or an extra worker. */
#include "tests/libtpe/support/fixture.h"

static void null_task_is_a_bad_argument(void) {
    create_sized(1, 1, 1);
    const tpe_task no_task = {0};
    const tpe_callable no_call = {0};
    tpe_future *future = (tpe_future *)&no_call;
    const int results[] = {
        tpe_execute(pool, NULL, NULL),
        tpe_execute(NULL, probe_run, NULL),
        tpe_execute_task(pool, NULL),
        tpe_execute_task(pool, &no_task),
        tpe_execute_blocking(pool, &no_task),
        tpe_execute_timed(pool, NULL, 1),
        tpe_submit(pool, NULL, NULL),
        tpe_submit(pool, &no_call, &future),
        tpe_submit_blocking(pool, &no_call, NULL),
        tpe_submit_timed(pool, NULL, 1, NULL),
        tpe_schedule(pool, &no_call, 1, NULL),
        tpe_schedule_at_fixed_rate(pool, NULL, 1, 1, NULL),
        tpe_schedule_with_fixed_delay(pool, &no_call, 1, 1, NULL),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(results[i], TPE_EINVAL);
    assert_null(future);
    assert_int_equal(stats().rejected | stats().threads_started, 0);
}

static void below_core_each_task_starts_a_worker(void) {
    create_sized(3, 3, 1);
    for (int workers = 1; workers <= 3; workers++) {
        ended(execute(quick()));
        assert_pool(workers, 0, 0);
    }
    ended(execute(quick()));
    assert_int_equal(stats().threads_started, 3);
}

static void queue_fills_before_the_pool_grows(void) {
    create_sized(1, 3, 2);
    execute(held());
    probe *first = execute(quick()), *second = execute(quick());
    assert_pool(1, 1, 2);
    started(execute(held()));
    assert_pool(2, 2, 2);
    assert_queue(first, second);
}

static void threads_first_grows_before_it_queues(void) {
    create_sized(1, 3, 2);
    for (int workers = 1; workers <= 3; workers++) {
        execute(held());
        assert_pool(workers, workers, 0);
    }
    probe *queued = execute(quick());
    assert_pool(3, 3, 1);
    assert_queue(queued);
}

static void threads_first_uses_each_idle_worker_once(void) {
    create_sized(2, 4, 4);
    assert_ok(tpe_prestart_all(pool, NULL));
    assert_pool(2, 0, 0);
    ended(execute(quick()));
    assert_pool(2, 0, 0);
    for (int i = 0; i < 3; i++)
        execute(held());
    assert_eventually(stats().active == 3);
}

static void saturated_pool_holds_max_plus_capacity(void) {
    int capacity = subject_has(&tested, STORES) ? 5 : 0;
    create_sized(1, 3, 5);
    for (int i = 0; i < 3 + capacity; i++)
        execute(held());
    assert_pool(3, 3, capacity);
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
}

static void queued_task_gets_a_worker_at_core_zero(void) {
    create_sized(0, 4, 4);
    started(execute(held()));
    execute(quick());
    assert_pool(1, 1, 1);
}

static void unbounded_queue_leaves_max_unused(void) {
    create_sized(1, 8, TPE_UNBOUNDED);
    execute(held());
    probe *many = quick();
    for (int i = 0; i < 3000; i++)
        execute(many);
    assert_pool(1, 1, 3000);
}

static void one_task_runs_once_for_each_acceptance(void) {
    probe *busy = create_busy(2), *again = quick();
    execute(execute(again));
    assert_int_equal(try_execute(again), TPE_EREJECTED);
    finish(busy);
    assert_idle();
    assert_ok(booked(again, tpe_execute(pool, probe_run, again)));
    assert_idle();
    assert_int_equal(again->runs, 3);
}

static void remove_takes_only_a_queued_task(void) {
    probe *busy = create_busy(4);
    probe *twice = execute(quick()), *dropped = execute(quick()), *last = execute(quick());
    execute(twice);
    assert_false(tpe_remove(pool, probe_run, busy, NULL));

    tpe_task removed = {0};
    assert_true(tpe_remove(pool, probe_run, twice, &removed));
    assert_true(removed.arg == twice && twice->disposals == 0);
    tpe_task_dispose(&removed);
    assert_true(tpe_remove(pool, probe_run, dropped, NULL));
    assert_int_equal(dropped->disposals, 1);
    assert_false(tpe_remove(pool, probe_run, dropped, NULL));
    assert_queue(last, twice);
    assert_int_equal(stats().task_count, 3);

    execute(execute(quick()));
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
}

static void purge_takes_only_cancelled_futures(void) {
    create_busy(4);
    probe *first = submit(quick()), *plain = execute(quick()), *wanted = submit(quick());
    probe *last = submit(quick());
    assert_true(tpe_future_cancel(first->future, false) && tpe_future_cancel(last->future, true));
    assert_int_equal(stats().task_count, 5);
    assert_ok(tpe_purge(pool));
    assert_queue(plain, wanted);
    assert_int_equal(stats().task_count, 3);
    assert_true(first->disposals == 1 && last->disposals == 1);
}

static void removed_future_is_cancelled(void) {
    create_sized(1, 1, 1);
    probe *running = started(submit(held())), *queued = submit(quick());
    assert_false(tpe_remove_future(pool, running->future));
    assert_false(is_cancelled(running));
    assert_true(tpe_remove_future(pool, queued->future));
    assert_true(is_cancelled(queued) && queued->disposals == 1);
    assert_pool(1, 1, 0);
}

TOPIC(admission, CHECK(null_task_is_a_bad_argument, ANY),
      CHECK(below_core_each_task_starts_a_worker, ANY),
      CHECK(queue_fills_before_the_pool_grows, STORES | QUEUE_FIRST),
      CHECK(threads_first_grows_before_it_queues, STORES | THREADS_FIRST),
      CHECK(threads_first_uses_each_idle_worker_once, THREADS_FIRST),
      CHECK(saturated_pool_holds_max_plus_capacity, PROMPT),
      CHECK(queued_task_gets_a_worker_at_core_zero, STORES | QUEUE_FIRST),
      CHECK(unbounded_queue_leaves_max_unused, LINKED | QUEUE_FIRST),
      CHECK(unbounded_queue_leaves_max_unused, PRIORITY | QUEUE_FIRST),
      CHECK(one_task_runs_once_for_each_acceptance, STORES),
      CHECK(remove_takes_only_a_queued_task, STORES),
      CHECK(purge_takes_only_cancelled_futures, STORES),
      CHECK(removed_future_is_cancelled, STORES));
