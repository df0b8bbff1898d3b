/* Order and capacity, for each kind of queue. */
#include "tests/libtpe/support/fixture.h"

#include <sched.h>

/* Long enough that a heap grows several times, and that a ring wraps in the second lap. */
enum { LONG_QUEUE = 600 };

static void assert_runs_in_order(probe *busy, probe *const *expected) {
    assert_true(queue_holds(expected));
    finish(busy);
    assert_idle();
    for (; expected[1]; expected++)
        assert_true(started_in_order(expected[0], expected[1]));
}

static void tasks_leave_in_order_lap_after_lap(void) {
    create_sized(1, 1, LONG_QUEUE);
    for (int lap = 0; lap < 3; lap++) {
        probe *busy = started(execute(held())), *queued[LONG_QUEUE + 1] = {0};
        for (int i = 0; i < LONG_QUEUE; i++)
            queued[i] = execute(quick());
        assert_int_equal(try_execute(busy), TPE_EREJECTED);
        assert_runs_in_order(busy, queued);
    }
}

static void removals_never_use_up_capacity(void) {
    probe *busy = create_busy(3), *head = execute(quick()), *passing = quick();
    for (int i = 0; i < LONG_QUEUE; i++)
        assert_true(tpe_remove(pool, probe_run, execute(passing), NULL));
    probe *second = execute(quick()), *third = execute(quick());
    assert_int_equal(try_execute(passing), TPE_EREJECTED);
    assert_runs_in_order(busy, (probe *[]){head, second, third, NULL});
}

static void capacity_changes_live_and_loses_nothing(void) {
    tpe_config config = sized(1, 1, 2);
    config.capacity_ceiling = 4;
    create(config);
    probe *chain[5];
    assert_int_equal(tpe_set_capacity(pool, 0), TPE_EINVAL);
    assert_ok(tpe_set_capacity(pool, 4));
    for (int i = 0; i < 5; i++)
        chain[i] = execute(held());
    if (subject_has(&tested, ARRAY))
        assert_int_equal(tpe_set_capacity(pool, 5), TPE_EINVAL);
    assert_int_equal(settings().capacity, 4);

    assert_ok(tpe_set_capacity(pool, 2));
    for (int i = 0; i < 3; i++) {
        assert_pool(1, 1, 4 - i);
        assert_int_equal(try_execute(quick()), TPE_EREJECTED);
        finish(chain[i]);
    }
    assert_pool(1, 1, 1);
    probe *newcomer = execute(quick());
    assert_queue(chain[4], newcomer);
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
}

static void hand_off_needs_a_waiting_worker(void) {
    probe *busy = create_busy(8), *task = held();
    assert_int_equal(tpe_set_capacity(pool, 4), TPE_EINVAL);
    assert_int_equal(try_execute(task), TPE_EREJECTED);
    finish(busy);
    assert_pool(1, 0, 0);
    execute(task);
    assert_int_equal(stats().queued, 0);
    assert_false(tpe_remove(pool, probe_run, task, NULL));
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
    started(task);
}

static void hand_off_serves_the_latest_waiter_unless_fair(void) {
    create_sized(3, 3, 0);
    probe *idle_order[] = {execute(held()), execute(held()), execute(held())};
    for (int i = 0; i < 3; i++) {
        finish(idle_order[i]);
        assert_pool(3, 2 - i, 0);
    }
    for (int i = 0; i < 3; i++) {
        const probe *expected = idle_order[subject_has(&tested, FAIR) ? i : 2 - i];
        assert_true(pthread_equal(started(execute(held()))->thread, expected->thread));
    }
}

static int highest_first(const void *a, const void *b, void *context) {
    (void)context;
    int left = ((const probe *)a)->priority, right = ((const probe *)b)->priority;
    return (left < right) - (left > right);
}

static void least_leaves_first_and_equals_in_order(void) {
    enum { LEVELS = 5, EACH = 8 };
    const int priorities[LEVELS] = {INT32_MIN, -1, 0, 1, INT32_MAX};
    for (int by_comparator = 0; by_comparator <= 1; by_comparator++) {
        tpe_config config = sized(1, 1, TPE_UNBOUNDED);
        config.compare = by_comparator ? highest_first : NULL;
        create(config);
        probe *busy = started(execute(held())), *expected[LEVELS * EACH + 1] = {0};
        for (int i = 0; i < LEVELS * EACH; i++) {
            int level = i * 3 % LEVELS, rank = by_comparator ? LEVELS - 1 - level : level;
            probe *task = quick();
            task->priority = priorities[level];
            expected[rank * EACH + i / LEVELS] = i % 2 ? execute(task) : submit(task);
        }
        assert_runs_in_order(busy, expected);
    }
}

static bool move_to_cpu(int cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

/* Submits `other` from a CPU of the shard that `priority` names, until refused or 3 are in. */
static int fill_from_shard(probe *self) {
    int cpu = self->priority, accepted = 0;
    while (cpu < CPU_SETSIZE && !move_to_cpu(cpu))
        cpu += 2;
    while (accepted < 3 && try_execute(self->other) == 0)
        accepted++;
    return accepted;
}

static void shards_share_one_bound_and_one_worker_drains_all(void) {
    subject_spread_shards(&tested);
    probe *busy = create_busy(5), *task = quick();
    for (int shard = 0; shard < 2; shard++) {
        probe *producer = doing_to(fill_from_shard, task);
        producer->priority = shard;
        assert_int_equal(answer_of(in_background(producer)), shard == 0 ? 3 : 2);
    }
    assert_pool(1, 1, 5);
    finish(busy);
    assert_idle();
    assert_int_equal(task->runs, 5);
}

TOPIC(queues, CHECK(tasks_leave_in_order_lap_after_lap, STORES),
      CHECK(removals_never_use_up_capacity, STORES),
      CHECK(capacity_changes_live_and_loses_nothing, RESIZES),
      CHECK(hand_off_needs_a_waiting_worker, HANDS_OFF),
      CHECK(hand_off_serves_the_latest_waiter_unless_fair, HANDS_OFF),
      CHECK(least_leaves_first_and_equals_in_order, PRIORITY),
      CHECK(shards_share_one_bound_and_one_worker_drains_all, SHARDED));
