/* tpe_execute_batch: the same fates as one call for each task. */
#include "tests/libtpe/support/fixture.h"

enum { MOST = 12, LONG_BATCH = 5000 };

static probe *members[MOST];
static size_t accepted;

static int execute_batch_of(size_t count, probe *(*make)(void)) {
    tpe_task tasks[MOST];
    for (size_t i = 0; i < count; i++) {
        members[i] = make();
        tasks[i] = task_of(members[i]);
    }
    int result = tpe_execute_batch(pool, tasks, count, &accepted);
    for (size_t i = 0; i < accepted; i++)
        booked(members[i], 0);
    return result;
}

static void a_batch_fills_the_queue_in_order_and_stops(void) {
    create_busy(4);
    probe *earlier = execute(quick());
    assert_int_equal(execute_batch_of(6, quick), TPE_EREJECTED);
    assert_int_equal(accepted, 3);
    assert_queue(earlier, members[0], members[1], members[2]);
    assert_int_equal(stats().rejected, 1);
}

static void a_batch_follows_the_admission_rule(void) {
    create_sized(2, 4, 3);
    assert_int_equal(execute_batch_of(9, held), TPE_EREJECTED);
    assert_int_equal(accepted, 7);
    assert_pool(4, 4, 3);
    assert_queue(members[2], members[3], members[4]);
}

static void the_handler_gets_each_task_that_is_refused(void) {
    create_busy(2);
    assert_ok(tpe_set_reject(pool, tpe_reject_caller_runs));
    assert_ok(execute_batch_of(5, quick));
    assert_int_equal(accepted, 5);
    assert_queue(members[0], members[1]);
    assert_true(ran_here(members[2]) && ran_here(members[3]) && ran_here(members[4]));
}

static void a_batch_wakes_every_worker_that_it_needs(void) {
    create_sized(4, 4, 8);
    assert_ok(tpe_prestart_all(pool, NULL));
    assert_idle();
    assert_ok(execute_batch_of(4, held));
    assert_pool(4, 4, 0);
}

static void bad_input_and_shutdown_end_a_batch(void) {
    create_sized(2, 2, 8);
    probe *first = quick();
    const tpe_task tasks[] = {task_of(first), {0}, task_of(quick())};
    assert_int_equal(tpe_execute_batch(pool, tasks, 3, &accepted), TPE_EINVAL);
    assert_int_equal(accepted, 1);
    booked(first, 0);
    assert_int_equal(tpe_execute_batch(pool, tasks, 1, NULL), TPE_EINVAL);
    assert_int_equal(tpe_execute_batch(NULL, tasks, 1, &accepted), TPE_EINVAL);
    assert_int_equal(tpe_execute_batch(pool, NULL, 1, &accepted), TPE_EINVAL);
    assert_ok(tpe_execute_batch(pool, NULL, 0, &accepted));
    assert_ok(tpe_shutdown(pool));
    assert_int_equal(execute_batch_of(2, quick), TPE_EREJECTED);
    assert_int_equal(accepted, 0);
}

static int turns[LONG_BATCH], next_turn;

static int note_turn(void *turn) {
    *(int *)turn = next_turn++;
    return 0;
}

/* With a core of 0, tasks are stamped on their way in. */
static void a_long_batch_runs_once_and_in_order(void) {
    static tpe_task tasks[LONG_BATCH];
    for (int core = 0; core <= 1; core++) {
        create_sized(core, 1, LONG_BATCH);
        next_turn = 0;
        for (int i = 0; i < LONG_BATCH; i++)
            tasks[i] = (tpe_task){.run = note_turn, .arg = &turns[i]};
        assert_ok(tpe_execute_batch(pool, tasks, LONG_BATCH, &accepted));
        destroy();
        assert_true(accepted == LONG_BATCH && next_turn == LONG_BATCH);
        for (int i = 0; i < LONG_BATCH; i++)
            assert_int_equal(turns[i], i);
    }
}

TOPIC(batches, CHECK(a_batch_fills_the_queue_in_order_and_stops, STORES),
      CHECK(a_batch_follows_the_admission_rule, STORES | QUEUE_FIRST),
      CHECK(the_handler_gets_each_task_that_is_refused, STORES),
      CHECK(a_batch_wakes_every_worker_that_it_needs, ANY),
      CHECK(bad_input_and_shutdown_end_a_batch, ANY),
      CHECK(a_long_batch_runs_once_and_in_order, STORES));
