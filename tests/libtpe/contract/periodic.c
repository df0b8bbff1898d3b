/* Tasks that repeat at a fixed rate or with a fixed delay. */
#include "tests/libtpe/support/fixture.h"

typedef int (*repeat_fn)(tpe_pool *, const tpe_callable *, int64_t, int64_t, tpe_future **);

static const repeat_fn both_kinds[] = {tpe_schedule_at_fixed_rate, tpe_schedule_with_fixed_delay};

static probe *repeat(repeat_fn kind, probe *task, int64_t period_ns) {
    task->periodic = true;
    tpe_callable callable = callable_of(task);
    assert_ok(booked(task, kind(pool, &callable, 0, period_ns, &task->future)));
    return task;
}

static void period_must_be_positive(void) {
    create_sized(1, 1, 0);
    tpe_callable callable = callable_of(quick());
    for (int i = 0; i < 2; i++) {
        assert_int_equal(both_kinds[i](pool, &callable, 0, 0, NULL), TPE_EINVAL);
        assert_int_equal(both_kinds[i](pool, &callable, 0, -1, NULL), TPE_EINVAL);
    }
}

/* Bounds the next deadline after a first run that took a moment. */
static void rate_counts_from_the_deadline_and_delay_from_the_end(void) {
    const int64_t period = TPE_HOURS(1);
    for (int i = 0; i < 2; i++) {
        create_sized(1, 1, 0);
        probe *task = started(repeat(both_kinds[i], held(), period));
        nap(MOMENT);
        int64_t released = now_ns();
        finish(task);
        assert_pool(1, 0, 1);
        int64_t before = now_ns(), delay = tpe_future_delay(task->future), after = now_ns();
        if (both_kinds[i] == tpe_schedule_at_fixed_rate)
            assert_true(before + delay <= task->started_ns + period);
        else
            assert_true(after + delay >= released + period);
        assert_true(tpe_future_cancel(task->future, false));
    }
}

static void late_runs_catch_up_ahead_of_later_tasks(void) {
    create_sized(1, 1, 0);
    probe *task = started(repeat(tpe_schedule_at_fixed_rate, held(), MOMENT / 4));
    nap(2 * MOMENT);
    probe *later = execute(held());
    finish(task);
    started(later);
    assert_true(task->runs >= 8);
}

static int note_overlap(probe *self) {
    nap(MOMENT / 20);
    return self->answer || self->runs != self->ends + 1;
}

static void series_never_overlaps_and_ends_when_cancelled(void) {
    for (int i = 0; i < 2; i++) {
        create_sized(3, 3, 0);
        assert_ok(tpe_prestart_all(pool, NULL));
        probe *task = repeat(both_kinds[i], doing(note_overlap), 1);
        assert_eventually(task->ends >= 10);
        assert_int_equal(tpe_future_get_state(task->future), TPE_FUTURE_PENDING);
        assert_true(tpe_future_cancel(task->future, false));
        assert_ok(tpe_future_join(task->future, PATIENCE));
        assert_pool(3, 0, 0);
        assert_true(!task->answer && task->disposals == 1 && task->dones == 1);
    }
}

static int fail_third_run(probe *self) {
    self->failure = self->runs == 3 ? 7 : 0;
    return 0;
}

static void failure_ends_the_series_and_is_reported(void) {
    for (int i = 0; i < 2; i++) {
        create_hooked(1, 1, 0);
        probe *task = repeat(both_kinds[i], doing(fail_third_run), 1);
        assert_int_equal(outcome_of(task), TPE_EFAILED);
        assert_pool(1, 0, 0);
        assert_true(task->runs == 3 && tpe_future_failure(task->future) == 7);
        assert_true(task->reports == 1 && task->reported == 7);
    }
}

static void largest_period_blocks_nothing(void) {
    for (int i = 0; i < 2; i++) {
        create_sized(1, 1, 0);
        probe *task = started(repeat(both_kinds[i], held(), TPE_FOREVER)), *due = submit(quick());
        finish(task);
        assert_ok(outcome_of(due));
        assert_pool(1, 0, 1);
        assert_int_equal(task->runs, 1);
    }
}

static void shutdown_cancels_series_between_runs(void) {
    create_sized(2, 2, 0);
    probe *waiting = ended(repeat(tpe_schedule_at_fixed_rate, quick(), TPE_HOURS(1)));
    probe *running = started(repeat(tpe_schedule_with_fixed_delay, held(), 1));
    assert_pool(2, 1, 1);
    assert_ok(tpe_shutdown(pool));
    assert_true(is_cancelled(waiting) && !is_cancelled(running));
    assert_false(finish(running)->ended_interrupted);
    assert_terminates();
    assert_true(is_cancelled(running) && running->runs == 1);
}

static void series_can_outlast_shutdown_until_the_policy_changes(void) {
    tpe_config config = sized(1, 1, 0);
    config.schedule.keep_periodic_after_shutdown = true;
    create(config);
    probe *rare = ended(repeat(tpe_schedule_at_fixed_rate, quick(), TPE_HOURS(1)));
    probe *often = repeat(tpe_schedule_with_fixed_delay, quick(), MOMENT / 20);
    assert_ok(tpe_shutdown(pool));
    int runs = often->runs;
    assert_eventually(often->runs > runs + 3);
    assert_false(is_cancelled(rare));
    assert_ok(tpe_set_schedule_policy(pool, (tpe_schedule_policy){0}));
    assert_terminates();
    assert_true(is_cancelled(rare) && is_cancelled(often));
}

static int hand_over(probe *self) {
    tpe_callable successor = callable_of(self->other);
    return tpe_future_cancel(self->future, false) &&
           booked(self->other, tpe_schedule(pool, &successor, 1, NULL)) == 0;
}

static void series_can_cancel_itself_and_schedule_a_successor(void) {
    create_sized(1, 1, 0);
    probe *task = repeat(tpe_schedule_at_fixed_rate, doing_to(hand_over, quick()), 1);
    ended(task->other);
    assert_pool(1, 0, 0);
    assert_true(task->answer && task->runs == 1 && is_cancelled(task));
}

TOPIC(periodic, CHECK(period_must_be_positive, DELAYS),
      CHECK(rate_counts_from_the_deadline_and_delay_from_the_end, DELAYS),
      CHECK(late_runs_catch_up_ahead_of_later_tasks, DELAYS),
      CHECK(series_never_overlaps_and_ends_when_cancelled, DELAYS),
      CHECK(failure_ends_the_series_and_is_reported, DELAYS),
      CHECK(largest_period_blocks_nothing, DELAYS),
      CHECK(shutdown_cancels_series_between_runs, DELAYS),
      CHECK(series_can_outlast_shutdown_until_the_policy_changes, DELAYS),
      CHECK(series_can_cancel_itself_and_schedule_a_successor, DELAYS));
