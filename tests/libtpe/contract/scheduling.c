/* Tasks that run once, after a delay. */
#include "tests/libtpe/support/fixture.h"

#include <stdlib.h>

static void nothing_runs_before_its_delay(void) {
    create_sized(2, 2, 0);
    int64_t began = now_ns();
    probe *later = schedule(quick(), 3 * MOMENT), *sooner = schedule(quick(), MOMENT);
    assert_true(tpe_future_delay(later->future) <= 3 * MOMENT);
    assert_true(ended(sooner)->started_ns - began >= MOMENT);
    assert_true(ended(later)->started_ns - began >= 3 * MOMENT);
    assert_true(tpe_future_delay(later->future) <= 0);
}

static void only_a_scheduler_takes_delays(void) {
    create_sized(1, 1, 1);
    tpe_callable callable = callable_of(quick());
    assert_int_equal(tpe_schedule(pool, &callable, 1, NULL), TPE_EINVAL);
    assert_int_equal(tpe_schedule_at_fixed_rate(pool, &callable, 1, 1, NULL), TPE_EINVAL);
}

static void tasks_leave_by_deadline_then_by_submission(void) {
    probe *busy = create_busy(0);
    probe *never = schedule(quick(), TPE_FOREVER), *never_too = schedule(quick(), TPE_FOREVER);
    probe *second_hour = schedule(quick(), TPE_HOURS(2)), *hour = schedule(quick(), TPE_HOURS(1));
    probe *due[] = {execute(quick()), schedule(quick(), INT64_MIN), submit(quick()),
                    schedule(quick(), -TPE_HOURS(1))};
    assert_queue(due[0], due[1], due[2], due[3], hour, second_hour, never, never_too);
    finish(busy);
    assert_pool(1, 0, 4);
    for (int i = 0; i < 3; i++)
        assert_true(started_in_order(due[i], due[i + 1]));
    assert_true(tpe_future_delay(never->future) > TPE_DAYS(10000));
}

static void new_earliest_task_rearms_the_wait(void) {
    create_sized(3, 3, 0);
    assert_ok(tpe_prestart_all(pool, NULL));
    schedule(quick(), TPE_HOURS(1));
    assert_pool(3, 0, 1);
    /* Whoever takes one must leave another worker timing the next. */
    for (int i = 0; i < 3; i++)
        schedule(held(), MOMENT);
    assert_pool(3, 3, 1);
}

static void each_schedule_adds_a_worker_up_to_core(void) {
    create_sized(2, 8, 0);
    for (int queued = 1; queued <= 4; queued++) {
        schedule(quick(), TPE_HOURS(1));
        assert_pool(queued < 2 ? queued : 2, 0, queued);
    }
    for (int i = 0; i < 3; i++)
        execute(held());
    assert_pool(2, 2, 5);
}

static void last_worker_stays_for_a_task_not_yet_due(void) {
    tpe_config config = sized(0, 4, 0);
    config.keep_alive_ns = MOMENT / 20;
    create(config);
    ended(schedule(quick(), 3 * MOMENT));
    assert_pool(0, 0, 0);
    assert_int_equal(stats().threads_started, 1);
}

static void shutdown_keeps_delayed_tasks_and_sweeps_cancelled_ones(void) {
    probe *busy = create_busy(0), *delayed = schedule(quick(), 2 * MOMENT);
    probe *cancelled = schedule(quick(), TPE_HOURS(1));
    assert_true(tpe_future_cancel(cancelled->future, false));
    assert_queue(delayed, cancelled);
    assert_ok(tpe_shutdown(pool));
    assert_queue(delayed);
    finish(busy);
    assert_terminates();
    assert_ok(outcome_of(delayed));
}

static void shutdown_can_cancel_what_is_not_yet_due(void) {
    const tpe_schedule_policy policy = {.cancel_delayed_at_shutdown = true};
    for (int set_first = 0; set_first <= 1; set_first++) {
        probe *busy = create_busy(0), *due = submit(quick());
        probe *distant = schedule(quick(), TPE_HOURS(1));
        if (set_first)
            assert_ok(tpe_set_schedule_policy(pool, policy));
        assert_ok(tpe_shutdown(pool));
        assert_int_equal(is_cancelled(distant), set_first);
        assert_ok(tpe_set_schedule_policy(pool, policy));
        assert_true(is_cancelled(distant) && settings().schedule.cancel_delayed_at_shutdown);
        finish(busy);
        assert_terminates();
        assert_ok(outcome_of(due));
    }
}

static void shutdown_now_hands_back_tasks_not_yet_due(void) {
    create_sized(1, 1, 0);
    probe *later = schedule(quick(), TPE_HOURS(2)), *sooner = schedule(quick(), TPE_HOURS(1));
    tpe_task_list unrun = {0};
    assert_ok(tpe_shutdown_now(pool, &unrun));
    assert_true(list_holds(unrun, (probe *[]){sooner, later, NULL}));
    for (size_t i = 0; i < unrun.count; i++)
        tpe_task_dispose(&unrun.tasks[i]);
    free(unrun.tasks);
    assert_terminates();
}

static void remove_on_cancel_frees_any_entry_at_once(void) {
    enum { TIMERS = 64, STRIDE = 37 };
    tpe_config config = sized(1, 1, 0);
    config.schedule.remove_on_cancel = true;
    create(config);
    probe *timers[TIMERS], *kept[TIMERS / 2 + 1] = {0};
    for (int i = 0; i < TIMERS; i++)
        timers[i * STRIDE % TIMERS] = schedule(quick(), TPE_HOURS(1 + i * STRIDE % TIMERS));
    assert_pool(1, 0, TIMERS);
    for (int i = 0; i < TIMERS; i += 2) {
        assert_true(tpe_future_cancel(timers[i]->future, false));
        assert_int_equal(timers[i]->disposals, 1);
        kept[i / 2] = timers[i + 1];
    }
    assert_true(queue_holds(kept));
}

TOPIC(scheduling, CHECK(nothing_runs_before_its_delay, DELAYS),
      CHECK(only_a_scheduler_takes_delays, PROMPT | PLAIN),
      CHECK(tasks_leave_by_deadline_then_by_submission, DELAYS),
      CHECK(new_earliest_task_rearms_the_wait, DELAYS),
      CHECK(each_schedule_adds_a_worker_up_to_core, DELAYS),
      CHECK(last_worker_stays_for_a_task_not_yet_due, DELAYS),
      CHECK(shutdown_keeps_delayed_tasks_and_sweeps_cancelled_ones, DELAYS),
      CHECK(shutdown_can_cancel_what_is_not_yet_due, DELAYS),
      CHECK(shutdown_now_hands_back_tasks_not_yet_due, DELAYS),
      CHECK(remove_on_cancel_frees_any_entry_at_once, DELAYS));
