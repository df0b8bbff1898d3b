/* Invoke-all, invoke-any and the completion service. */
#include "tests/libtpe/support/fixture.h"

enum { BATCH = 3 };

static struct batch {
    probe *probes[BATCH];
    tpe_callable callables[BATCH];
    void *value;
    int failure;
} batch;

static void prepare(probe *first, probe *second, probe *third) {
    batch = (struct batch){.probes = {first, second, third}};
    for (int i = 0; i < BATCH; i++) {
        batch.callables[i] = callable_of(batch.probes[i]);
        booked(batch.probes[i], 0);
    }
}

static int invoke(bool all, int64_t timeout_ns) {
    tpe_future *futures[BATCH] = {0};
    int result = all ? tpe_invoke_all(pool, batch.callables, BATCH, timeout_ns, futures)
                     : tpe_invoke_any(pool, batch.callables, BATCH, timeout_ns, &batch.value,
                                      &batch.failure, futures);
    for (int i = 0; i < BATCH; i++)
        batch.probes[i]->future = futures[i];
    return result;
}

static int invoke_all(probe *self) {
    (void)self;
    return invoke(true, TPE_FOREVER);
}

static int invoke_any(probe *self) {
    (void)self;
    return invoke(false, TPE_FOREVER);
}

/* Each from `first` on is cancelled, and was interrupted or never ran. */
static void assert_cancelled_from(int first) {
    for (int i = first; i < BATCH; i++) {
        probe *each = batch.probes[i];
        assert_true(is_cancelled(each));
        assert_ok(tpe_future_join(each->future, PATIENCE));
        assert_true(each->disposals == 1 || each->ended_interrupted);
    }
}

static void invoke_all_returns_every_outcome_in_input_order(void) {
    create_sized(3, 3, 1);
    assert_ok(tpe_invoke_all(pool, batch.callables, 0, TPE_FOREVER, (tpe_future *[1]){0}));
    prepare(held(), failing(quick(), 7), quick());
    probe *caller = in_background(doing(invoke_all));
    ended(batch.probes[2]);
    assert_int_equal(caller->ends, 0);
    finish(batch.probes[0]);
    assert_ok(answer_of(caller));
    for (int i = 0; i < BATCH; i += 2) {
        void *value = NULL;
        assert_ok(tpe_future_get_timed(batch.probes[i]->future, 0, &value));
        assert_ptr_equal(value, batch.probes[i]);
    }
    assert_int_equal(tpe_future_failure(batch.probes[1]->future), 7);
}

static void deadline_cancels_the_unfinished(void) {
    for (int all = 0; all <= 1; all++) {
        create_sized(2, 2, 4);
        prepare(held(), held(), held());
        int64_t began = now_ns();
        assert_int_equal(invoke(all, MOMENT), all ? 0 : TPE_ETIMEDOUT);
        assert_true(now_ns() - began >= MOMENT);
        assert_cancelled_from(0);
    }
}

static int outlast_deadline(probe *self) {
    (void)self;
    nap(2 * MOMENT);
    return 0;
}

/* Makes the caller run each task within its submission. */
static void create_saturated_caller_runs(void) {
    create_busy(1);
    execute(quick());
    assert_ok(tpe_set_reject(pool, tpe_reject_caller_runs));
}

static void invoke_all_stops_submitting_at_its_deadline(void) {
    create_saturated_caller_runs();
    prepare(doing(outlast_deadline), quick(), quick());
    assert_ok(invoke(true, MOMENT));
    assert_cancelled_from(1);
}

static void invoke_any_stops_submitting_at_the_first_result(void) {
    create_saturated_caller_runs();
    prepare(failing(quick(), 1), quick(), quick());
    assert_ok(invoke(false, PATIENCE));
    assert_ptr_equal(batch.value, batch.probes[1]);
    assert_cancelled_from(2);
}

static void error_cancels_what_was_submitted(void) {
    for (int all = 0; all <= 1; all++) {
        create_sized(1, 1, 1);
        prepare(held(), held(), held());
        assert_int_equal(invoke(all, PATIENCE), TPE_EREJECTED);
        assert_cancelled_from(0);

        create_sized(3, 3, 1);
        prepare(held(), held(), held());
        probe *caller = in_background(doing(all ? invoke_all : invoke_any));
        started(batch.probes[2]);
        tpe_interrupt(caller->handle);
        assert_int_equal(answer_of(caller), TPE_EINTERRUPTED);
        assert_cancelled_from(0);

        create_sized(3, 3, 1);
        prepare(held(), held(), held());
        batch.callables[1].call = NULL;
        assert_int_equal(invoke(all, PATIENCE), TPE_EINVAL);
        assert_idle();
    }
}

static void invoke_any_does_not_wait_for_the_losers(void) {
    create_sized(3, 3, 1);
    prepare(stubborn(), failing(quick(), 1), held());
    probe *caller = in_background(doing(invoke_any)), *loser = started(batch.probes[0]);
    finish(batch.probes[2]);
    assert_ok(answer_of(caller));
    assert_ptr_equal(batch.value, batch.probes[2]);
    assert_true(is_cancelled(loser) && loser->ends == 0);
    assert_true(finish(loser)->ended_interrupted);
}

static void invoke_any_reports_the_last_failure(void) {
    create_sized(1, 1, 4);
    assert_int_equal(tpe_invoke_any(pool, batch.callables, 0, 1, NULL, NULL, NULL), TPE_EINVAL);
    prepare(failing(quick(), 1), failing(quick(), 2), failing(quick(), 3));
    assert_int_equal(invoke(false, PATIENCE), TPE_EFAILED);
    assert_int_equal(batch.failure, 3);
}

static void shutdown_now_releases_both_calls(void) {
    for (int all = 0; all <= 1; all++) {
        create_sized(1, 1, 4);
        prepare(failing(held(), 1), quick(), quick());
        probe *caller = in_background(doing(all ? invoke_all : invoke_any));
        assert_pool(1, 1, 2);
        assert_ok(tpe_shutdown_now(pool, NULL));
        int result = answer_of(caller);
        /* The last submission may not have returned yet, and then sees the shutdown. */
        assert_true(result == (all ? 0 : TPE_EFAILED) || result == TPE_EREJECTED);
        assert_cancelled_from(1);
    }
}

static probe *submit_to(tpe_completions *service, probe *task) {
    tpe_callable callable = callable_of(task);
    assert_ok(booked(task, tpe_completions_submit(service, &callable, &task->future)));
    return task;
}

static void assert_delivers(tpe_completions *service, const probe *task) {
    tpe_future *next = NULL;
    assert_ok(tpe_completions_take(service, PATIENCE, &next));
    assert_ptr_equal(next, task->future);
    tpe_future_release(next);
}

static void completions_arrive_in_finishing_order(void) {
    create_sized(4, 4, 1);
    tpe_completions *service = NULL;
    tpe_future *next = NULL;
    assert_ok(tpe_completions_create(&service, pool));
    assert_int_equal(tpe_completions_submit(service, NULL, NULL), TPE_EINVAL);
    probe *slow = submit_to(service, held()), *bad = submit_to(service, failing(held(), 7));
    probe *cancelled = submit_to(service, held()), *late = submit_to(service, held());
    assert_pool(4, 4, 0);
    assert_int_equal(tpe_completions_take(service, 0, &next), TPE_ETIMEDOUT);

    finish(bad);
    assert_pool(4, 3, 0);
    assert_true(tpe_future_cancel(cancelled->future, false));
    finish(slow);
    assert_delivers(service, bad);
    assert_delivers(service, cancelled);
    assert_delivers(service, slow);
    assert_int_equal(tpe_completions_take(service, 0, &next), TPE_ETIMEDOUT);

    tpe_completions_destroy(service);
    assert_ok(outcome_of(finish(late)));
    assert_int_equal(bad->dones, 1);
}

static void purge_sees_a_cancelled_completion(void) {
    create_busy(1);
    tpe_completions *service = NULL;
    assert_ok(tpe_completions_create(&service, pool));
    assert_true(tpe_future_cancel(submit_to(service, quick())->future, false));
    assert_ok(tpe_purge(pool));
    tpe_completions_destroy(service);
    assert_pool(1, 1, 0);
}

static int cancel_and_refuse(tpe_pool *from, const tpe_task *task, void *context) {
    (void)from, (void)context;
    tpe_future_cancel(tpe_task_future(task), false);
    return TPE_EREJECTED;
}

static void service_outlives_a_future_both_cancelled_and_refused(void) {
    probe *busy = create_busy(1);
    tpe_completions *service = NULL;
    assert_ok(tpe_completions_create(&service, pool));
    probe *queued = submit_to(service, quick());
    assert_ok(tpe_set_reject(pool, cancel_and_refuse));
    tpe_callable refused = callable_of(quick());
    for (int i = 0; i < 2; i++)
        assert_int_equal(tpe_completions_submit(service, &refused, NULL), TPE_EREJECTED);
    finish(busy);
    for (bool delivered = false; !delivered;) {
        tpe_future *next = NULL;
        assert_ok(tpe_completions_take(service, PATIENCE, &next));
        delivered = next == queued->future;
        tpe_future_release(next);
    }
    tpe_completions_destroy(service);
}

enum { TAKERS = 3, TAKEN_BY_EACH = 40 };

static tpe_completions *shared_service;

static int take_a_share(probe *self) {
    (void)self;
    int error = 0;
    for (int i = 0; !error && i < TAKEN_BY_EACH; i++) {
        tpe_future *next = NULL;
        void *task = NULL;
        error = tpe_completions_take(shared_service, PATIENCE, &next);
        if (!error && (error = tpe_future_get(next, &task)) == 0)
            ((probe *)task)->reports++;
        tpe_future_release(next);
    }
    return error;
}

static void rival_takers_get_each_completion_once(void) {
    probe *takers[TAKERS], *tasks[TAKERS * TAKEN_BY_EACH];
    create_sized(3, 3, TAKERS * TAKEN_BY_EACH);
    assert_ok(tpe_completions_create(&shared_service, pool));
    for (int i = 0; i < TAKERS; i++)
        takers[i] = in_background(doing(take_a_share));
    for (int i = 0; i < TAKERS * TAKEN_BY_EACH; i++)
        tasks[i] = submit_to(shared_service, quick());
    for (int i = 0; i < TAKERS; i++)
        assert_ok(answer_of(takers[i]));
    tpe_completions_destroy(shared_service);
    for (int i = 0; i < TAKERS * TAKEN_BY_EACH; i++)
        assert_int_equal(tasks[i]->reports, 1);
}

static void service_destroyed_amid_deliveries_drops_every_value(void) {
    create_sized(2, 2, 64);
    for (int count = 1; count <= 64; count++) {
        probe *task = quick();
        tpe_callable callable = callable_of(task);
        tpe_completions *service = NULL;
        assert_ok(tpe_completions_create(&service, pool));
        for (int i = 0; i < count; i++)
            assert_ok(booked(task, tpe_completions_submit(service, &callable, NULL)));
        tpe_completions_destroy(service);
        assert_idle();
        assert_int_equal(task->dropped_values, count);
    }
}

TOPIC(invoking, CHECK(invoke_all_returns_every_outcome_in_input_order, ANY),
      CHECK(deadline_cancels_the_unfinished, STORES),
      CHECK(invoke_all_stops_submitting_at_its_deadline, STORES),
      CHECK(invoke_any_stops_submitting_at_the_first_result, STORES),
      CHECK(error_cancels_what_was_submitted, PROMPT),
      CHECK(invoke_any_does_not_wait_for_the_losers, ANY),
      CHECK(invoke_any_reports_the_last_failure, STORES),
      CHECK(shutdown_now_releases_both_calls, STORES),
      CHECK(completions_arrive_in_finishing_order, ANY),
      CHECK(rival_takers_get_each_completion_once, STORES),
      CHECK(service_destroyed_amid_deliveries_drops_every_value, STORES),
      CHECK(purge_sees_a_cancelled_completion, STORES),
      CHECK(service_outlives_a_future_both_cancelled_and_refused, STORES | PLAIN));
