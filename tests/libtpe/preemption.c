/* Stops one thread at each step of an operation in turn, while another does the worst that it can.
 * A step is a lock, a wait or an interrupt in the static library, which the linker's --wrap lets us
 * see. With locked counts, that includes every use of the state word.
 * Usage: preemption [PATTERN] */
#include "executor/pool/pool.h"
#include "tests/libtpe/support/fixture.h"
#include "tests/libtpe/support/wrap.h"

enum { STEPS = 24 };

static atomic_int chosen_step;
static atomic_bool stopped, resumed;
static _Thread_local int steps_left;

static void step(void) {
    if (steps_left == 0 || --steps_left > 0)
        return;
    stopped = true;
    /* Only for a while, since the rival may need a lock that this thread holds. */
    for (int64_t began = now_ns(); !resumed && now_ns() - began < MOMENT;)
        still_patient(began);
}

WRAP(int, pthread_mutex_lock, pthread_mutex_t *lock) {
    step();
    return __real_pthread_mutex_lock(lock);
}

WRAP(int, pthread_mutex_trylock, pthread_mutex_t *lock) {
    step();
    return __real_pthread_mutex_trylock(lock);
}

/* A waiter calls this just before it joins a waitlist, and the next just before it sleeps. */
WRAP(tpe_thread *, tpe_current_thread, void) {
    step();
    return __real_tpe_current_thread();
}

WRAP(bool, tpe_signal_await, tpe_thread *self, unsigned signals, int64_t deadline) {
    step();
    return __real_tpe_signal_await(self, signals, deadline);
}

WRAP(void, tpe_send_interrupt, tpe_thread *thread) {
    step();
    __real_tpe_send_interrupt(thread);
}

/* An action: its thread is the one to stop. */
static int volunteer(probe *self) {
    (void)self;
    steps_left = chosen_step;
    return 0;
}

/* The operation may have fewer steps, and then the rival simply comes after it. */
static void await_stop(void) {
    for (int64_t began = now_ns(); !stopped && now_ns() - began < MOMENT / 4;)
        still_patient(began);
}

static void at_each_step(void (*scenario)(void)) {
    for (chosen_step = 1; chosen_step <= STEPS; chosen_step++) {
        stopped = resumed = false;
        scenario();
        resumed = true;
        assert_ok(fixture_tidy());
        if (!stopped && chosen_step > 3)
            break;
    }
}

static int execute_slowly(probe *self) {
    volunteer(self);
    return execute_other(self);
}

static void shut_down_on_a_submitter(void) {
    create_sized(0, 1, 1);
    probe *submitter = in_background(doing_to(execute_slowly, quick()));
    await_stop();
    assert_ok(tpe_shutdown(pool));
    resumed = true;
    int result = answer_of(submitter);
    assert_terminates();
    assert_true(result == 0 ? submitter->other->runs == 1 : result == TPE_EREJECTED);
}

static void submit_to_a_leaving_worker(void) {
    create_sized(0, 1, 1);
    assert_ok(tpe_set_keep_alive(pool, 1));
    ended(execute(doing(volunteer)));
    await_stop();
    probe *task = quick();
    tpe_task entry = task_of(task);
    assert_ok(booked(task, tpe_execute_timed(pool, &entry, PATIENCE)));
    resumed = true;
    ended(task);
}

static atomic_bool threads_run_out;

static int scarce_factory(void *(*body)(void *), void *arg, void *context) {
    return threads_run_out ? TPE_ETHREAD : plain_factory(body, arg, context);
}

/* Two submit the same task. The first is stopped after its offer, for as long as the task takes to
 * run; the second before its offer, until the last worker has left, and again after it. */
typedef struct gate {
    atomic_bool reached, open;
} gate;

static gate after_first_offer, before_second_offer, after_second_offer;
static _Thread_local gate *before_offer, *after_offer;
static int (*real_offer)(void *, const tpe_task *);

static void pass(gate *self) {
    if (!self)
        return;
    self->reached = true;
    WAIT_UNTIL(self->open);
}

static int gated_offer(void *queue, const tpe_task *task) {
    pass(before_offer);
    int result = real_offer(queue, task);
    pass(after_offer);
    return result;
}

static int execute_through_gates(probe *self) {
    before_offer = self->priority ? &before_second_offer : NULL;
    after_offer = self->priority ? &after_second_offer : &after_first_offer;
    return execute_other(self);
}

static void failed_start_is_blamed_on_the_task_that_did_not_run(void) {
    after_first_offer = before_second_offer = after_second_offer = (gate){0};
    threads_run_out = false;
    tpe_config config = sized(0, 1, 2);
    config.thread_factory = scarce_factory;
    create(config);
    real_offer = pool->impl.ops.offer;
    pool->impl.ops.offer = pool->impl.offer_ready = gated_offer;
    probe *task = quick(), *busy = started(execute(held()));

    probe *first = in_background(doing_to(execute_through_gates, task));
    assert_eventually(after_first_offer.reached);
    finish(busy);
    ended(task);
    assert_pool(1, 0, 0);
    probe *second = doing_to(execute_through_gates, task);
    second->priority = 1;
    in_background(second);
    assert_eventually(before_second_offer.reached);
    threads_run_out = true;
    assert_ok(tpe_set_keep_alive(pool, 0));
    assert_pool(0, 0, 0);
    before_second_offer.open = true;
    assert_eventually(after_second_offer.reached);

    after_first_offer.open = true;
    int first_result = answer_of(first);
    after_second_offer.open = true;
    assert_int_equal(answer_of(second), TPE_ETHREAD);
    assert_ok(first_result);
}

static void time_out_beside_another_worker(void) {
    create_sized(2, 2, 1);
    probe *slow = doing(volunteer), *other = held();
    slow->held = true;
    started(execute(slow));
    started(execute(other));
    assert_ok(tpe_set_keep_alive(pool, 1) | tpe_set_core(pool, 1));
    finish(slow);
    await_stop();
    finish(other);
    assert_pool(1, 0, 0);
    assert_int_equal(stats().threads_started, 2);
}

static int get_slowly(probe *self) {
    volunteer(self);
    return tpe_future_get(self->other->future, NULL);
}

static void settle_on_a_waiter(void) {
    create_sized(1, 1, 1);
    probe *task = submit(held()), *waiter = in_background(doing_to(get_slowly, task));
    await_stop();
    assert_ok(outcome_of(finish(task)));
    resumed = true;
    assert_ok(answer_of(waiter));
}

static int cancel_slowly(probe *self) {
    volunteer(self);
    return tpe_future_cancel(self->other->future, true);
}

static void move_on_from_a_task_being_cancelled(void) {
    create_sized(1, 1, 1);
    probe *target = started(submit(stubborn())), *next = execute(stubborn());
    probe *canceller = in_background(doing_to(cancel_slowly, target));
    await_stop();
    finish(target);
    started(next);
    resumed = true;
    ended(canceller);
    assert_false(finish(next)->ended_interrupted);
}

static void shut_down_between_periodic_runs(void) {
    create_sized(1, 1, 0);
    probe *task = doing(volunteer);
    task->periodic = true;
    tpe_callable callable = callable_of(task);
    assert_ok(booked(task, tpe_schedule_at_fixed_rate(pool, &callable, 0, TPE_HOURS(1), NULL)));
    ended(task);
    await_stop();
    assert_ok(tpe_shutdown(pool));
    resumed = true;
    assert_terminates();
}

static void submission_that_meets_shutdown_is_run_or_rejected(void) {
    at_each_step(shut_down_on_a_submitter);
}

static void task_that_meets_a_leaving_worker_runs(void) {
    at_each_step(submit_to_a_leaving_worker);
}

static void simultaneous_timeouts_never_undershoot_core(void) {
    at_each_step(time_out_beside_another_worker);
}

static void outcome_that_meets_a_waiter_wakes_it(void) {
    at_each_step(settle_on_a_waiter);
}

static void late_interrupt_never_hits_the_next_task(void) {
    at_each_step(move_on_from_a_task_being_cancelled);
}

static void series_that_meets_shutdown_ends(void) {
    at_each_step(shut_down_between_periodic_runs);
}

static TOPIC(preemption, CHECK(submission_that_meets_shutdown_is_run_or_rejected, SLEEPS),
             CHECK(task_that_meets_a_leaving_worker_runs, SLEEPS),
             CHECK(failed_start_is_blamed_on_the_task_that_did_not_run, STORES),
             CHECK(simultaneous_timeouts_never_undershoot_core, ARRAY | SLEEPS),
             CHECK(outcome_that_meets_a_waiter_wakes_it, ARRAY | SLEEPS),
             CHECK(late_interrupt_never_hits_the_next_task, ARRAY | SLEEPS),
             CHECK(series_that_meets_shutdown_ends, DELAYS));

int main(int argc, char **argv) {
    return run_topics((const topic *[]){&preemption_topic, NULL}, argc > 1 ? argv[1] : NULL,
                      fixture_tidy);
}
