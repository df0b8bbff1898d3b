/* Scenarios in the model, against queueing theory and cases worked out by hand. */
#include "tests/bench/simulate/stage.h"

#include <math.h>

static double share_of_attempts(uint64_t count) {
    return (double)count / (double)books->offered;
}

static double erlang_b(unsigned servers, double erlangs) {
    double blocked = 1;
    for (unsigned n = 1; n <= servers; n++)
        blocked = erlangs * blocked / (n + erlangs * blocked);
    return blocked;
}

static double erlang_c(unsigned servers, double erlangs) {
    double blocked = erlang_b(servers, erlangs);
    return blocked / (1 - erlangs / servers * (1 - blocked));
}

static double mmc_wait_ns(unsigned servers, double erlangs, double service_ns) {
    return erlang_c(servers, erlangs) * service_ns / (servers - erlangs);
}

/* ---- Classes, pools and resources ---- */

/* With threads to spare in the first pool, its calls visit the others in turn: a Jackson network.
 */
static void pools_in_tandem_add_up_their_mmc_times(void **state) {
    (void)state;
    workload_spec spec = poisson(100, 4e5, constant(0));
    task_spec *front = add_class(&spec, 1, 0, constant(0));
    task_add_call(front, 1, 1);
    task_add_call(front, 2, 1);
    add_class(&spec, 0, 1, exponential(6 * MS));
    add_class(&spec, 0, 2, exponential(28 * MS));
    PLAY(spec, unbounded(1000), unbounded(1), unbounded(4));
    double first_ns = mmc_wait_ns(1, 0.6, 6 * MS), second_ns = mmc_wait_ns(4, 2.8, 28 * MS);
    double whole_ns = first_ns + second_ns + 34 * MS;
    assert_within(0.015, histogram_mean(&result.latency), whole_ns);
    assert_within(0.02, histogram_mean(&result.classes[1].latency), first_ns + 6 * MS);
    assert_within(0.03, result.pools[1].usage.wait_ns, first_ns);
    assert_within(0.04, result.pools[2].usage.wait_ns, second_ns);
    assert_within(0.01, result.pools[2].usage.utilisation, 0.7);
    assert_within(0.02, result.pools[0].usage.busy, 100 * whole_ns / SECOND);
    assert_false(books->overloaded);
}

static void classes_wait_as_pollaczek_khinchine_says_of_their_mixture(void **state) {
    (void)state;
    workload_spec spec = poisson(120, 6e5, constant(0));
    add_class(&spec, 0.9, 0, constant(2 * MS));
    add_class(&spec, 0, 0, constant(SECOND));
    add_class(&spec, 0.1, 0, exponential(32 * MS));
    PLAY(spec, unbounded(1));
    double square_ms = 0.9 * 2 * 2 + 0.1 * 2 * 32 * 32, wait_ns = 0.12 * square_ms / (2 * 0.4) * MS;
    assert_within(0.04, histogram_mean(&result.classes[0].latency), wait_ns + 2 * MS);
    assert_within(0.03, histogram_mean(&result.classes[2].latency), wait_ns + 32 * MS);
    assert_within(0.01, books->classes[2].goodput_per_s, 12);
    assert_int_equal(books->classes[1].tasks.offered, 0);
    assert_within(0.01, workload_variance(&spec, 1e-9), (square_ms - 5 * 5) * MS * MS);
}

static void pools_that_share_a_resource_wait_for_it_as_erlang_c(void **state) {
    (void)state;
    workload_spec spec = poisson(300, 4e5, constant(0));
    spec.resource_count = 2;
    spec.resources[0] = (resource_spec){"unused", 1};
    spec.resources[1] = (resource_spec){"db", 4};
    task_add_hold(add_class(&spec, 0.5, 0, constant(0)), 1, exponential(10 * MS));
    task_add_hold(add_class(&spec, 0.5, 1, constant(0)), 1, exponential(10 * MS));
    PLAY(spec, unbounded(500), unbounded(500));
    assert_within(0.05, result.resources[1].wait_ns, mmc_wait_ns(4, 3, 10 * MS));
    assert_within(0.01, result.resources[1].utilisation, 0.75);
    assert_true(result.resources[0].utilisation == 0);
}

static void the_cpus_delay_tasks_as_processor_sharing(void **state) {
    (void)state;
    workload_spec spec = poisson(600, 3e5, constant(0));
    spec.task = TASK_OF(.cpu.ns = MS);
    PLAY(spec, unbounded(500));
    assert_within(0.01, result.cpus.utilisation, 0.6);
    assert_within(0.03, result.cpus.wait_ns, MS * 0.6 / 0.4);
}

static void a_call_waits_for_its_slowest_task_as_the_demand_says(void **state) {
    (void)state;
    workload_spec spec = poisson(100, 5e4, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(MS)), 1, 4);
    add_class(&spec, 0, 1, exponential(12 * MS));
    double whole_ns = MS + 12 * MS * (1 + 1.0 / 2 + 1.0 / 3 + 1.0 / 4);
    PLAY(spec, unbounded(100), unbounded(100));
    assert_within(0.01, histogram_mean(&result.latency), whole_ns);
    assert_int_equal(books->pools[1].tasks.offered, 4 * books->offered);

    workload_demand demand = workload_demand_of(&spec, &(workload_supply){0});
    assert_within(0.01, demand.held_ns[demand_on_pool(0)], whole_ns);
    assert_within(1e-6, demand.held_ns[demand_on_pool(1)], 48 * MS);
    assert_false(workload_exceeds(&spec, &(workload_supply){.pool_threads = {3, 5}}));
    assert_true(workload_exceeds(&spec, &(workload_supply){.pool_threads = {2, 5}}));
    assert_true(workload_exceeds(&spec, &(workload_supply){.pool_threads = {30, 4}}));
}

static void a_refused_call_fails_its_caller_unless_the_caller_runs_it(void **state) {
    (void)state;
    workload_spec spec = even(10, 100, constant(0));
    task_spec *front = add_class(&spec, 1, 0, constant(0));
    task_add_call(front, 1, 3);
    task_add_step(front, STEP_BLOCK, constant(20 * MS));
    add_class(&spec, 0, 1, constant(5 * MS));
    model_pool inner = fixed(2, 0);
    PLAY(spec, unbounded(1), inner);
    assert_int_equal(books->failed, 100);
    assert_int_equal(books->callers.unanswered, 100);
    assert_int_equal(books->pools[1].tasks.rejected, 100);
    assert_int_equal(result.service.max, 5 * MS);
    assert_true(books->overloaded);

    inner.reject = REJECT_CALLER_RUNS;
    PLAY(spec, unbounded(1), inner);
    assert_int_equal(books->pools[1].tasks.caller_ran, 100);
    assert_int_equal(result.latency.max, 25 * MS);
    assert_false(books->overloaded);
}

/* ---- Callers ---- */

static void time_outs_follow_the_tail_of_the_mmc_response_time(void **state) {
    (void)state;
    workload_spec spec = poisson(70, 6e5, exponential(10 * MS));
    spec.callers.timeout_ns = 50 * MS;
    PLAY(spec, unbounded(1));
    assert_within(0.03, books->failed_share, exp(-(100 - 70) * 0.05));
    assert_int_equal(books->callers.timed_out, books->callers.unanswered);
    assert_true(result.latency.max <= 50 * MS);
    assert_within(0.01, books->throughput_per_s, 70);
    assert_within(0.01, books->goodput_per_s, 70 * (1 - exp(-1.5)));

    spec = poisson(350, 6e5, exponential(10 * MS));
    spec.callers.timeout_ns = 30 * MS;
    PLAY(spec, unbounded(5));
    double waits = erlang_c(5, 3.5), spare = 5 - 3.5, services = 3;
    double queued_tail = (spare * exp(-services) - exp(-spare * services)) / (spare - 1);
    assert_within(0.03, books->failed_share, (1 - waits) * exp(-services) + waits * queued_tail);
}

/* Retries that wait long enough are a Poisson stream too, which gives Erlang's fixed point. */
static void retries_on_a_loss_system_meet_the_erlang_fixed_point(void **state) {
    (void)state;
    workload_spec spec = poisson(800, 4e5, exponential(10 * MS));
    spec.warmup_ns = 20 * SECOND;
    spec.callers = (caller_spec){.retries = 2, .retry_wait = exponential(2 * SECOND)};
    PLAY(spec, fixed(10, 0));
    double refused = 0;
    for (int i = 0; i < 100; i++)
        refused = erlang_b(10, 8 * (1 + refused + refused * refused));
    assert_within(0.03, share_of_attempts(books->rejected), refused);
    assert_within(0.01, 1 / share_of_attempts(books->callers.requests),
                  1 + refused + refused * refused);
    assert_within(0.08, books->failed_share, pow(refused, 3));
}

static void latency_runs_from_the_first_attempt_and_each_draws_afresh(void **state) {
    (void)state;
    distribution coin = {DISTRIBUTION_BIMODAL, .ns = MS, .slow_ns = 100 * MS, .slow_share = 0.5};
    workload_spec spec = even(100, 1e5, coin);
    spec.callers = (caller_spec){10 * MS, 2, constant(5 * MS)};
    PLAY(spec, unbounded(100));
    assert_within(0.03, books->failed_share, 0.125);
    assert_within(1e-6, (double)result.latency.max, 31 * MS);
    assert_within(0.01, (double)books->offered, 1.75e5);

    spec = even(10, 10, constant(10 * MS));
    spec.callers.timeout_ns = 10 * MS;
    PLAY(spec, unbounded(1));
    assert_int_equal(books->callers.timed_out, 0);
}

static void a_client_that_gives_up_asks_again(void **state) {
    (void)state;
    workload_spec spec = even(1, 1, constant(950 * MS));
    spec.load = LOAD_CLIENTS;
    spec.clients = 2;
    spec.callers.timeout_ns = 99 * MS;
    PLAY(spec, unbounded(1));
    assert_int_equal(books->callers.unanswered, 2 * 10);
    assert_int_equal(books->classes[0].tasks.cut_short, 2 * 10 - 1);
    assert_int_equal(result.service.count, 1);
}

/* Barrer's M/M/1 queue, whose customers leave after a fixed wait. */
static void expiry_loses_the_share_that_fixed_patience_does(void **state) {
    (void)state;
    static const double loads[] = {0.8, 1.5};
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        workload_spec spec = poisson(100 * loads[i], 4e5, exponential(10 * MS));
        model_pool pool = unbounded(1);
        pool.expire_ns = 40 * MS;
        PLAY(spec, pool);
        double load = loads[i], tail = load * exp(-(1 - load) * 4);
        assert_within(0.03, share_of_attempts(books->dropped),
                      (1 - load) * tail / (1 - load * tail));
        assert_true(result.queue_wait.max < 40 * MS);
    }
}

static void a_retry_storm_stops_at_the_limit_on_memory(void **state) {
    (void)state;
    workload_spec spec = poisson(1000, 1e7, constant(10 * MS));
    spec.callers = (caller_spec){.timeout_ns = MS, .retries = 100};
    play_on(&(model_machine){.cpus = 1, .memory_bytes = 4e6}, &spec, (model_pool[]){unbounded(1)});
    assert_true(result.out_of_memory && books->overloaded);
    assert_in_range(books->offered, 1e4, 4e6 / 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pools_in_tandem_add_up_their_mmc_times),
        cmocka_unit_test(classes_wait_as_pollaczek_khinchine_says_of_their_mixture),
        cmocka_unit_test(pools_that_share_a_resource_wait_for_it_as_erlang_c),
        cmocka_unit_test(the_cpus_delay_tasks_as_processor_sharing),
        cmocka_unit_test(a_call_waits_for_its_slowest_task_as_the_demand_says),
        cmocka_unit_test(a_refused_call_fails_its_caller_unless_the_caller_runs_it),
        cmocka_unit_test(time_outs_follow_the_tail_of_the_mmc_response_time),
        cmocka_unit_test(retries_on_a_loss_system_meet_the_erlang_fixed_point),
        cmocka_unit_test(latency_runs_from_the_first_attempt_and_each_draws_afresh),
        cmocka_unit_test(a_client_that_gives_up_asks_again),
        cmocka_unit_test(expiry_loses_the_share_that_fixed_patience_does),
        cmocka_unit_test(a_retry_storm_stops_at_the_limit_on_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
