/* Whom a thief robs, on made-up CPUs, and that it needs no barrier from the kernel. */
#include "executor/queues/deque.h"
#include "executor/seams.h"
#include "tests/libtpe/support/wrap.h"
#include "variants/queues/lock_free.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static int cpu_now, barriers;
static bool may_register;
static tpe_queue_impl impl;
static void *queue;

WRAP(int, sched_getcpu, void) {
    return cpu_now;
}

WRAP(bool, tpe_enable_process_barrier, void) {
    return may_register;
}

WRAP(bool, tpe_process_barrier, void) {
    barriers++;
    return true;
}

static int never_run(void *arg) {
    (void)arg;
    return 0;
}

static void create(const int *node_of_cpu, int cpu_count) {
    tpe_config config = {.queue = TPE_QUEUE_LINKED,
                         .capacity = TPE_UNBOUNDED,
                         .variant =
                             &(tpe_variant){.node_of_cpu = node_of_cpu, .cpu_count = cpu_count}};
    tpe_queue_impl part = tpe_queue_with_defaults(tpe_slot_linked_queue);
    impl = tpe_queue_with_defaults(*tpe_shard_worker.impl);
    assert_int_equal(tpe_shard_worker.create(&queue, &config, &part), 0);
}

/* This thread plays one worker after another. */
static void become_worker_on(int cpu) {
    cpu_now = cpu;
    tpe_this_worker = (tpe_deque_owner){.queue = queue, .polls_until_fair_turn = 100};
}

static void keep(int count, void *mark) {
    while (count-- > 0)
        assert_int_equal(impl.ops.offer(queue, &(tpe_task){.run = never_run, .arg = mark}), 0);
}

static void *steal(void) {
    tpe_task task;
    assert_true(impl.poll_ready(queue, &task));
    return task.arg;
}

static void its_own_node_comes_first_and_then_the_fullest(void **state) {
    (void)state;
    char near, far, fuller;
    create((const int[]){4, 9, 4, 9}, 4);
    become_worker_on(1);
    keep(2, &far);
    become_worker_on(0);
    keep(1, &near);
    become_worker_on(3);
    keep(5, &fuller);
    become_worker_on(2);
    assert_ptr_equal(steal(), &near);
    assert_ptr_equal(steal(), &fuller);
    impl.ops.destroy(queue);
}

static void one_barrier_serves_many_thefts_and_none_is_needed(void **state) {
    (void)state;
    for (int allowed = 0; allowed <= 1; allowed++) {
        may_register = allowed;
        barriers = 0;
        create(NULL, 0);
        become_worker_on(0);
        keep(2 * TPE_FENCED_TURNS, NULL);
        for (int thief = 0; thief < 3; thief++) {
            become_worker_on(1);
            steal();
        }
        assert_int_equal(barriers, allowed);
        assert_int_equal(impl.ops.size(queue), 2 * TPE_FENCED_TURNS - 3);
        impl.ops.destroy(queue);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_own_node_comes_first_and_then_the_fullest),
        cmocka_unit_test(one_barrier_serves_many_thefts_and_none_is_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
