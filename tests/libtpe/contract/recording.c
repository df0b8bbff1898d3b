/* The load log: one CSV row for each task that a worker runs. */
#include "tests/libtpe/support/fixture.h"

#include <stdlib.h>

typedef struct row {
    long long arrival_ns, cpu_ns, block_ns;
} row;

enum { MOST_ROWS = 256 };

static void create_recording(int workers, int64_t capacity) {
    tpe_config config = sized(workers, workers, capacity);
    config.load_log = tmpfile();
    assert_non_null(config.load_log);
    create(config);
}

static int destroy_and_read(row *rows) {
    FILE *log = settings().load_log;
    destroy();
    rewind(log);
    char line[128];
    assert_non_null(fgets(line, sizeof line, log));
    assert_string_equal(line, "arrival_ns,cpu_ns,block_ns\n");
    int count = 0;
    for (; count < MOST_ROWS && fgets(line, sizeof line, log); count++) {
        char *rest = line;
        rows[count].arrival_ns = strtoll(rest, &rest, 10);
        rows[count].cpu_ns = strtoll(rest + 1, &rest, 10);
        rows[count].block_ns = strtoll(rest + 1, &rest, 10);
        assert_string_equal(rest, "\n");
        assert_true(rows[count].cpu_ns >= 0 && rows[count].block_ns >= 0);
    }
    assert_ok(fclose(log));
    return count;
}

static int compute(probe *self) {
    (void)self;
    for (int64_t until = cpu_time_of(pthread_self()) + MOMENT; cpu_time_of(pthread_self()) < until;)
        continue;
    return 0;
}

static int sleep_a_while(probe *self) {
    (void)self;
    nap(5 * MOMENT);
    return 0;
}

/* A guest may book a stall as CPU time, so the rows are held to the thread's own clock. */
static void rows_tell_arrival_cpu_and_blocked_time_apart(void) {
    create_recording(1, 2);
    int64_t began = now_ns();
    probe *blocking = started(execute(doing(sleep_a_while)));
    submit(doing(compute));
    int64_t both_arrived = now_ns();
    assert_idle();
    int64_t used = cpu_time_of(blocking->thread);

    row rows[MOST_ROWS] = {0};
    assert_int_equal(destroy_and_read(rows), 2);
    assert_in_range(rows[1].arrival_ns - rows[0].arrival_ns, 0, both_arrived - began);
    assert_true(rows[1].cpu_ns >= MOMENT && rows[0].cpu_ns + rows[1].cpu_ns <= used);
    assert_true(rows[0].cpu_ns + rows[0].block_ns >= 5 * MOMENT);
}

static void every_run_has_one_whole_row(void) {
    create_recording(3, 4);
    probe *task = quick();
    tpe_task entry = task_of(task);
    for (int i = 0; i < 100; i++)
        assert_ok(booked(task, tpe_execute_timed(pool, &entry, PATIENCE)));
    row rows[MOST_ROWS];
    assert_int_equal(destroy_and_read(rows), 100);
}

static void unrun_tasks_have_no_row(void) {
    create_recording(1, 2);
    probe *busy = started(execute(held()));
    assert_true(tpe_future_cancel(submit(quick())->future, false));
    probe *removed = execute(quick());
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
    assert_true(tpe_remove(pool, probe_run, removed, NULL));
    finish(busy);
    row rows[MOST_ROWS];
    assert_int_equal(destroy_and_read(rows), 1);
}

static void task_that_the_caller_runs_has_a_row(void) {
    create_recording(1, 1);
    assert_ok(tpe_set_reject(pool, tpe_reject_caller_runs));
    probe *busy = started(execute(held()));
    execute(quick());
    assert_true(ran_here(execute(doing(compute))));
    finish(busy);
    row rows[MOST_ROWS] = {0};
    assert_int_equal(destroy_and_read(rows), 3);
    assert_true(rows[0].cpu_ns >= MOMENT && rows[0].arrival_ns > rows[1].arrival_ns);
}

static int submit_and_get(probe *self) {
    return try_submit(self->other) || tpe_future_get(self->other->future, NULL);
}

static void cost_of_a_task_run_inside_another_is_logged_once(void) {
    create_recording(1, 1);
    probe *outer = execute(doing_to(submit_and_get, doing(compute)));
    assert_ok(answer_of(outer));
    assert_idle();
    int64_t used = cpu_time_of(outer->thread);
    row rows[MOST_ROWS] = {0};
    assert_int_equal(destroy_and_read(rows), 2);
    assert_true(rows[0].cpu_ns >= MOMENT && rows[0].cpu_ns + rows[1].cpu_ns <= used);
}

TOPIC(recording, CHECK(cost_of_a_task_run_inside_another_is_logged_once, STEALS | STORES),
      CHECK(rows_tell_arrival_cpu_and_blocked_time_apart, STORES | SLEEPS),
      CHECK(task_that_the_caller_runs_has_a_row, STORES), CHECK(every_run_has_one_whole_row, ANY),
      CHECK(unrun_tasks_have_no_row, STORES));
