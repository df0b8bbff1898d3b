/* A stealing pool's worker runs the queued future that it waits for. */
#include "tests/libtpe/support/fixture.h"
#include "tests/libtpe/support/unfence.h"

enum { DEPTH = 12, WIDTH = 3000 };

static char depths[DEPTH + 1], leaves[1 << DEPTH];

/* Its value points to the last of as many `leaves` as it has counted. */
static int count_leaves(void *depth, void **value) {
    *value = leaves;
    if (depth == &depths[DEPTH])
        return 0;
    tpe_future *forked;
    void *left = NULL, *right = NULL;
    int error = tpe_submit(pool, &(tpe_callable){count_leaves, .arg = (char *)depth + 1}, &forked);
    if (!error)
        error = count_leaves((char *)depth + 1, &right) | tpe_future_get(forked, &left);
    tpe_future_release(forked);
    if (!error)
        *value = (char *)left + ((char *)right - leaves) + 1;
    return error;
}

static void recursion_works_on_a_fixed_pool(void) {
    for (int workers = 1; workers <= 3; workers++) {
        create_sized(workers, workers, 4096);
        tpe_future *root;
        void *value;
        assert_ok(tpe_submit(pool, &(tpe_callable){count_leaves, .arg = depths}, &root));
        assert_ok(tpe_future_get_timed(root, PATIENCE, &value));
        tpe_future_release(root);
        assert_ptr_equal(value, &leaves[(1 << DEPTH) - 1]);
        assert_idle();
        assert_int_equal(stats().completed, 1 << DEPTH);
    }
}

static int invoke_many(probe *self) {
    (void)self;
    static tpe_callable callables[WIDTH];
    static tpe_future *futures[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        callables[i].call = call_nothing;
    int done = tpe_invoke_all(pool, callables, WIDTH, PATIENCE, futures);
    for (int i = 0; i < WIDTH; i++) {
        done += tpe_future_get_state(futures[i]) == TPE_FUTURE_DONE;
        tpe_future_release(futures[i]);
    }
    return done;
}

static void a_worker_may_invoke_all(void) {
    create_sized(1, 1, WIDTH);
    assert_int_equal(answer_of(execute(doing(invoke_many))), WIDTH);
}

static int get_other(probe *self) {
    WAIT_UNTIL(self->other->taken > 0);
    return tpe_future_get(self->other->future, NULL);
}

static void an_outside_future_is_run_with_its_hooks(void) {
    create_hooked(1, 1, 4);
    probe *wanted = failing(quick(), 7), *waiter = held();
    waiter->action = get_other;
    waiter->other = wanted;
    started(execute(waiter));
    probe *passed_over = execute(quick());
    submit(wanted);
    assert_eventually(waiter->answer == TPE_EFAILED);
    assert_true(wanted->befores == 1 && wanted->afters == 1 && wanted->dones == 1);
    assert_queue(passed_over);
}

static int poll_then_wait(probe *self) {
    return try_submit(self->other) == 0 &&
                   tpe_future_get_timed(self->other->future, 0, NULL) == TPE_ETIMEDOUT
               ? tpe_future_get_timed(self->other->future, MOMENT, NULL)
               : TPE_EINVAL;
}

static void only_a_stealing_worker_that_waits_runs_it(void) {
    create_sized(1, 1, 4);
    assert_int_equal(answer_of(execute(doing_to(poll_then_wait, quick()))),
                     subject_has(&tested, STEALS) ? 0 : TPE_ETIMEDOUT);
}

/* With no on_done, after a long calm, which is the shortest path. */
static int fork_and_get(probe *self) {
    unfence(pool);
    tpe_callable callable = callable_of(self->other);
    callable.on_done = NULL;
    int error = booked(self->other, tpe_submit(pool, &callable, &self->other->future));
    return error ? error : tpe_future_get(self->other->future, NULL);
}

static probe *outer_of(probe *inner) {
    create_sized(1, 1, 4);
    probe *outer = submit(doing_to(fork_and_get, inner));
    started(inner);
    return outer;
}

static int get_other_patiently(probe *self) {
    return outcome_of(self->other);
}

static void others_who_wait_for_it_are_woken(void) {
    probe *inner = held(), *outer = outer_of(inner);
    probe *waiter = in_background(doing_to(get_other_patiently, inner));
    tpe_future *kept = tpe_future_retain(inner->future);
    finish(inner);
    assert_true(answer_of(waiter) == 0 && answer_of(outer) == 0);
    tpe_future_release(kept);
}

static void cancelling_the_inner_task_spares_the_outer(void) {
    probe *inner = held(), *outer = outer_of(inner);
    assert_true(tpe_future_cancel(inner->future, true));
    assert_int_equal(answer_of(outer), TPE_ECANCELLED);
    assert_true(inner->ended_interrupted && !outer->ended_interrupted);
    assert_int_equal(inner->dropped_values, 1);
}

static int sleep_for_ever(probe *self) {
    (void)self;
    return tpe_sleep(PATIENCE);
}

static void the_outer_task_keeps_its_interrupt(void) {
    for (int stops = 0; stops <= 1; stops++) {
        probe *inner = doing(sleep_for_ever), *outer = outer_of(inner);
        assert_true(stops ? tpe_shutdown_now(pool, NULL) == 0
                          : tpe_future_cancel(outer->future, true));
        assert_int_equal(answer_of(inner), TPE_EINTERRUPTED);
        assert_true(ended(outer)->ended_interrupted);
    }
}

static int sleep_and_restore_interrupt(probe *self) {
    int result = sleep_for_ever(self);
    tpe_interrupt(tpe_current_thread());
    return result;
}

static int cancel_self(probe *self) {
    return tpe_future_cancel(self->future, true);
}

static void an_interrupt_ends_with_the_cancelled_task_whatever_that_does(void) {
    probe *inner = doing(sleep_and_restore_interrupt), *outer = outer_of(inner);
    assert_true(tpe_future_cancel(inner->future, true));
    assert_int_equal(answer_of(outer), TPE_ECANCELLED);
    assert_false(outer->ended_interrupted);

    outer = outer_of(doing(cancel_self));
    assert_int_equal(answer_of(outer), TPE_ECANCELLED);
    assert_false(outer->ended_interrupted);
}

static int exit_thread(probe *self) {
    (void)self;
    pthread_exit(NULL);
}

static void an_exit_fails_both(void) {
    probe *inner = doing(exit_thread), *outer = outer_of(inner);
    assert_true(outcome_of(outer) == TPE_EFAILED && outcome_of(inner) == TPE_EFAILED);
    assert_int_equal(tpe_future_failure(inner->future), TPE_EEXITED);
    ended(execute(quick()));
}

enum { MEDDLINGS = 60 };

static _Atomic(tpe_future *) on_show;
static atomic_int meddlings, cancellations_seen;

static int yield_a_value(void *arg, void **value) {
    *value = arg;
    return 0;
}

/* Shows a future to the main thread after each long calm, and runs it after a varying delay. */
static int fork_in_public(probe *self) {
    for (int round = 0; round < MEDDLINGS; round++) {
        unfence(pool);
        tpe_future *future;
        if (tpe_submit(pool, &(tpe_callable){yield_a_value, .arg = self}, &future) != 0)
            return 1;
        on_show = future;
        for (int64_t until = now_ns() + round * TPE_NANOSECONDS(200); now_ns() < until;) {
        }
        cancellations_seen += tpe_future_get(future, NULL) == TPE_ECANCELLED;
        WAIT_UNTIL(meddlings > round) {}
        tpe_future_release(future);
    }
    return tpe_is_interrupted(tpe_current_thread());
}

static void outsiders_may_cancel_or_await_it_at_any_moment(void) {
    create_sized(1, 1, 2 * MEDDLINGS); /* a cancelled future may keep its place */
    meddlings = cancellations_seen = 0;
    probe *forker = execute(doing(fork_in_public));
    int cancellations = 0;
    for (; meddlings < MEDDLINGS; meddlings++) {
        for (int64_t began = now_ns(); !on_show;)
            assert_true(now_ns() - began < TPE_MILLISECONDS(1) || still_patient(began));
        tpe_future *future = atomic_exchange(&on_show, NULL);
        bool cancelled = meddlings % 2 && tpe_future_cancel(future, true);
        cancellations += cancelled;
        assert_int_equal(tpe_future_get_timed(future, PATIENCE, NULL),
                         cancelled ? TPE_ECANCELLED : 0);
    }
    assert_int_equal(answer_of(forker), 0);
    assert_int_equal(cancellations_seen, cancellations);
}

TOPIC(helping, CHECK(outsiders_may_cancel_or_await_it_at_any_moment, STEALS | LINKED | ADAPTIVE),
      CHECK(recursion_works_on_a_fixed_pool, STEALS | STORES),
      CHECK(a_worker_may_invoke_all, STEALS | STORES),
      CHECK(an_outside_future_is_run_with_its_hooks, STEALS | STORES),
      CHECK(only_a_stealing_worker_that_waits_runs_it, STORES),
      CHECK(others_who_wait_for_it_are_woken, STEALS | STORES),
      CHECK(cancelling_the_inner_task_spares_the_outer, STEALS | STORES),
      CHECK(the_outer_task_keeps_its_interrupt, STEALS | STORES),
      CHECK(an_interrupt_ends_with_the_cancelled_task_whatever_that_does, STEALS | STORES),
      CHECK(an_exit_fails_both, STEALS | STORES));
