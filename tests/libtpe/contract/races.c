/* The narrow windows of the protocol. Some tests hold a thread inside one, by way of a user's
 * queue; the others pass through it many times. */
#include "examples/queues/own_queues.h"
#include "tests/libtpe/support/fixture.h"

#include <sched.h>

enum { ROUNDS = 100 };

/* Holds the thread that makes one chosen call on the queue. */
static struct trap {
    probe *gate;
    _Atomic(tpe_thread *) worker;
    atomic_int offers, offered, empty_looks; /* each counts down to the call */
} trap;

static void pass(atomic_int *countdown) {
    if (atomic_fetch_sub(countdown, 1) == 1)
        booked(trap.gate, probe_run(trap.gate));
}

static int trapped_offer(void *queue, const tpe_task *task) {
    pass(&trap.offers);
    int result = list_queue.offer(queue, task);
    pass(&trap.offered);
    return result;
}

static bool trapped_poll(void *queue, tpe_task *task) {
    bool found = list_queue.poll(queue, task);
    if (!found)
        pass(&trap.empty_looks);
    return found;
}

static size_t trapped_size(void *queue) {
    size_t size = list_queue.size(queue);
    if (size == 0 && tpe_current_thread() == trap.worker)
        pass(&trap.empty_looks);
    return size;
}

static void create_trapped(int core) {
    static tpe_queue_type trapped;
    destroy();
    trapped = list_queue;
    trapped.offer = trapped_offer;
    trapped.poll = trapped_poll;
    trapped.size = trapped_size;
    trap = (struct trap){.gate = stubborn()};
    tpe_config config = sized(core, 1, 4);
    config.queue_type = &trapped;
    create(config);
}

/* Leaves a submitter that has seen a running pool with one worker, and has yet to queue. */
static probe *submitter_held_before_offer(void) {
    create_trapped(1);
    assert_ok(tpe_prestart(pool, NULL));
    assert_pool(1, 0, 0);
    trap.offers = 1;
    probe *submitter = in_background(doing_to(execute_other, quick()));
    started(trap.gate);
    return submitter;
}

static void task_queued_just_after_shutdown_is_not_stranded(void) {
    for (int now = 0; now <= 1; now++) {
        probe *submitter = submitter_held_before_offer();
        assert_ok(now ? tpe_shutdown_now(pool, NULL) : tpe_shutdown(pool));
        assert_ok(tpe_set_capacity(pool, 8));
        assert_eventually(stats().pool_size == 0);
        finish(trap.gate);
        assert_int_equal(answer_of(submitter), TPE_EREJECTED);
        assert_terminates();
        assert_int_equal(stats().queued, 0);
    }
}

static void task_queued_just_after_the_last_worker_left_runs(void) {
    probe *submitter = submitter_held_before_offer();
    assert_ok(tpe_set_keep_alive(pool, 1) | tpe_set_core(pool, 0));
    assert_eventually(stats().pool_size == 0);
    finish(trap.gate);
    assert_ok(answer_of(submitter));
    ended(submitter->other);
}

/* Each of a worker's first looks at the empty queue, on its way to sleep or to leave. */
static void task_queued_just_after_a_worker_looked_runs(void) {
    for (int core = 0; core <= 1; core++) {
        for (int look = 1; look <= 8; look++) {
            create_trapped(core);
            assert_ok(tpe_set_keep_alive(pool, 1));
            probe *busy = started(execute(held()));
            trap.worker = busy->handle;
            trap.empty_looks = look;
            finish(busy);
            assert_eventually(trap.gate->runs || (stats().at_rest && stats().active == 0));
            probe *task = execute(quick());
            trap.gate->held = false;
            ended(task);
        }
    }
}

static void task_that_meets_an_expiring_worker_runs(void) {
    create_sized(0, 1, 1);
    probe *task = quick();
    tpe_task entry = task_of(task);
    for (int round = 1; round <= ROUNDS; round++) {
        assert_ok(tpe_set_keep_alive(pool, TPE_MICROSECONDS(round)));
        assert_ok(booked(task, tpe_execute_timed(pool, &entry, PATIENCE)));
        assert_eventually(task->ends == round);
    }
}

enum { PARTIES = 4 };

static int meet(probe *self) {
    int everyone = (self->runs + PARTIES - 1) / PARTIES * PARTIES;
    WAIT_UNTIL(self->runs >= everyone);
    return self->answer || self->runs < everyone;
}

static void tasks_that_meet_at_a_barrier_all_get_there(void) {
    create_sized(PARTIES, PARTIES, PARTIES);
    probe *party = doing(meet);
    tpe_task entry = task_of(party);
    for (int round = 1; round <= ROUNDS / 4; round++) {
        for (int i = 0; i < PARTIES; i++)
            assert_ok(booked(party, tpe_execute_timed(pool, &entry, PATIENCE)));
        assert_eventually(party->ends == round * PARTIES);
        assert_false(party->answer);
    }
}

/* Keeps at most one task of its own in the queue. */
static int produce_one_at_a_time(probe *self) {
    for (int round = 1; round <= ROUNDS; round++) {
        int result = try_execute(self->other);
        if (result != 0)
            return result;
        WAIT_UNTIL(self->other->runs == round);
    }
    return self->other->runs - ROUNDS;
}

static void queue_with_room_is_never_full(void) {
    create_sized(2, 2, PARTIES);
    probe *producers[PARTIES];
    for (int i = 0; i < PARTIES; i++)
        producers[i] = in_background(doing_to(produce_one_at_a_time, quick()));
    for (int i = 0; i < PARTIES; i++)
        assert_ok(answer_of(producers[i]));
}

static void future_runs_once_when_two_threads_try(void) {
    create_sized(1, 1, 1);
    for (int round = 0; round < ROUNDS; round++) {
        probe *task = submit(quick());
        bool here = tpe_future_run(task->future);
        assert_ok(outcome_of(task));
        assert_true(task->runs == 1 && ran_here(task) == here);
    }
}

static int yield(probe *self) {
    (void)self;
    return sched_yield();
}

static void cancelling_interrupt_never_hits_the_next_task(void) {
    create_sized(1, 1, 2);
    for (int round = 0; round < ROUNDS; round++) {
        probe *target = submit(held()), *next = submit(doing(yield));
        if (round % 2)
            started(target);
        target->held = false;
        for (int64_t until = now_ns() + round * 500; now_ns() < until;)
            continue;
        bool won = tpe_future_cancel(target->future, true);
        assert_ok(outcome_of(next));
        assert_false(next->ended_interrupted);
        assert_int_equal(outcome_of(target), won ? TPE_ECANCELLED : 0);
        assert_int_equal(target->dones, 1);
    }
}

static int raise_core_often(probe *self) {
    (void)self;
    for (int i = 0; i < 20 * ROUNDS; i++)
        tpe_set_core(pool, i % 2 ? 1 : 8);
    return 0;
}

static void racing_setters_never_leave_core_above_max(void) {
    create_sized(1, 8, 1);
    probe *rival = doing(raise_core_often);
    assert_ok(tpe_prestart(pool, NULL));
    execute(rival);
    for (int i = 0; rival->ends == 0; i++) {
        tpe_set_max(pool, i % 2 ? 8 : 1);
        tpe_config now = settings();
        assert_true(now.core <= now.max);
    }
}

/* A task may free its argument, and another submitter be given the same address. */
static void slow_submitter_never_takes_back_an_equal_task(void) {
    create_trapped(1);
    probe *first_busy = started(execute(held())), *task = quick();
    trap.offered = 1;
    probe *slow = in_background(doing_to(execute_other, task));
    started(trap.gate);
    probe *second_busy = execute(held());
    finish(first_busy);
    started(second_busy);
    execute(task);
    assert_ok(tpe_shutdown(pool));
    finish(trap.gate);
    assert_ok(answer_of(slow));
    finish(second_busy);
    assert_terminates();
    assert_int_equal(task->runs, 2);
}

TOPIC(races, CHECK(task_queued_just_after_shutdown_is_not_stranded, OWN),
      CHECK(task_queued_just_after_the_last_worker_left_runs, OWN),
      CHECK(task_queued_just_after_a_worker_looked_runs, OWN),
      CHECK(task_that_meets_an_expiring_worker_runs, ANY),
      CHECK(tasks_that_meet_at_a_barrier_all_get_there, ANY),
      CHECK(queue_with_room_is_never_full, STORES),
      CHECK(future_runs_once_when_two_threads_try, STORES),
      CHECK(cancelling_interrupt_never_hits_the_next_task, STORES),
      CHECK(racing_setters_never_leave_core_above_max, ARRAY),
      CHECK(slow_submitter_never_takes_back_an_equal_task, OWN));
