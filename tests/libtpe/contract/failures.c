/* Hooks, and the failure of a task, a hook or the thread factory. */
#include "tests/libtpe/support/fixture.h"

#include <errno.h>

static void hooks_bracket_each_task_on_its_worker(void) {
    create_hooked(2, 2, 1);
    probe *good = execute(quick()), *bad = execute(failing(quick(), 7));
    assert_idle();
    assert_true(good->befores == 1 && good->afters == 1 && good->after_saw == 0);
    assert_true(bad->befores == 1 && bad->afters == 1 && bad->after_saw == 7);
    assert_false(good->hooks_out_of_place || bad->hooks_out_of_place || ran_here(good));
}

/* Runs the probe on a pool of one, and asserts that its worker is replaced and the rest runs. */
static void assert_ends_its_worker(probe *bad, int failure) {
    create_hooked(1, 1, 2);
    probe *busy = execute(held());
    execute(bad);
    probe *next = execute(quick());
    finish(busy);
    ended(next);
    assert_pool(1, 0, 0);
    assert_true(bad->reports == 1 && bad->reported == failure);
    tpe_stats now = stats();
    assert_true(now.threads_started == 2 && now.completed == 3 && now.failed == 1);
}

static void failing_task_ends_its_worker(void) {
    assert_ends_its_worker(failing(quick(), 7), 7);
}

static void failing_before_hook_skips_the_task(void) {
    probe *skipped = quick();
    skipped->before_failure = 8;
    assert_ends_its_worker(skipped, 8);
    assert_true(skipped->runs == 0 && skipped->afters == 0 && skipped->disposals == 1);
}

static void failing_before_hook_cancels_a_future(void) {
    create_hooked(1, 1, 1);
    probe *skipped = quick();
    skipped->before_failure = 8;
    assert_int_equal(outcome_of(submit(skipped)), TPE_ECANCELLED);
}

static void failing_after_hook_runs_once_and_supersedes(void) {
    for (int task_failure = 0; task_failure <= 1; task_failure++) {
        probe *task = failing(quick(), task_failure);
        task->after_failure = 9;
        assert_ends_its_worker(task, 9);
        assert_true(task->afters == 1 && task->after_saw == task_failure);
    }
}

static void failed_worker_is_replaced_above_core_but_not_above_max(void) {
    create_sized(3, 3, 1);
    probe *first = execute(failing(held(), 1)), *second = execute(failing(held(), 1));
    execute(held());
    assert_ok(tpe_set_core(pool, 1));
    finish(first);
    assert_pool(3, 2, 0);
    assert_int_equal(stats().threads_started, 4);

    assert_ok(tpe_set_max(pool, 1));
    finish(second);
    assert_pool(1, 1, 0);
    assert_int_equal(stats().threads_started, 4);
}

static void after_shutdown_a_failed_worker_is_replaced_only_for_queued_work(void) {
    create_sized(1, 1, 1);
    probe *first = execute(failing(held(), 1)), *last = execute(failing(quick(), 1));
    assert_ok(tpe_shutdown(pool));
    finish(first);
    assert_terminates();
    assert_true(last->runs == 1 && stats().threads_started == 2);

    create_sized(1, 1, 1);
    started(execute(failing(held(), 1)));
    assert_ok(tpe_shutdown_now(pool, NULL));
    assert_terminates();
    assert_int_equal(stats().threads_started, 1);
}

static void future_keeps_its_failure_from_the_worker(void) {
    create_hooked(1, 1, 1);
    probe *bad = submit(failing(quick(), 7));
    assert_int_equal(outcome_of(bad), TPE_EFAILED);
    assert_pool(1, 0, 0);
    assert_true(bad->afters == 1 && bad->after_saw == 0 && bad->reports == 0);
    assert_true(stats().threads_started == 1 && stats().failed == 0 && stats().completed == 1);
}

static void failure_that_nobody_holds_is_reported(void) {
    create_hooked(2, 2, 1);
    probe *unheld = failing(quick(), 7), *plain = execute(failing(quick(), 8));
    tpe_callable callable = callable_of(unheld);
    callable.on_done = NULL; /* it would see the failure, and so counts as a holder */
    assert_ok(booked(unheld, tpe_submit(pool, &callable, NULL)));
    destroy();
    assert_true(unheld->reports == 1 && unheld->reported == 7);
    assert_true(plain->reports == 1 && plain->reported == 8);
}

static int declining_factory(void *(*body)(void *), void *arg, void *context) {
    (void)body, (void)arg, (void)context;
    return TPE_EDECLINED;
}

static int broken_factory(void *(*body)(void *), void *arg, void *context) {
    (void)body, (void)arg, (void)context;
    return EAGAIN;
}

static void declined_worker_moves_admission_on(void) {
    create_sized(3, 4, 2);
    probe *busy = started(execute(held()));
    assert_ok(tpe_set_thread_factory(pool, declining_factory));
    probe *queued = execute(execute(quick()));
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
    assert_pool(1, 1, 2);
    finish(busy);
    assert_idle();
    assert_int_equal(queued->runs, 2);
}

static void task_with_no_worker_to_run_it_is_withdrawn(void) {
    const tpe_thread_factory_fn factories[] = {declining_factory, broken_factory};
    for (int i = 0; i < 4; i++) {
        create_sized(i % 2, 2, 2);
        assert_ok(tpe_set_thread_factory(pool, factories[i / 2]));
        /* A declined hand-off never was in the queue: it is an ordinary rejection. */
        int error = i < 2 && subject_has(&tested, HANDS_OFF) ? TPE_EREJECTED : TPE_ETHREAD;
        assert_int_equal(try_execute(quick()), error);
        assert_int_equal(try_submit(quick()), error);
        assert_pool(0, 0, 0);
        assert_ok(tpe_shutdown(pool));
        assert_true(tpe_is_terminated(pool));
    }
}

static void factory_error_gives_the_slot_back(void) {
    create_sized(2, 2, 2);
    started(execute(held()));
    assert_ok(tpe_set_thread_factory(pool, broken_factory));
    int added = -1;
    assert_int_equal(try_execute(quick()), TPE_ETHREAD);
    assert_true(tpe_prestart_all(pool, &added) == TPE_ETHREAD && added == 0);
    assert_true(stats().largest_pool_size == 1 && stats().threads_started == 1);
    assert_ok(tpe_set_thread_factory(pool, plain_factory));
    execute(held());
    assert_pool(2, 2, 0);
}

static void queue_survives_a_worker_that_cannot_be_replaced(void) {
    create_sized(1, 1, 1);
    probe *bad = started(execute(failing(held(), 1))), *queued = execute(quick());
    assert_ok(tpe_set_thread_factory(pool, broken_factory));
    finish(bad);
    ended(queued);
}

static void new_room_starts_workers_for_queued_tasks(void) {
    create_sized(1, 1, 8);
    for (int i = 0; i < 6; i++)
        execute(held());
    assert_ok(tpe_set_max(pool, 2));
    assert_pool(2, 2, 4);
    assert_ok(tpe_set_sizes(pool, 0, 4));
    assert_pool(4, 4, 2);
    assert_ok(tpe_set_thread_factory(pool, declining_factory) | tpe_set_max(pool, 8));
    assert_ok(tpe_set_thread_factory(pool, plain_factory));
    assert_eventually(stats().active == 6);
}

/* While the first start is failing, the task is removed if it can be, and an equal one is sent. */
static int meddle_then_fail(void *(*body)(void *), void *arg, void *context) {
    probe *rival = context;
    if (rival->taken > 0)
        return plain_factory(body, arg, NULL);
    tpe_remove(pool, probe_run, rival->other, NULL);
    in_background(rival);
    return EAGAIN;
}

static void failed_start_never_takes_back_an_equal_task(void) {
    probe *task = quick(), *rival = doing_to(execute_other, task);
    tpe_config config = sized(0, 1, 2);
    config.thread_factory = meddle_then_fail;
    config.context = rival;
    create(config);
    int result = try_execute(task);
    assert_ok(answer_of(rival));
    assert_idle();
    assert_int_equal(task->runs, 1);
    assert_int_equal(result, task->disposals ? 0 : TPE_ETHREAD);
}

TOPIC(failures, CHECK(hooks_bracket_each_task_on_its_worker, PROMPT),
      CHECK(failing_task_ends_its_worker, STORES),
      CHECK(failing_before_hook_skips_the_task, STORES),
      CHECK(failing_before_hook_cancels_a_future, ANY),
      CHECK(failing_after_hook_runs_once_and_supersedes, STORES),
      CHECK(failed_worker_is_replaced_above_core_but_not_above_max, PROMPT),
      CHECK(after_shutdown_a_failed_worker_is_replaced_only_for_queued_work, STORES),
      CHECK(future_keeps_its_failure_from_the_worker, ANY),
      CHECK(failure_that_nobody_holds_is_reported, ANY),
      CHECK(declined_worker_moves_admission_on, STORES),
      CHECK(new_room_starts_workers_for_queued_tasks, THREADS_FIRST | STORES),
      CHECK(task_with_no_worker_to_run_it_is_withdrawn, ANY),
      CHECK(failed_start_never_takes_back_an_equal_task, STORES),
      CHECK(failed_start_never_takes_back_an_equal_task, DELAYS),
      CHECK(factory_error_gives_the_slot_back, PROMPT),
      CHECK(queue_survives_a_worker_that_cannot_be_replaced, STORES));
