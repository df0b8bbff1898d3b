/* The controller of `auto` against its goal, on simulated loads. */
#include "tests/auto/loads.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const load typical[] = {
    {"blocking", 1500, .step_ns[BLOCK] = 5e6, .shape = DISTRIBUTION_EXPONENTIAL},
    {"slower", 1500, .step_ns[BLOCK] = 45e6, .shape = DISTRIBUTION_EXPONENTIAL},
    {"computing", 2600, .step_ns[COMPUTE] = 1e6},
    {"downstream", 750, .step_ns[HOLD] = 10e6, .slots = 6},
    {"lock", 1300, .step_ns = {[LOCK] = 1e6, [BLOCK] = 2e6}},
    {"quota", 700, .step_ns[COMPUTE] = 1e6, .quota_cpus = 0.5},
};

static void assert_meets_it_after(const load *before, const load *after, waiting waits) {
    const load pair[] = {*before, *after};
    const sequence plan = {pair, (int[]){SIZES_ITSELF, SIZES_ITSELF}, 2, 256, 4e9, 1, waits};
    outcome got[2] = {0};
    play_simulated(&plan, got);
    const char *missed = goal_missed(goal_simulated(&plan, 1), &got[1]);
    if (missed)
        fail_msg("%s after %s, waits %d: %s", after->kind, before->kind, waits, missed);
}

static void each_typical_load_meets_it_after_each_other(void **state) {
    (void)state;
    for (size_t before = 0; before < G_N_ELEMENTS(typical); before++)
        for (size_t after = 0; after < G_N_ELEMENTS(typical); after++)
            for (waiting waits = POOLED; waits <= ASYNC; waits++)
                assert_meets_it_after(&typical[before], &typical[after], waits);
}

static void slow_blocking_meets_it_after_each_typical_load(void **state) {
    (void)state;
    static const load slow[] = {
        {"220 ms", 900, .step_ns[BLOCK] = 220e6},
        {"500 ms", 700, .step_ns[BLOCK] = 500e6},
        {"300 ms", 1200, .step_ns[BLOCK] = 300e6, .shape = DISTRIBUTION_LOGNORMAL},
    };
    for (size_t before = 0; before < G_N_ELEMENTS(typical); before++)
        for (size_t after = 0; after < G_N_ELEMENTS(slow); after++)
            for (waiting waits = POOLED; waits <= ASYNC; waits++)
                assert_meets_it_after(&typical[before], &slow[after], waits);
}

/* Some are too slow or too few to be measured in time. docs/auto.md has the share. */
static void most_random_loads_meet_it(void **state) {
    (void)state;
    enum { SEQUENCES = 5 };
    int misses = 0;
    for (int seed = 0; seed < SEQUENCES; seed++)
        misses += misses_in_random_sequence(seed);
    assert_in_range(misses, 0, SEQUENCES * RANDOM_SEQUENCE_LOADS / 10);
}

/* The demand is that of callers who retry, and would justify every thread there is. */
static void resource_that_slows_down_draws_in_few_threads(void **state) {
    (void)state;
    const load pair[] = {
        {"usual", 1000, .step_ns[HOLD] = 10e6, .slots = 16, .shape = DISTRIBUTION_LOGNORMAL},
        {"slow", 3000, .step_ns[HOLD] = 50e6, .slots = 16, .shape = DISTRIBUTION_LOGNORMAL}};
    for (uint32_t seed = 0; seed < 10; seed++) {
        for (waiting waits = POOLED; waits <= REMOTE; waits++) {
            outcome got[2] = {0};
            play_simulated(
                &(sequence){pair, (int[]){SIZES_ITSELF, SIZES_ITSELF}, 2, 256, 4e9, seed, waits},
                got);
            assert_in_range(got[1].peak, 16, waits == POOLED ? MAX / 4 : MAX / 2);
        }
    }
}

/* The pool has learned from the first load that parked threads need not be a crowd. */
static void lock_is_found_among_tasks_that_park_anyway(void **state) {
    (void)state;
    const load slow = {"slow", 1200, .step_ns[BLOCK] = 190e6, .shape = DISTRIBUTION_LOGNORMAL};
    const load lock = {"lock", 1100, .step_ns = {[LOCK] = 1e6, [BLOCK] = 11e6}};
    assert_meets_it_after(&slow, &lock, MIXED);
    assert_meets_it_after(&slow, &lock, ASYNC);
}

/* A new pool first takes them for a crowd, as the few that compute could be its head. */
static void parked_threads_that_were_no_crowd_come_back(void **state) {
    (void)state;
    const load alone = {"downstream+block", 900, .slots = 8, .shape = DISTRIBUTION_LOGNORMAL,
                        .step_ns = {0.6e6, [HOLD] = 8e6, [BLOCK] = 110e6}};
    for (uint32_t seed = 0; seed < 20; seed++) {
        outcome got = {0};
        play_simulated(&(sequence){&alone, (int[]){SIZES_ITSELF}, 1, 64, 4e9, seed, MIXED}, &got);
        assert_in_range((int)got.completed_per_s, (int)(0.8 * got.offered_per_s), INT_MAX);
    }
}

static void tasks_at_one_condition_variable_are_no_crowd(void **state) {
    (void)state;
    for (size_t before = 0; before < G_N_ELEMENTS(typical); before++)
        for (size_t blocking = 0; blocking < 2; blocking++)
            assert_meets_it_after(&typical[before], &typical[blocking], BROADCAST);
}

static void largest_and_smallest_pools_miss_it(void **state) {
    (void)state;
    const sequence plan = {&typical[3], NULL, 1, 256, 4e9, 1, POOLED};
    for (int size = CORE; size <= MAX; size += MAX - CORE) {
        outcome got = {0};
        play_simulated(&(sequence){plan.loads, &size, 1, 256, 4e9, 1, POOLED}, &got);
        assert_non_null(goal_missed(goal_simulated(&plan, 0), &got));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_typical_load_meets_it_after_each_other),
        cmocka_unit_test(slow_blocking_meets_it_after_each_typical_load),
        cmocka_unit_test(most_random_loads_meet_it),
        cmocka_unit_test(resource_that_slows_down_draws_in_few_threads),
        cmocka_unit_test(lock_is_found_among_tasks_that_park_anyway),
        cmocka_unit_test(parked_threads_that_were_no_crowd_come_back),
        cmocka_unit_test(tasks_at_one_condition_variable_are_no_crowd),
        cmocka_unit_test(largest_and_smallest_pools_miss_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
