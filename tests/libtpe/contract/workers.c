/* How workers come and go: prestart, resizing, keep-alive and the counts. */
#include "tests/libtpe/support/fixture.h"

#define KEEP_ALIVE (2 * MOMENT)

/* Leaves `workers` idle workers, with core = max = workers. */
static void create_idle(int workers) {
    create_sized(workers, workers, 8);
    assert_ok(tpe_prestart_all(pool, NULL));
    assert_pool(workers, 0, 0);
}

static void prestart_fills_up_to_core(void) {
    create_sized(3, 5, 1);
    int added = -1;
    assert_true(tpe_prestart(pool, &added) == 0 && added == 1);
    assert_true(tpe_prestart_all(pool, &added) == 0 && added == 2);
    assert_true(tpe_prestart(pool, &added) == 0 && added == 0);
    assert_true(tpe_prestart_all(pool, &added) == 0 && added == 0);
    assert_pool(3, 0, 0);
}

static void raising_core_starts_workers_for_queued_tasks_only(void) {
    create_busy(8);
    for (int i = 0; i < 3; i++)
        execute(held());
    assert_ok(tpe_set_sizes(pool, 2, 9));
    assert_pool(2, 2, 2);
    assert_ok(tpe_set_core(pool, 8));
    assert_pool(4, 4, 0);
    assert_ok(tpe_set_core(pool, 9));
    assert_pool(4, 4, 0);
}

static void lowering_core_leaves_the_surplus_a_fresh_keep_alive(void) {
    create_idle(3);
    assert_ok(tpe_set_core(pool, 2));
    assert_pool(3, 0, 0);
    assert_ok(tpe_set_core(pool, 3));
    assert_ok(tpe_set_keep_alive(pool, KEEP_ALIVE));
    assert_pool(3, 0, 0);

    nap(KEEP_ALIVE);
    int64_t lowered = now_ns();
    assert_ok(tpe_set_core(pool, 1));
    assert_eventually(stats().pool_size < 3);
    assert_true(now_ns() - lowered >= KEEP_ALIVE);
    assert_pool(1, 0, 0);
}

static void lowering_max_retires_workers_as_they_become_free(void) {
    create_idle(4);
    probe *first = started(execute(held())), *second = started(execute(held()));
    assert_ok(tpe_set_sizes(pool, 1, 1));
    assert_pool(2, 2, 0);
    assert_false(finish(first)->ended_interrupted);
    assert_pool(1, 1, 0);
    assert_false(finish(second)->ended_interrupted);
    assert_pool(1, 0, 0);
}

static void excess_worker_leaves_rather_than_take_queued_work(void) {
    create_sized(2, 2, 4);
    probe *first = execute(held());
    execute(held());
    execute(held());
    assert_ok(tpe_set_sizes(pool, 1, 1));
    finish(first);
    assert_pool(1, 1, 1);
}

static void raising_max_only_makes_room(void) {
    create_busy(1);
    execute(quick());
    assert_ok(tpe_set_max(pool, 2));
    assert_pool(1, 1, 1);
    execute(held());
    assert_pool(2, 2, 1);
}

static void shorter_keep_alive_reaches_waiting_workers(void) {
    create_idle(4);
    assert_ok(tpe_set_core(pool, 2));
    assert_pool(4, 0, 0);
    assert_ok(tpe_set_keep_alive(pool, TPE_HOURS(2)));
    assert_true(stats().at_rest); /* lengthening it has woken nobody */

    /* All four time out together, and the two that stay outlast many keep-alives. */
    assert_ok(tpe_set_keep_alive(pool, MOMENT / 20));
    assert_pool(2, 0, 0);
    nap(MOMENT);
    assert_pool(2, 0, 0);
    assert_int_equal(stats().threads_started, 4);
}

static void core_timeout_shrinks_to_zero_and_regrows(void) {
    create_idle(2);
    assert_ok(tpe_set_keep_alive(pool, MOMENT / 4));
    assert_pool(2, 0, 0);
    assert_ok(tpe_set_core_timeout(pool, true));
    assert_pool(0, 0, 0);
    ended(execute(quick()));
    assert_pool(0, 0, 0);
    assert_true(stats().threads_started == 3 && stats().completed == 1);
}

static void first_worker_may_be_the_one_to_expire(void) {
    tpe_config config = sized(1, 2, 1);
    config.keep_alive_ns = KEEP_ALIVE;
    create(config);
    probe *first = started(execute(held())), *queued = quick();
    if (subject_has(&tested, STORES | QUEUE_FIRST))
        execute(queued);
    started(execute(held()));

    int64_t released = now_ns();
    finish(first);
    assert_eventually(stats().pool_size == 1);
    assert_true(now_ns() - released >= KEEP_ALIVE);
    assert_pool(1, 1, 0);
}

static void trickle_does_not_defeat_keep_alive(void) {
    create_idle(8);
    /* Taking turns, each of 8 workers would be idle for less than half of this. */
    assert_ok(tpe_set_keep_alive(pool, 20 * MOMENT));
    assert_ok(tpe_set_core(pool, 1));
    probe *drop = quick();
    for (int64_t began = now_ns(); stats().pool_size > 2; nap(MOMENT / 2)) {
        assert_true(now_ns() - began < PATIENCE);
        execute(drop);
        assert_idle();
    }
}

static int resize_own_pool(probe *self) {
    (void)self;
    return tpe_set_sizes(pool, 0, 1) | tpe_set_keep_alive(pool, 1) |
           tpe_set_core_timeout(pool, true);
}

static void resizing_interrupts_no_task(void) {
    create_sized(2, 2, 1);
    probe *bystander = started(execute(held())), *resizer = execute(doing(resize_own_pool));
    assert_ok(answer_of(resizer));
    assert_false(resizer->ended_interrupted || finish(bystander)->ended_interrupted);
}

static int interrupt_self(probe *self) {
    tpe_interrupt(self->handle);
    return 0;
}

static void each_task_starts_uninterrupted(void) {
    probe *busy = create_busy(2);
    probe *flagged = execute(doing(interrupt_self)), *next = execute(quick());
    finish(busy);
    assert_true(ended(flagged)->ended_interrupted);
    assert_false(ended(next)->started_interrupted);

    /* Nor does a flag that is left on an idle worker end it, or keep it awake. */
    ended(execute(doing(interrupt_self)));
    assert_pool(1, 0, 0);
    assert_false(ended(execute(quick()))->started_interrupted);
    assert_int_equal(stats().threads_started, 1);
}

static void counts_are_exact_at_rest_and_outlive_workers(void) {
    create_sized(3, 3, 4);
    ended(execute(quick()));
    probe *holders[] = {started(execute(held())), started(execute(held())),
                        started(execute(held()))};
    execute(execute(quick()));
    assert_pool(3, 3, 2);
    assert_true(stats().completed == 1 && stats().task_count == 6);

    for (int i = 0; i < 3; i++)
        finish(holders[i]);
    assert_ok(tpe_set_sizes(pool, 1, 1));
    assert_pool(1, 0, 0);
    tpe_stats now = stats();
    assert_true(now.completed == 6 && now.task_count == 6 && now.largest_pool_size == 3);
}

static int hold_in_hook(tpe_pool *from, const tpe_task *task, int failure, void *gate) {
    (void)from, (void)task, (void)failure;
    return booked(gate, probe_run(gate));
}

static void worker_in_a_hook_is_active(void) {
    tpe_config config = sized(1, 1, 1);
    config.hooks.after = hold_in_hook;
    config.context = held();
    create(config);
    execute(quick());
    started(config.context);
    assert_pool(1, 1, 0);
    assert_int_equal(tpe_await_idle(pool, 0), TPE_ETIMEDOUT);
}

static void starting_or_woken_workers_are_not_active(void) {
    create_sized(3, 3, 1);
    assert_ok(tpe_prestart_all(pool, NULL));
    for (int i = 0; i < 20; i++) {
        assert_int_equal(stats().active, 0);
        assert_ok(tpe_set_core(pool, i % 4));
    }
}

TOPIC(workers, CHECK(prestart_fills_up_to_core, ANY),
      CHECK(raising_core_starts_workers_for_queued_tasks_only, STORES | QUEUE_FIRST),
      CHECK(lowering_core_leaves_the_surplus_a_fresh_keep_alive, ANY),
      CHECK(lowering_max_retires_workers_as_they_become_free, PROMPT),
      CHECK(excess_worker_leaves_rather_than_take_queued_work, STORES),
      CHECK(raising_max_only_makes_room, STORES | QUEUE_FIRST),
      CHECK(shorter_keep_alive_reaches_waiting_workers, ANY),
      CHECK(core_timeout_shrinks_to_zero_and_regrows, ANY),
      CHECK(first_worker_may_be_the_one_to_expire, PROMPT),
      CHECK(trickle_does_not_defeat_keep_alive, HAS_SHARDS | ADAPTIVE),
      CHECK(resizing_interrupts_no_task, ANY), CHECK(each_task_starts_uninterrupted, STORES),
      CHECK(counts_are_exact_at_rest_and_outlive_workers, STORES),
      CHECK(worker_in_a_hook_is_active, ANY), CHECK(starting_or_woken_workers_are_not_active, ANY));
