/* What the library asks of the system, and what it does when memory or a thread is refused.
 * Usage: resources [PATTERN] */
#include "tests/libtpe/support/fixture.h"
#include "tests/libtpe/support/ration.h"

#include <limits.h>
#include <stdlib.h>

enum { LONGEST_BACKLOG = 2100 };

static int shortage_error; /* the one error that the running shortage may cause */
static int shortages_heard;

static bool went_well(int result) {
    bool may_be_full = result == TPE_EREJECTED && subject_has(&tested, HANDS_OFF);
    if (result != 0 && !may_be_full)
        assert_int_equal(result, shortage_error);
    shortages_heard += result == shortage_error;
    return result == 0;
}

static void use_batches(void) {
    for (int all = 0; all <= 1; all++) {
        probe *task = quick();
        tpe_callable callables[] = {callable_of(task), callable_of(task)};
        tpe_future *futures[2] = {0};
        task->taken = 2;
        went_well(all ? tpe_invoke_all(pool, callables, 2, PATIENCE, futures)
                      : tpe_invoke_any(pool, callables, 2, PATIENCE, NULL, NULL, NULL));
        tpe_future_release(futures[0]);
        tpe_future_release(futures[1]);
    }

    tpe_completions *service = NULL;
    probe *task = quick();
    tpe_callable callable = callable_of(task);
    if (went_well(tpe_completions_create(&service, pool)) &&
        went_well(booked(task, tpe_completions_submit(service, &callable, NULL))))
        assert_ok(tpe_completions_take(service, PATIENCE, &task->future));
    tpe_completions_destroy(service);
}

static void use_scheduler(void) {
    probe *series = quick();
    series->periodic = true;
    tpe_callable callable = callable_of(series);
    if (went_well(booked(series,
                         tpe_schedule_at_fixed_rate(pool, &callable, 0, 1000, &series->future)))) {
        assert_eventually(series->runs >= 3);
        assert_true(tpe_future_cancel(series->future, false));
    }
}

/* Enough tasks to make the queue ask for more memory. */
static int backlog_that_allocates(void) {
    if (subject_has(&tested, LINKED) && tested.variant.sync)
        return LONGEST_BACKLOG; /* past its first segment */
    return subject_has(&tested, PRIORITY) ? 100 : 3;
}

/* Holds every worker, and queues more behind them. */
static void build_backlog(void) {
    went_well(tpe_set_sizes(pool, 3, 3));
    for (int i = 0; i < 3; i++)
        went_well(try_execute(held()));
    probe *filler = quick();
    for (int i = 0; i < backlog_that_allocates(); i++)
        went_well(try_execute(filler));
}

/* Every kind of call that needs memory or a thread. Whatever is accepted must still be run. */
static void use_a_pool(void) {
    tpe_config config = sized(0, 2, LONGEST_BACKLOG + 8);
    if (!went_well(tpe_create(&pool, &config))) {
        assert_null(pool);
        return;
    }
    went_well(try_execute(failing(quick(), 1)));
    went_well(try_submit(quick()));
    assert_idle();
    went_well(tpe_set_core(pool, 2));
    went_well(tpe_prestart_all(pool, NULL));
    use_batches();
    if (subject_has(&tested, DELAYS))
        use_scheduler();
    assert_idle();

    build_backlog();
    probe *cancelled = quick();
    if (went_well(try_submit(cancelled)))
        tpe_future_cancel(cancelled->future, false);
    assert_ok(tpe_purge(pool));
    tpe_task_list list = {0};
    if (went_well(tpe_get_queue(pool, &list)))
        free(list.tasks);
    if (went_well(tpe_shutdown_now(pool, &list))) {
        for (size_t i = 0; i < list.count; i++)
            tpe_task_dispose(&list.tasks[i]);
        free(list.tasks);
    }
    assert_terminates();
}

/* Refuses the first request, then the second, and so on: that one alone, or all from it on. */
static void refuse_each_in_turn(ration *scarce, int error) {
    shortage_error = error;
    shortages_heard = 0;
    subject_spread_shards(&tested);
    for (int lasting = 0; lasting <= 1; lasting++) {
        long turn = 0;
        do {
            turn++;
            feed_watchdog();
            long blocks = memory_ration.outstanding, threads = thread_ration.outstanding;
            ration_refuse(scarce, turn, lasting ? LONG_MAX : turn);
            use_a_pool();
            assert_ok(fixture_tidy());
            assert_int_equal(memory_ration.outstanding, blocks);
            assert_int_equal(thread_ration.outstanding, threads);
        } while (scarce->requests >= turn);
    }
    assert_true(shortages_heard > 0);
}

static void any_allocation_may_fail(void) {
    refuse_each_in_turn(&memory_ration, TPE_ENOMEM);
}

static void any_thread_creation_may_fail(void) {
    refuse_each_in_turn(&thread_ration, TPE_ETHREAD);
}

static void execute_allocates_nothing_and_a_future_once(void) {
    create_sized(2, 2, 256);
    assert_ok(tpe_prestart_all(pool, NULL));
    assert_pool(2, 0, 0);
    ration_refuse(&memory_ration, 0, 0);
    probe *task = quick();
    tpe_task entry = task_of(task);
    for (int i = 0; i < 1000; i++)
        assert_ok(booked(task, tpe_execute_blocking(pool, &entry)));
    assert_idle();
    assert_int_equal(memory_ration.requests, 0);
    for (int i = 0; i < 20; i++)
        assert_ok(outcome_of(submit(quick())));
    assert_int_equal(memory_ration.requests, 20);
}

static void removed_timers_are_freed_while_workers_wait(void) {
    tpe_config config = sized(2, 2, 0);
    config.schedule.remove_on_cancel = true;
    create(config);
    assert_ok(tpe_prestart_all(pool, NULL));
    schedule(quick(), TPE_HOURS(2));
    assert_pool(2, 0, 1);
    long blocks = memory_ration.outstanding;
    for (int i = 0; i < 20; i++) {
        probe *head = schedule(quick(), TPE_HOURS(1));
        assert_pool(2, 0, 2);
        assert_true(tpe_future_cancel(head->future, false));
        tpe_future_release(head->future);
        head->future = NULL;
        assert_int_equal(memory_ration.outstanding, blocks);
    }
}

static void departed_workers_do_not_pile_up(void) {
    create_sized(1, 1, 1);
    long blocks = memory_ration.outstanding, threads = thread_ration.outstanding;
    for (int i = 0; i < 30; i++) {
        ended(execute(failing(quick(), 1)));
        assert_pool(1, 0, 0);
    }
    assert_true(thread_ration.outstanding - threads < 10);
    assert_true(memory_ration.outstanding - blocks < 20);
}

/* A deadline on the wall clock would have to be worked out from a reading of it. */
static void timed_waits_never_read_the_wall_clock(void) {
    wall_clock_reads = 0;
    create_sized(0, 1, 1);
    assert_ok(tpe_set_keep_alive(pool, MOMENT / 4));
    probe *task = subject_has(&tested, DELAYS) ? schedule(held(), MOMENT / 4) : submit(held());
    const int results[] = {
        tpe_future_get_timed(task->future, MOMENT / 4, NULL),
        tpe_future_join(task->future, MOMENT / 4),
        tpe_await_idle(pool, MOMENT / 4),
        tpe_await_termination(pool, MOMENT / 4),
        tpe_park(MOMENT / 4),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(results[i], TPE_ETIMEDOUT);
    finish(task);
    assert_pool(0, 0, 0);
    assert_int_equal(wall_clock_reads, 0);
}

static void pool_without_a_sizer_grows_to_max(void) {
    enum { WORKERS = 20 };
    create_sized(1, WORKERS, 4);
    probe *task = started(execute(held()));
    assert_true(stats().limit < WORKERS);
    ration_refuse(&thread_ration, 1, 1);
    execute(task);
    assert_int_equal(stats().limit, WORKERS);
    for (int i = 2; i < WORKERS; i++)
        assert_ok(
            booked(task, tpe_execute_timed(pool, &(tpe_task){probe_run, .arg = task}, PATIENCE)));
    assert_pool(WORKERS, WORKERS, 0);
    ration_refuse(&thread_ration, 0, 0);
}

static TOPIC(resources, CHECK(pool_without_a_sizer_grows_to_max, SIZES_ITSELF),
             CHECK(any_allocation_may_fail, SLEEPS), CHECK(any_thread_creation_may_fail, SLEEPS),
             CHECK(execute_allocates_nothing_and_a_future_once, ARRAY),
             CHECK(removed_timers_are_freed_while_workers_wait, DELAYS),
             CHECK(departed_workers_do_not_pile_up, ARRAY),
             CHECK(timed_waits_never_read_the_wall_clock, ANY));

static int tidy(void) {
    ration_refuse(&memory_ration, 0, 0);
    ration_refuse(&thread_ration, 0, 0);
    return fixture_tidy();
}

int main(int argc, char **argv) {
    return run_topics((const topic *[]){&resources_topic, NULL}, argc > 1 ? argv[1] : NULL, tidy);
}
