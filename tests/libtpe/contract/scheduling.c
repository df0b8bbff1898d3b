/* Tasks that run once, after a delay. */
#include "tests/libtpe/support/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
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

enum { BARE_TIMERS = 400 };

typedef struct {
    tpe_future *future;
    atomic_int runs;
    int outcome, joined;
} bare_timer;

static int count_run(void *timer, void **value) {
    (void)value;
    atomic_fetch_add(&((bare_timer *)timer)->runs, 1);
    return 0;
}

static void *await_each(void *timers) {
    for (bare_timer *each = timers; each < (bare_timer *)timers + BARE_TIMERS; each++) {
        each->outcome = (each - (bare_timer *)timers) % 2 ? tpe_future_get(each->future, NULL) : 0;
        each->joined = tpe_future_join(each->future, TPE_FOREVER);
    }
    return NULL;
}

/* With no callbacks, a timer is cancelled by a shorter path than the probes take. */
static void cancelling_bare_timers_races_with_their_runs_and_the_end(void) {
    for (int round = 0; round < 12; round++) {
        tpe_config config = sized(2, 2, 0);
        config.schedule.remove_on_cancel = round % 4 != 3;
        create(config);
        bare_timer timers[BARE_TIMERS] = {0};
        for (int i = 0; i < BARE_TIMERS; i++) {
            int64_t delays[] = {0, TPE_MICROSECONDS(i), TPE_HOURS(1)};
            tpe_callable callable = {.call = count_run, .arg = &timers[i]};
            assert_ok(tpe_schedule(pool, &callable, delays[i % 3], &timers[i].future));
        }
        pthread_t waiter;
        assert_ok(pthread_create(&waiter, NULL, await_each, timers));
        if (round % 2 == 0)
            assert_ok(tpe_shutdown(pool));
        bool cancelled[BARE_TIMERS];
        for (int i = 0; i < BARE_TIMERS; i++)
            cancelled[i] = tpe_future_cancel(timers[i].future, false);
        assert_ok(pthread_join(waiter, NULL));
        assert_ok(tpe_shutdown(pool));
        assert_terminates();
        for (int i = 0; i < BARE_TIMERS; i++) {
            assert_int_equal(timers[i].outcome, cancelled[i] && i % 2 ? TPE_ECANCELLED : 0);
            assert_ok(timers[i].joined);
            assert_in_range(timers[i].runs, !cancelled[i], i % 3 != 2);
            tpe_future_release(timers[i].future);
        }
    }
}

static void cancelling_bare_timers_empties_the_queue_and_ends_the_pool(void) {
    tpe_config config = sized(1, 1, 0);
    config.schedule.remove_on_cancel = true;
    create(config);
    bare_timer timers[3] = {0};
    for (int i = 0; i < 3; i++)
        assert_ok(tpe_schedule(pool, &(tpe_callable){.call = count_run, .arg = &timers[i]},
                               TPE_HOURS(1), &timers[i].future));
    assert_ok(tpe_shutdown(pool));
    for (int i = 0; i < 3; i++) {
        assert_pool(1, 0, 3 - i);
        assert_true(tpe_future_cancel(timers[i].future, false));
        assert_false(tpe_future_cancel(timers[i].future, false));
        assert_ok(tpe_future_join(timers[i].future, 0));
        tpe_future_release(timers[i].future);
    }
    assert_terminates();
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
      CHECK(remove_on_cancel_frees_any_entry_at_once, DELAYS),
      CHECK(cancelling_bare_timers_races_with_their_runs_and_the_end, DELAYS),
      CHECK(cancelling_bare_timers_empties_the_queue_and_ends_the_pool, DELAYS));
