/* Pools in the model whose threads wait for one another. */
#include "tests/bench/simulate/stage.h"

static void a_pool_deadlocks_once_all_its_threads_call_it(void **state) {
    (void)state;
    workload_spec spec = even(1000, 1e6, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(3.5 * MS)), 1, 1);
    add_class(&spec, 0, 0, constant(0.1 * MS));
    PLAY(spec, unbounded(3));
    assert_int_equal(books->deadlock.length, 1);
    assert_true(books->offered < 20);

    spec.duration_ns = SECOND;
    model_pool growing = {.core = 3, .max = 100, .capacity = 2, .keep_alive_ns = 60 * SECOND};
    const model_pool escapes[] = {unbounded(5), fixed(3, 0), growing};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++) {
        PLAY(spec, escapes[i]);
        assert_int_equal(books->deadlock.length, 0);
    }
    growing.capacity = 10000;
    spec.callers.timeout_ns = 10 * MS;
    PLAY(spec, growing);
    assert_int_equal(books->deadlock.length, 1);
}

/* The only thread is stuck from 3 ms, and the queue is full after `capacity` arrivals. */
static void a_pool_that_could_grow_or_discard_is_given_one_second(void **state) {
    (void)state;
    workload_spec spec = even(100, 1e6, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(3 * MS)), 1, 1);
    add_class(&spec, 0, 0, constant(0));
    model_pool growing = {.core = 1, .max = 1000, .capacity = 150, .keep_alive_ns = 60 * SECOND};
    model_pool discarding = fixed(1, 150);
    discarding.reject = REJECT_DISCARD_OLDEST;
    const model_pool late[] = {growing, discarding};
    arrival first = {0};
    arrival_stream stream = arrival_stream_of(&spec);
    assert_true(arrival_stream_next(&stream, &first));
    for (size_t i = 0; i < G_N_ELEMENTS(late); i++) {
        PLAY(spec, late[i]);
        assert_int_equal(books->deadlock.length, 1);
        assert_int_equal(books->deadlock.since_ns, first.due_ns + 3 * MS);
        assert_int_equal(books->offered, 101);
    }
    growing.capacity = 50;
    spec.duration_ns = 10 * SECOND;
    PLAY(spec, growing);
    assert_int_equal(books->deadlock.length, 0);
}

static void a_deadlock_names_its_cycle_and_not_those_who_wait_for_it(void **state) {
    (void)state;
    workload_spec spec = poisson(1000, 1e5, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(0)), 1, 1);
    task_add_call(add_class(&spec, 0, 1, constant(0)), 2, 1);
    task_add_call(add_class(&spec, 0, 2, constant(MS)), 3, 1);
    add_class(&spec, 0, 1, constant(0));
    PLAY(spec, unbounded(4), unbounded(2), unbounded(2));
    assert_int_equal(books->deadlock.length, 2);
    assert_int_equal(books->deadlock.pools[0], 1);
    assert_int_equal(books->deadlock.pools[1], 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_deadlocks_once_all_its_threads_call_it),
        cmocka_unit_test(a_pool_that_could_grow_or_discard_is_given_one_second),
        cmocka_unit_test(a_deadlock_names_its_cycle_and_not_those_who_wait_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
