/* What becomes of a task that the pool refuses. */
#include "tests/libtpe/support/fixture.h"

enum { HANDLER_ERROR = -77 };

/* Saturates a pool with recording hooks. Returns the one queued future, if the queue stores. */
static probe *saturate(tpe_reject_fn reject) {
    create_hooked(1, 1, 1);
    assert_ok(tpe_set_reject(pool, reject));
    started(execute(held()));
    return subject_has(&tested, STORES) ? submit(quick()) : NULL;
}

static int note_rejection(tpe_pool *from, const tpe_task *task, void *context) {
    (void)context;
    probe *refused = tpe_task_arg(task);
    refused->thread = pthread_self();
    refused->reports += from == pool;
    return HANDLER_ERROR;
}

static void handler_runs_once_in_the_submitter(void) {
    saturate(note_rejection);
    assert_eventually(stats().at_rest);
    tpe_stats before = stats();
    probe *plain = quick(), *with_future = quick();
    assert_int_equal(try_execute(plain), HANDLER_ERROR);
    assert_int_equal(try_submit(with_future), HANDLER_ERROR);
    assert_true(plain->reports == 1 && with_future->reports == 1);
    assert_true(pthread_equal(plain->thread, pthread_self()));
    tpe_stats after = stats();
    assert_true(after.task_count == before.task_count && after.completed == before.completed);
    assert_int_equal(after.rejected, 2);
}

static void abort_leaves_the_task_with_the_submitter(void) {
    saturate(NULL);
    probe *refused = quick();
    assert_int_equal(try_execute(refused), TPE_EREJECTED);
    assert_int_equal(try_submit(refused), TPE_EREJECTED);
    assert_null(refused->future);
    assert_int_equal(refused->runs + refused->disposals + refused->dones, 0);
}

static void assert_newcomers_are_dropped(void) {
    assert_int_equal(execute(quick())->disposals, 1);
    probe *dropped = submit(quick());
    assert_true(is_cancelled(dropped) && dropped->disposals == 1 && dropped->dones == 1);
}

static void discard_drops_the_newcomer(void) {
    probe *queued = saturate(tpe_reject_discard);
    assert_newcomers_are_dropped();
    assert_queue(queued);
}

static void caller_runs_without_hooks_or_counting(void) {
    saturate(tpe_reject_caller_runs);
    probe *plain = execute(quick()), *with_future = submit(quick());
    assert_true(ran_here(plain) && ran_here(with_future));
    assert_ok(tpe_future_get_timed(with_future->future, 0, NULL));
    assert_int_equal(plain->befores + plain->afters + stats().completed, 0);
    assert_int_equal(execute(failing(quick(), 7))->reported, 7);

    assert_ok(tpe_shutdown(pool));
    assert_newcomers_are_dropped();
}

static void discard_oldest_evicts_the_head_until_shutdown(void) {
    create_busy(2);
    assert_ok(tpe_set_reject(pool, tpe_reject_discard_oldest));
    probe *oldest = submit(quick()), *second = execute(quick()), *newest = execute(quick());
    assert_true(is_cancelled(oldest) && oldest->disposals == 1);
    assert_queue(second, newest);

    assert_ok(tpe_shutdown(pool));
    assert_newcomers_are_dropped();
    assert_queue(second, newest);
}

static void discard_oldest_with_nothing_to_evict_drops_the_newcomer(void) {
    saturate(tpe_reject_discard_oldest);
    assert_newcomers_are_dropped();
}

static void after_shutdown_every_submission_goes_to_the_handler(void) {
    probe *busy = create_busy(4), *refused = quick();
    assert_ok(tpe_set_reject(pool, note_rejection));
    tpe_task task = task_of(refused);
    assert_ok(tpe_shutdown(pool));
    for (int round = 0; round < 2; round++) {
        assert_int_equal(try_execute(refused), HANDLER_ERROR);
        assert_int_equal(try_submit(refused), HANDLER_ERROR);
        assert_int_equal(tpe_execute_blocking(pool, &task), HANDLER_ERROR);
        finish(busy);
        assert_terminates();
    }
    assert_int_equal(refused->reports, 6);
}

TOPIC(rejection, CHECK(handler_runs_once_in_the_submitter, PROMPT),
      CHECK(abort_leaves_the_task_with_the_submitter, PROMPT),
      CHECK(discard_drops_the_newcomer, PROMPT),
      CHECK(caller_runs_without_hooks_or_counting, PROMPT),
      CHECK(discard_oldest_evicts_the_head_until_shutdown, STORES),
      CHECK(discard_oldest_with_nothing_to_evict_drops_the_newcomer, HANDS_OFF),
      CHECK(after_shutdown_every_submission_goes_to_the_handler, ANY));
