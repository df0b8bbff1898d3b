/* Outcomes, cancellation and waiting, for one future. */
#include "tests/libtpe/support/fixture.h"

static int get_other(probe *self) {
    void *value = NULL;
    int outcome = tpe_future_get(self->other->future, &value);
    return outcome == 0 && value != self->other ? TPE_EINVAL : outcome;
}

static probe *waiter_for(probe *task) {
    return in_background(doing_to(get_other, task));
}

static void every_get_sees_the_same_outcome(void) {
    const struct {
        int failure, outcome;
        tpe_future_state state;
    } cases[] = {
        {0, 0, TPE_FUTURE_DONE},
        {7, TPE_EFAILED, TPE_FUTURE_FAILED},
        {TPE_ECANCELLED, TPE_EFAILED, TPE_FUTURE_FAILED},
        {0, TPE_ECANCELLED, TPE_FUTURE_CANCELLED},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        create_sized(1, 1, 1);
        probe *task = started(submit(failing(held(), cases[i].failure)));
        probe *first = waiter_for(task), *second = waiter_for(task);
        assert_int_equal(tpe_future_get_state(task->future), TPE_FUTURE_PENDING);
        bool cancelling = cases[i].state == TPE_FUTURE_CANCELLED;
        if (cancelling)
            assert_true(tpe_future_cancel(task->future, false));
        else
            finish(task);
        assert_true(answer_of(first) == cases[i].outcome && answer_of(second) == cases[i].outcome);
        finish(task);
        destroy();

        assert_false(tpe_future_cancel(task->future, true));
        assert_int_equal(get_other(first), cases[i].outcome);
        assert_int_equal(tpe_future_get_state(task->future), cases[i].state);
        assert_int_equal(tpe_future_failure(task->future), cases[i].failure);
        assert_int_equal(task->dones, 1);
        assert_true(pthread_equal(task->settled_by, cancelling ? pthread_self() : task->thread));
    }
}

static void cancelled_future_keeps_its_slot_and_never_runs(void) {
    probe *busy = create_busy(1), *task = submit(quick());
    assert_true(tpe_future_cancel(task->future, true));
    assert_false(tpe_future_cancel(task->future, false));
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
    assert_false(finish(busy)->ended_interrupted);
    assert_pool(1, 0, 0);
    assert_true(task->runs == 0 && task->disposals == 1 && stats().completed == 2);
}

static int join_self(probe *self) {
    return tpe_future_join(self->future, TPE_FOREVER);
}

static void cancelled_body_carries_on_until_joined(void) {
    create_sized(2, 2, 1);
    probe *task = started(submit(held()));
    assert_true(tpe_future_cancel(task->future, false));
    assert_int_equal(outcome_of(task), TPE_ECANCELLED);
    assert_int_equal(tpe_future_join(task->future, MOMENT), TPE_ETIMEDOUT);
    task->held = false;
    assert_ok(tpe_future_join(task->future, PATIENCE));
    assert_true(task->ends == 1 && !task->ended_interrupted);

    assert_int_equal(answer_of(submit(doing(join_self))), TPE_EDEADLOCK);
}

static void join_when_done(tpe_future *future, void *task) {
    ((probe *)task)->answer = tpe_future_join(future, PATIENCE / 200);
}

static void callback_cannot_hang_by_joining_its_dropped_future(void) {
    create_busy(1);
    probe *task = quick();
    tpe_callable callable = callable_of(task);
    callable.on_done = join_when_done;
    assert_ok(booked(task, tpe_submit(pool, &callable, &task->future)));
    assert_true(tpe_remove_future(pool, task->future));
    assert_int_not_equal(task->answer, TPE_ETIMEDOUT);
}

static void joining_a_cancelled_future_frees_its_slot(void) {
    create_busy(1);
    probe *task = submit(quick());
    assert_int_equal(tpe_future_join(task->future, 0), TPE_ETIMEDOUT);
    assert_true(tpe_future_cancel(task->future, false));
    assert_ok(tpe_future_join(task->future, PATIENCE));
    assert_true(task->disposals == 1 && stats().queued == 0);
}

static void interrupting_cancel_flags_the_runner_and_stands(void) {
    for (int failure = 0; failure <= 1; failure++) {
        create_sized(1, 1, 1);
        probe *task = started(submit(failing(held(), failure)));
        assert_true(tpe_future_cancel(task->future, true));
        assert_true(ended(task)->ended_interrupted);
        assert_pool(1, 0, 0);
        assert_true(is_cancelled(task) && tpe_future_failure(task->future) == 0);
    }
}

static void abandoned_get_disturbs_nobody(void) {
    create_sized(1, 1, 1);
    probe *task = started(submit(held()));
    probe *patient = waiter_for(task), *interrupted = waiter_for(task);
    assert_int_equal(tpe_future_get_timed(task->future, MOMENT, NULL), TPE_ETIMEDOUT);
    tpe_interrupt(interrupted->handle);
    assert_int_equal(answer_of(interrupted), TPE_EINTERRUPTED);
    assert_false(finish(task)->ended_interrupted);
    assert_ok(answer_of(patient));
}

static void settled_future_answers_a_flagged_caller(void) {
    create_sized(1, 1, 1);
    probe *task = submit(quick());
    assert_eventually(tpe_future_get_state(task->future) == TPE_FUTURE_DONE);
    tpe_interrupt(tpe_current_thread());
    assert_ok(tpe_future_get(task->future, NULL));
    assert_ok(tpe_future_get_timed(task->future, INT64_MIN, NULL));
    assert_true(tpe_interrupted());
}

static void hold_when_done(tpe_future *future, void *gate) {
    (void)future;
    booked(gate, probe_run(gate));
}

static void waiters_wake_before_the_completion_callback(void) {
    create_sized(1, 1, 1);
    probe *task = held(), *callback = held();
    tpe_callable callable = callable_of(task);
    callable.on_done = hold_when_done;
    callable.done_context = callback;
    assert_ok(booked(task, tpe_submit(pool, &callable, &task->future)));
    probe *waiter = waiter_for(task);
    finish(task);
    started(callback);
    assert_ok(answer_of(waiter));
}

static void value_that_no_get_returned_is_dropped(void) {
    create_sized(3, 3, 1);
    probe *unread = submit(held()), *read = submit(quick()), *cancelled = submit(held());
    void *value = NULL;
    assert_ok(tpe_future_get(read->future, &value));
    assert_true(tpe_future_cancel(started(cancelled)->future, true));
    tpe_future *retained = tpe_future_retain(unread->future);
    probe *all[] = {unread, read, cancelled};
    for (int i = 0; i < 3; i++) {
        tpe_future_release(all[i]->future);
        all[i]->future = NULL;
    }
    finish(unread);
    destroy();
    assert_int_equal(unread->dropped_values, 0);
    assert_int_equal(tpe_future_get_state(retained), TPE_FUTURE_DONE);
    tpe_future_release(retained);
    assert_true(unread->dropped_values == 1 && cancelled->dropped_values == 1);
    assert_int_equal(read->dropped_values, 0);
}

static void queued_future_can_be_run_by_its_holder(void) {
    create_busy(1);
    probe *task = submit(quick());
    assert_true(tpe_future_run(task->future));
    assert_false(tpe_future_run(task->future));
    assert_true(ran_here(task) && outcome_of(task) == 0);
    assert_true(stats().queued == 0 && stats().completed == 0);
}

static int double_it(void *number, void **value) {
    *(int *)number *= 2;
    *value = number;
    return 0;
}

/* Plain memory and no probe, so that only the library orders what ThreadSanitizer sees. */
static void writes_cross_submission_and_get(void) {
    static int number;
    create_sized(1, 1, 1);
    for (int i = 1; i <= 20; i++) {
        number = i;
        tpe_future *future = NULL;
        tpe_callable callable = {.call = double_it, .arg = &number};
        assert_ok(tpe_submit_blocking(pool, &callable, &future));
        assert_ok(tpe_future_get_timed(future, PATIENCE, NULL));
        assert_int_equal(number, 2 * i);
        tpe_future_release(future);
    }
}

TOPIC(futures, CHECK(every_get_sees_the_same_outcome, ANY),
      CHECK(cancelled_future_keeps_its_slot_and_never_runs, STORES),
      CHECK(cancelled_body_carries_on_until_joined, ANY),
      CHECK(callback_cannot_hang_by_joining_its_dropped_future, STORES | PLAIN),
      CHECK(joining_a_cancelled_future_frees_its_slot, STORES),
      CHECK(interrupting_cancel_flags_the_runner_and_stands, ANY),
      CHECK(abandoned_get_disturbs_nobody, ANY),
      CHECK(settled_future_answers_a_flagged_caller, ANY),
      CHECK(waiters_wake_before_the_completion_callback, ANY),
      CHECK(value_that_no_get_returned_is_dropped, ANY),
      CHECK(queued_future_can_be_run_by_its_holder, STORES),
      CHECK(writes_cross_submission_and_get, ANY));
