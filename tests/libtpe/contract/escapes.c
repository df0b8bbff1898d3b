/* User code that does not simply return: its thread exits or is cancelled, or it forks. */
#include "tests/libtpe/support/fixture.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int exit_thread(probe *self) {
    (void)self;
    pthread_exit(NULL);
}

static int cancel_thread(probe *self) {
    (void)self;
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return 0;
}

static int leave_cancellation_pending(probe *self) {
    (void)self;
    return pthread_cancel(pthread_self());
}

static int pass_cancellation_point(probe *self) {
    (void)self;
    pthread_testcancel();
    return 0;
}

static pid_t parent;
static atomic_int children, failed_children;

static void end_process(void *unused) {
    (void)unused;
    _exit(EXIT_SUCCESS);
}

/* The parent goes on only when the child has ended, and answers with its status. The child ends as
 * its thread does, ahead of a sanitizer's clean-up: that needs allocator locks which another thread
 * may have held at the fork, and would report as lost what only the other threads point to. */
static int fork_and_return(probe *self) {
    pthread_key_t thread_end;
    if (pthread_key_create(&thread_end, end_process) != 0)
        abort();
    fflush(NULL);
    pid_t forked = fork();
    int status = 0;
    if (forked == 0) {
        feed_watchdog();
        pthread_setspecific(thread_end, self);
    } else {
        failed_children += waitpid(forked, &status, 0) != forked || status != 0;
        children++;
        pthread_key_delete(thread_end);
    }
    return status;
}

static int insist_on_parent(probe *self) {
    (void)self;
    if (getpid() != parent)
        _exit(EXIT_FAILURE);
    return 0;
}

static int (*const endings[])(probe *) = {exit_thread, cancel_thread};
enum { ENDINGS = sizeof endings / sizeof *endings };

/* A hand-off has room only once the new worker waits. */
static probe *execute_when_room(probe *self) {
    tpe_task task = task_of(self);
    assert_ok(booked(self, tpe_execute_timed(pool, &task, PATIENCE)));
    return self;
}

static void assert_worker_was_replaced(void) {
    ended(execute_when_room(doing(pass_cancellation_point)));
    assert_pool(1, 0, 0);
    assert_int_equal(stats().threads_started, 2);
}

static void task_that_ends_its_thread_has_failed(void) {
    int (*const ways[])(probe *) = {exit_thread, cancel_thread, leave_cancellation_pending};
    for (int i = 0; i < 6; i++) {
        bool hooked = i % 2;
        (hooked ? create_hooked : create_sized)(1, 1, 1);
        probe *task = execute(doing(ways[i / 2]));
        assert_worker_was_replaced();
        assert_true(stats().failed == 1 && stats().completed == 2);
        if (hooked)
            assert_true(task->after_saw == TPE_EEXITED && task->reports == 1);
    }
}

static void future_that_ends_its_thread_has_failed(void) {
    for (int i = 0; i < 2 * ENDINGS; i++) {
        create_sized(1, 1, 1);
        probe *task = doing(endings[i / 2]);
        task->periodic = i % 2 && subject_has(&tested, DELAYS);
        tpe_callable callable = callable_of(task);
        if (task->periodic)
            assert_ok(
                booked(task, tpe_schedule_at_fixed_rate(pool, &callable, 0, 1, &task->future)));
        else
            submit(task);
        assert_int_equal(outcome_of(task), TPE_EFAILED);
        assert_int_equal(tpe_future_failure(task->future), TPE_EEXITED);
        assert_ok(tpe_future_join(task->future, PATIENCE));
        assert_worker_was_replaced();
        assert_true(task->runs == 1 && task->dones == 1);
    }
}

static void cancelling_an_idle_worker_harms_no_task(void) {
    create_sized(1, 1, 1);
    pthread_t worker = ended(execute(quick()))->thread;
    assert_pool(1, 0, 0);
    assert_ok(pthread_cancel(worker));
    assert_worker_was_replaced();
    assert_true(stats().failed == 0 && stats().completed == 2);
}

static int wait_in_the_library(probe *self) {
    tpe_callable callable = callable_of(self->other);
    switch (self->priority) {
    case 0:
        return tpe_sleep(TPE_FOREVER);
    case 1:
        return tpe_future_get(self->other->future, NULL);
    case 2:
        return tpe_await_termination(pool, TPE_FOREVER);
    default:
        return tpe_submit_blocking(pool, &callable, NULL);
    }
}

static void cancellation_ends_a_wait_and_spares_other_waiters(void) {
    for (int wait = 0; wait < 4; wait++) {
        create_sized(1, 1, 1);
        probe *busy = started(submit(held())), *waiter = doing_to(wait_in_the_library, busy);
        probe *other = doing_to(wait_in_the_library, busy);
        if (subject_has(&tested, STORES))
            execute(quick());
        waiter->priority = wait;
        other->priority = 1;
        assert_ok(pthread_cancel(in_background(waiter)->thread));
        join_background();
        in_background(other);
        finish(busy);
        assert_ok(answer_of(other));
        assert_int_equal(waiter->ends, 0);
    }
}

static tpe_task kept_entry;

static int keep_entry(tpe_pool *self, const tpe_task *task, void *context) {
    (void)self, (void)context;
    kept_entry = *task;
    return 0;
}

static int resubmit_kept_entry(probe *self) {
    (void)self;
    return tpe_execute_blocking(pool, &kept_entry);
}

static void cancelled_submitter_keeps_a_futures_entry(void) {
    create_sized(1, 1, 1);
    assert_ok(tpe_set_reject(pool, keep_entry));
    started(execute(held()));
    if (subject_has(&tested, STORES))
        execute(quick());
    probe *task = submit(quick());
    assert_ok(pthread_cancel(started(in_background(doing(resubmit_kept_entry)))->thread));
    join_background();
    assert_int_equal(tpe_future_get_state(task->future), TPE_FUTURE_PENDING);
    assert_ok(kept_entry.run(kept_entry.arg));
    assert_ok(outcome_of(task));
}

static int destroy_with_cancellation_pending(probe *self) {
    leave_cancellation_pending(self);
    return tpe_destroy(pool);
}

static void cancelled_destroy_leaves_the_pool_whole(void) {
    create_sized(1, 1, 1);
    probe *busy = started(execute(held()));
    in_background(doing(destroy_with_cancellation_pending));
    join_background();
    assert_true(tpe_is_shutdown(pool));
    assert_pool(1, 1, 0);
    finish(busy);
    assert_ok(tpe_await_termination(pool, PATIENCE));
}

/* ---- The same in each kind of callback ---- */

typedef enum site { BEFORE, AFTER, ON_FAILURE, ON_DONE, DROP_VALUE, DISPOSE, TERMINATED } site;

static site chosen_site;
static _Atomic(probe *) escape;

/* Only the first call at the chosen site escapes. */
static int escape_at(site here) {
    probe *way = here == chosen_site ? atomic_exchange(&escape, NULL) : NULL;
    return way ? way->action(way) : 0;
}

static int before(tpe_pool *self, const tpe_task *task, void *context) {
    (void)self, (void)task, (void)context;
    return escape_at(BEFORE);
}

static int after(tpe_pool *self, const tpe_task *task, int failure, void *context) {
    (void)self, (void)task, (void)failure, (void)context;
    return escape_at(AFTER);
}

static void on_failure(tpe_pool *self, const tpe_task *task, int failure, void *context) {
    (void)self, (void)task, (void)failure, (void)context;
    escape_at(ON_FAILURE);
}

static int terminated(tpe_pool *self, void *context) {
    (void)self, (void)context;
    return escape_at(TERMINATED);
}

static void on_done(tpe_future *future, void *context) {
    (void)future, (void)context;
    escape_at(ON_DONE);
}

static void drop_value(void *value) {
    (void)value;
    escape_at(DROP_VALUE);
}

static void dispose(void *self) {
    insist_on_parent(self);
    ((probe *)self)->disposals++;
    escape_at(DISPOSE);
}

static void create_with_escape(site where, int (*way)(probe *)) {
    tpe_config config = sized(1, 1, 4);
    config.hooks = (tpe_hooks){
        .before = before, .after = after, .terminated = terminated, .on_failure = on_failure};
    create(config);
    parent = getpid();
    chosen_site = where;
    escape = doing(way);
}

static probe *submit_with_callbacks(probe *self, bool keep_future) {
    tpe_callable callable = callable_of(self);
    callable.on_done = self->failure ? NULL : on_done;
    callable.drop_value = drop_value;
    callable.dispose = dispose;
    assert_ok(booked(
        self, tpe_submit_timed(pool, &callable, PATIENCE, keep_future ? &self->future : NULL)));
    return self;
}

static void escape_from_each_callback_on_a_worker(int (*way)(probe *)) {
    for (site where = BEFORE; where <= TERMINATED; where++) {
        if (where == DISPOSE)
            continue;
        create_with_escape(where, way);
        submit_with_callbacks(failing(quick(), where == ON_FAILURE), false);
        ended(execute_when_room(doing(insist_on_parent)));
        probe *last = started(execute_when_room(held()));
        assert_ok(tpe_shutdown(pool));
        finish(last);
        assert_terminates();
        assert_null(escape);
    }
}

static void callback_that_ends_its_worker_strands_nothing(void) {
    for (int i = 0; i < ENDINGS; i++)
        escape_from_each_callback_on_a_worker(endings[i]);
}

static int drop_queued_futures(probe *self) {
    if (self->priority == 0)
        tpe_remove_future(pool, self->other->future);
    else if (self->priority == 1)
        tpe_purge(pool);
    else if (self->priority == 2)
        tpe_future_join(self->other->future, PATIENCE);
    else
        tpe_shutdown_now(pool, NULL);
    if (getpid() != parent)
        _exit(EXIT_SUCCESS);
    return 0;
}

static void escape_from_each_disposal(int (*way)(probe *)) {
    for (int call = 0; call < 4; call++) {
        create_with_escape(DISPOSE, way);
        probe *busy = started(execute(held()));
        probe *first = submit_with_callbacks(quick(), true);
        probe *second = submit_with_callbacks(quick(), true);
        assert_true(tpe_future_cancel(first->future, false) &&
                    tpe_future_cancel(second->future, false));
        probe *caller = doing_to(drop_queued_futures, first);
        caller->priority = call;
        in_background(caller);
        join_background();
        assert_null(escape);
        assert_int_equal(second->disposals, call % 2);
        assert_ok(tpe_future_join(first->future, 0));
        finish(busy);
    }
}

static void dispose_that_ends_its_thread_strands_nothing(void) {
    for (int i = 0; i < ENDINGS; i++)
        escape_from_each_disposal(endings[i]);
}

static int invoke_other_then_another(probe *self) {
    tpe_callable callables[] = {callable_of(self->other), callable_of(self->other->other)};
    self->other->taken = self->other->other->taken = 1;
    return tpe_invoke_any(pool, callables, 2, PATIENCE, NULL, NULL, NULL);
}

static void caller_that_ends_in_a_task_leaves_the_batch_settled(void) {
    for (int i = 0; i < ENDINGS; i++) {
        create_hooked(1, 1, 1);
        assert_ok(tpe_set_reject(pool, tpe_reject_caller_runs));
        probe *busy = started(execute(held())), *task = doing_to(endings[i], quick());
        if (subject_has(&tested, STORES))
            execute(quick());
        in_background(doing_to(invoke_other_then_another, task));
        join_background();
        assert_true(task->reported == TPE_EEXITED && task->dones == 1);
        assert_int_equal(task->other->disposals, 1);
        finish(busy);
    }
}

/* ---- With no thread to be had ---- */

static atomic_int refusals;

static int refusing_factory(void *(*body)(void *), void *arg, void *context) {
    (void)body, (void)arg, (void)context;
    refusals++;
    return EAGAIN;
}

static int exit_when_released(probe *self) {
    WAIT_UNTIL(!self->held);
    return exit_thread(self);
}

static probe *strand_a_task(void) {
    create_sized(1, 1, 1);
    probe *last = doing(exit_when_released);
    last->held = true;
    started(execute(last));
    probe *queued = execute(quick());
    refusals = 0;
    assert_ok(tpe_set_thread_factory(pool, refusing_factory));
    last->held = false;
    assert_eventually(refusals >= 3);
    return queued;
}

static void thread_that_must_end_keeps_trying_for_a_successor(void) {
    probe *queued = strand_a_task();
    assert_ok(tpe_set_thread_factory(pool, plain_factory));
    ended(queued);
}

static void pool_that_can_get_no_thread_still_ends(void) {
    probe *queued = strand_a_task();
    destroy();
    assert_int_equal(queued->disposals, 1);
}

static void task_of_a_cancelled_worker_goes_to_one_that_lives(void) {
    create_sized(2, 2, 1);
    assert_ok(tpe_prestart_all(pool, NULL));
    probe *busy = started(execute_when_room(held()));
    pthread_t idle = ended(execute_when_room(quick()))->thread;
    assert_pool(2, 1, 0);
    refusals = 0;
    assert_ok(tpe_set_thread_factory(pool, refusing_factory));
    assert_ok(pthread_cancel(idle));
    probe *task = execute_when_room(quick());
    assert_eventually(refusals > 0);
    finish(busy);
    ended(task);
}

/* ---- fork ---- */

static void child_that_returns_from_a_task_runs_no_other(void) {
    parent = getpid();
    for (int as_future = 0; as_future <= 1; as_future++) {
        create_sized(1, 1, 2);
        probe *busy = started(execute(held()));
        probe *forker = (as_future ? submit : execute)(doing(fork_and_return));
        probe *next = execute(doing(insist_on_parent));
        finish(busy);
        assert_ok(answer_of(forker));
        ended(next);
    }
}

static void child_that_returns_from_a_callback_leaves_the_pool_alone(void) {
    children = failed_children = 0;
    escape_from_each_callback_on_a_worker(fork_and_return);
    escape_from_each_disposal(fork_and_return);
    assert_true(children > 0 && failed_children == 0);
}

static int fork_and_count_blocked_signals(probe *self) {
    (void)self;
    pid_t forked = fork();
    if (forked == 0) {
        sigset_t mask;
        pthread_sigmask(SIG_BLOCK, NULL, &mask);
        _exit(sigismember(&mask, SIGTERM) + sigismember(&mask, SIGINT));
    }
    int status = 0;
    return waitpid(forked, &status, 0) == forked ? WEXITSTATUS(status) : -1;
}

static void only_a_workers_child_has_its_signals_unblocked(void) {
    create_sized(1, 1, 1);
    assert_int_equal(answer_of(execute(doing(fork_and_count_blocked_signals))), 0);

    sigset_t term, before_test;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    pthread_sigmask(SIG_SETMASK, &term, &before_test);
    int blocked = fork_and_count_blocked_signals(NULL);
    pthread_sigmask(SIG_SETMASK, &before_test, NULL);
    assert_int_equal(blocked, 1);
}

TOPIC(escapes, CHECK(task_that_ends_its_thread_has_failed, PROMPT),
      CHECK(future_that_ends_its_thread_has_failed, ANY),
      CHECK(cancelling_an_idle_worker_harms_no_task, ANY),
      CHECK(cancellation_ends_a_wait_and_spares_other_waiters, PROMPT),
      CHECK(cancelled_submitter_keeps_a_futures_entry, PROMPT),
      CHECK(cancelled_destroy_leaves_the_pool_whole, ANY),
      CHECK(callback_that_ends_its_worker_strands_nothing, ANY),
      CHECK(dispose_that_ends_its_thread_strands_nothing, STORES),
      CHECK(caller_that_ends_in_a_task_leaves_the_batch_settled, PROMPT),
      CHECK(thread_that_must_end_keeps_trying_for_a_successor, STORES),
      CHECK(pool_that_can_get_no_thread_still_ends, ARRAY | PLAIN),
      CHECK(task_of_a_cancelled_worker_goes_to_one_that_lives, ANY),
      CHECK(child_that_returns_from_a_task_runs_no_other, STORES),
      CHECK(child_that_returns_from_a_callback_leaves_the_pool_alone, STORES),
      CHECK(only_a_workers_child_has_its_signals_unblocked, PLAIN));
