/* Shutdown, shutdown-now, termination and destruction. */
#include "tests/libtpe/support/fixture.h"

#include <stdlib.h>

static void shutdown_lets_accepted_tasks_finish(void) {
    probe *busy = create_busy(2), *queued = execute(quick());
    assert_ok(tpe_shutdown(pool));
    assert_int_equal(stats().state, TPE_SHUTDOWN);
    assert_true(tpe_is_shutdown(pool) && tpe_is_terminating(pool) && !tpe_is_terminated(pool));
    assert_false(finish(busy)->ended_interrupted);
    assert_terminates();
    assert_true(queued->runs == 1 && !queued->ended_interrupted);

    tpe_stats now = stats();
    assert_true(tpe_is_shutdown(pool) && !tpe_is_terminating(pool) && tpe_is_terminated(pool));
    assert_true(now.pool_size == 0 && now.active == 0 && now.queued == 0);
    assert_true(now.state == TPE_TERMINATED && now.task_count == 2 && now.completed == 2);
}

static void shutdown_now_hands_back_the_queue_in_order(void) {
    probe *busy = create_busy(4), *first = execute(quick()), *future = submit(quick());
    probe *cancelled = submit(quick()), *last = execute(quick());
    assert_true(tpe_future_cancel(cancelled->future, false));
    tpe_task_list unrun = {0};
    assert_ok(tpe_shutdown_now(pool, &unrun));
    assert_true(ended(busy)->ended_interrupted);
    assert_true(list_holds(unrun, (probe *[]){first, future, cancelled, last, NULL}));
    assert_true(is_cancelled(future));
    assert_null(tpe_task_future(&unrun.tasks[0]));
    assert_ptr_equal(tpe_task_future(&unrun.tasks[1]), future->future);
    destroy();

    /* They are the caller's now, to run or dispose of, even once the pool is gone. */
    assert_int_equal(first->disposals + future->disposals + cancelled->disposals, 0);
    for (size_t i = 0; i < unrun.count; i++) {
        if (i < 2)
            unrun.tasks[i].run(unrun.tasks[i].arg);
        else
            tpe_task_dispose(&unrun.tasks[i]);
    }
    free(unrun.tasks);
    assert_true(ran_here(first) && future->runs == 0);
}

static void shutdown_now_disposes_of_what_nobody_asks_for(void) {
    create_busy(2);
    probe *plain = execute(quick()), *future = submit(quick());
    assert_ok(tpe_shutdown_now(pool, NULL));
    assert_true(plain->disposals == 1 && future->disposals == 1 && is_cancelled(future));
    assert_terminates();
}

static void stubborn_task_holds_up_a_stopping_pool(void) {
    create_sized(3, 3, 1);
    probe *deaf = started(execute(stubborn())), *heeding = started(execute(held()));
    assert_ok(tpe_prestart(pool, NULL));
    assert_ok(tpe_shutdown_now(pool, NULL));
    assert_true(ended(heeding)->ended_interrupted);
    assert_pool(1, 1, 0);
    assert_ok(tpe_shutdown(pool));
    assert_int_equal(stats().state, TPE_STOP);
    assert_true(finish(deaf)->ended_interrupted);
    assert_terminates();
}

static struct birth {
    void *(*body)(void *);
    void *arg;
} birth;

static void *wait_to_be_born(void *gate) {
    booked(gate, probe_run(gate));
    return birth.body(birth.arg);
}

static int slow_factory(void *(*body)(void *), void *arg, void *gate) {
    birth = (struct birth){body, arg};
    return plain_factory(wait_to_be_born, gate, NULL);
}

static void worker_born_into_a_stopping_pool_runs_interrupted(void) {
    tpe_config config = sized(1, 1, 1);
    config.thread_factory = slow_factory;
    config.context = stubborn();
    create(config);
    probe *task = quick();
    in_background(doing_to(execute_other, task));
    started(config.context);
    assert_false(stats().at_rest);
    assert_ok(tpe_shutdown_now(pool, NULL));
    finish(config.context);
    assert_terminates();
    assert_true(task->runs == 0 || task->started_interrupted);
}

static void empty_pool_terminates_within_the_call(void) {
    create_sized(2, 2, 1);
    assert_ok(tpe_shutdown(pool));
    assert_true(tpe_is_terminated(pool));
    create_sized(2, 2, 1);
    tpe_task_list unrun = {.count = 1};
    assert_ok(tpe_shutdown_now(pool, &unrun));
    assert_true(tpe_is_terminated(pool) && unrun.count == 0);
    free(unrun.tasks);
    int added = -1;
    assert_true(tpe_prestart_all(pool, &added) == 0 && added == 0);
}

static void shutdown_reaches_every_idle_worker(void) {
    create_sized(5, 5, 1);
    assert_ok(tpe_prestart_all(pool, NULL));
    assert_pool(5, 0, 0);
    assert_ok(tpe_shutdown(pool));
    assert_terminates();
}

static void emptying_the_queue_after_shutdown_terminates(void) {
    for (int purging = 0; purging <= 1; purging++) {
        create_sized(3, 3, 0);
        assert_ok(tpe_prestart_all(pool, NULL));
        probe *distant = schedule(quick(), TPE_HOURS(1));
        assert_ok(tpe_shutdown(pool));
        assert_eventually(stats().at_rest);
        assert_false(tpe_is_terminated(pool));
        if (purging)
            assert_true(tpe_future_cancel(distant->future, false) && tpe_purge(pool) == 0);
        else
            assert_true(tpe_remove_future(pool, distant->future));
        assert_terminates();
    }
}

static int run_terminated_probe(tpe_pool *from, void *hook) {
    (void)from;
    booked(hook, 0);
    return probe_run(hook);
}

static void create_with_terminated_hook(probe *hook) {
    tpe_config config = sized(2, 2, 1);
    config.hooks = recording_hooks;
    config.hooks.terminated = run_terminated_probe;
    config.context = hook;
    create(config);
}

static int sees_tidying(probe *self) {
    tpe_stats now;
    tpe_config config;
    return self->other->afters == 1 && tpe_is_shutdown(pool) && tpe_is_terminating(pool) &&
           !tpe_is_terminated(pool) && tpe_await_termination(pool, 0) == TPE_ETIMEDOUT &&
           tpe_await_termination(pool, PATIENCE) == TPE_EDEADLOCK &&
           tpe_get_stats(pool, &now) == 0 && now.state == TPE_TIDYING && now.pool_size == 0 &&
           tpe_get_config(pool, &config) == 0 && tpe_shutdown(pool) == 0;
}

static void terminated_hook_runs_once_last_and_unlocked(void) {
    probe *hook = doing_to(sees_tidying, stubborn());
    create_with_terminated_hook(hook);
    started(execute(hook->other));
    for (int i = 0; i < 2; i++)
        assert_ok(tpe_shutdown(pool) | tpe_shutdown_now(pool, NULL));
    finish(hook->other);
    assert_terminates();
    assert_true(hook->ends == 1 && hook->answer);
    assert_ok(tpe_shutdown(pool) | tpe_shutdown_now(pool, NULL));
    destroy();
    assert_int_equal(hook->runs, 1);
}

static int await_termination(probe *self) {
    (void)self;
    return tpe_await_termination(pool, TPE_FOREVER);
}

static void failing_terminated_hook_still_wakes_all_waiters(void) {
    probe *hook = failing(quick(), 7);
    create_with_terminated_hook(hook);
    probe *first = in_background(doing(await_termination));
    probe *second = in_background(doing(await_termination));
    assert_ok(tpe_shutdown(pool));
    assert_ok(answer_of(first) | answer_of(second));
    assert_true(tpe_is_terminated(pool) && hook->reports == 1 && hook->reported == 7);
}

static int wait_for_own_pool(probe *self) {
    (void)self;
    return tpe_destroy(pool) == TPE_EDEADLOCK &&
           tpe_await_termination(pool, TPE_FOREVER) == TPE_EDEADLOCK &&
           tpe_await_idle(pool, TPE_FOREVER) == TPE_EDEADLOCK;
}

static void task_cannot_wait_for_its_own_pool(void) {
    create_sized(1, 1, 1);
    assert_true(answer_of(execute(doing(wait_for_own_pool))));
    assert_false(tpe_is_shutdown(pool));
}

static void await_when_dropped(void *arg) {
    probe *task = arg;
    task->answer = tpe_await_termination(pool, PATIENCE / 200);
    task->disposals++;
}

static void callback_cannot_wait_for_the_call_that_it_is_part_of(void) {
    create_busy(1);
    probe *task = quick();
    tpe_task entry = task_of(task);
    entry.dispose = await_when_dropped;
    assert_ok(booked(task, tpe_execute_task(pool, &entry)));
    assert_ok(tpe_shutdown_now(pool, NULL));
    assert_int_equal(task->answer, TPE_EDEADLOCK);
}

static void look_when_dropped(void *arg) {
    probe *task = arg;
    tpe_stats now;
    WAIT_UNTIL(tpe_get_stats(pool, &now) == 0 && now.pool_size == 0 && now.at_rest);
    task->answer = tpe_is_terminated(pool);
    task->disposals++;
}

static void termination_waits_for_the_last_disposal(void) {
    create_busy(1);
    probe *task = quick();
    tpe_task entry = task_of(task);
    entry.dispose = look_when_dropped;
    assert_ok(booked(task, tpe_execute_task(pool, &entry)));
    assert_ok(tpe_shutdown_now(pool, NULL));
    assert_false(task->answer);
    assert_terminates();
}

static pthread_key_t thread_end;

static void end_slowly(void *arg) {
    nap(MOMENT);
    ((probe *)arg)->dones++;
}

static int watch_thread_end(probe *self) {
    return pthread_setspecific(thread_end, self);
}

static void destroy_finishes_the_queue_and_joins_every_thread(void) {
    assert_ok(pthread_key_create(&thread_end, end_slowly));
    create_sized(1, 1, 2);
    probe *on_failed_worker = execute(failing(doing(watch_thread_end), 1));
    probe *on_last_worker = execute(doing(watch_thread_end));
    tpe_interrupt(tpe_current_thread());
    destroy();
    assert_true(on_failed_worker->dones == 1 && on_last_worker->dones == 1);
    assert_true(tpe_interrupted());
    assert_ok(pthread_key_delete(thread_end));
}

static void destroying_one_pool_leaves_another_running(void) {
    probe *busy = create_busy(1), *elsewhere = held();
    tpe_pool *other = NULL;
    tpe_config config = sized(1, 1, 1);
    assert_ok(tpe_create(&other, &config));
    assert_ok(booked(elsewhere, tpe_execute(other, probe_run, elsewhere)));
    started(elsewhere);
    assert_ok(tpe_shutdown_now(other, NULL) | tpe_destroy(other));
    assert_false(finish(busy)->ended_interrupted);
    assert_pool(1, 0, 0);
    ended(execute(quick()));
}

TOPIC(shutdown, CHECK(shutdown_lets_accepted_tasks_finish, STORES),
      CHECK(shutdown_now_hands_back_the_queue_in_order, STORES),
      CHECK(shutdown_now_disposes_of_what_nobody_asks_for, STORES),
      CHECK(stubborn_task_holds_up_a_stopping_pool, ANY),
      CHECK(worker_born_into_a_stopping_pool_runs_interrupted, ANY),
      CHECK(empty_pool_terminates_within_the_call, ANY),
      CHECK(shutdown_reaches_every_idle_worker, ANY),
      CHECK(emptying_the_queue_after_shutdown_terminates, DELAYS),
      CHECK(terminated_hook_runs_once_last_and_unlocked, ANY),
      CHECK(failing_terminated_hook_still_wakes_all_waiters, ANY),
      CHECK(task_cannot_wait_for_its_own_pool, ANY),
      CHECK(callback_cannot_wait_for_the_call_that_it_is_part_of, STORES | PLAIN),
      CHECK(termination_waits_for_the_last_disposal, STORES),
      CHECK(destroy_finishes_the_queue_and_joins_every_thread, STORES),
      CHECK(destroying_one_pool_leaves_another_running, ANY));
