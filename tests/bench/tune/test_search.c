/* The search, on an ideal machine, against answers that theory gives. */
#include "bench/tune/search/diagnose.h"
#include "bench/tune/search/knee.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define MS 1e6

static const distribution about_10ms = {.kind = DISTRIBUTION_EXPONENTIAL, .ns = 10 * MS};

static tune_question ask(double rate_per_s, task_spec task, double p99_ns) {
    return (tune_question){.workload = {.load = LOAD_RATE,
                                        .arrival.rate_per_s = rate_per_s,
                                        .warmup_ns = (int64_t)(200 * MS),
                                        .duration_ns = (int64_t)(4000 * MS),
                                        .seed = 3,
                                        .task = task},
                           .load = 1,
                           .targets = {{.metric = METRIC_LATENCY_P99, .ns = p99_ns}},
                           .shares = {1},
                           .corrections = {{.margin = 1}},
                           .target_count = 1,
                           .pools.of = {{.capacity = 1024, .keep_alive_ns = 60000 * MS}},
                           .bounds = {{.least_max = 1, .most_max = TUNE_MOST_THREADS}},
                           .pool_count = 1,
                           .host.cpus = 2,
                           .effort = 0.3};
}

/* M/M/c at 10 erlangs has a p99 of 63 ms with 11 servers, 50 ms with 12 and 46 ms at best. */
static void finds_the_fewest_threads_and_bounds_the_queue(void **state) {
    (void)state;
    tune_question question = ask(1000, TASK_OF(.block = about_10ms), 62 * MS);
    tune_sizing sizing = size_pools(&question);
    assert_true(sizing.feasible);
    assert_in_range(sizing.pools.of[0].max, 12, 13);
    assert_int_equal(sizing.pools.of[0].core, sizing.pools.of[0].max);

    tune_prediction doubled = predict_long_run(&question, &sizing.pools, 2);
    assert_float_equal(doubled.figures.lost_share, 1 - sizing.pools.of[0].max / 20.0, 0.02);
    assert_true(doubled.figures.latency_ns[0] < 2 * question.targets[0].ns);
    double highest = size_highest_load(&question, &sizing);
    assert_true(highest >= 1 && highest < sizing.pools.of[0].max / 10.0);
}

static void a_loose_target_still_gets_a_pool_that_keeps_up(void **state) {
    (void)state;
    tune_question question = ask(1000, TASK_OF(.block = about_10ms), 60000 * MS);
    question.load = 1.25;
    assert_int_equal(size_pools(&question).pools.of[0].max, 13);
}

static tune_prediction in_a_much_longer_run(tune_question question, const tune_pools *pools) {
    question.effort = 10;
    question.workload.seed = 77;
    return predict_long_run(&question, pools, question.load);
}

static void advice_near_a_quota_holds_in_a_much_longer_run(void **state) {
    (void)state;
    task_spec task =
        TASK_OF(.cpu.ns = 2.04 * MS, .block = {.kind = DISTRIBUTION_EXPONENTIAL, .ns = 50 * MS});
    tune_question question = ask(1200, task, 1000 * MS);
    question.host = (model_machine){.cpus = 3, .quota_cpus = 2.5};
    tune_sizing sizing = size_pools(&question);
    assert_true(sizing.feasible);
    tune_prediction longer = in_a_much_longer_run(question, &sizing.pools);
    assert_true(prediction_meets(&longer));
}

/* 30.6 threads are busy either way. On 31, short runs often end with a backlog. */
static void a_heavy_tail_gets_more_room_than_a_light_one(void **state) {
    (void)state;
    tune_question even = ask(600, TASK_OF(.block.ns = 51 * MS), 500 * MS), heavy = even;
    heavy.workload.task =
        TASK_OF(.block = {.kind = DISTRIBUTION_PARETO, .ns = 51 * MS, .shape = 1.5});
    assert_int_equal(size_pools(&even).pools.of[0].max, 32);
    assert_in_range(size_pools(&heavy).pools.of[0].max, 33, 39);
}

static void clients_that_are_refused_without_end_cut_a_run_short(void **state) {
    (void)state;
    workload_spec spec = {.load = LOAD_CLIENTS,
                          .clients = 500,
                          .warmup_ns = (int64_t)(100 * MS),
                          .duration_ns = (int64_t)(1000 * MS),
                          .task = TASK_OF(.block = about_10ms)};
    model_pool pool = {.core = 2, .max = 2, .capacity = 2, .most_retries = 5000};
    g_autofree model_result *result = g_new0(model_result, 1);
    model_run(&spec, &pool, &(model_machine){.cpus = 1}, result);
    assert_in_range(result->outcome.rejected, 4000, 6000);
    assert_true(result->outcome.overloaded);
}

static void a_pool_that_grows_first_needs_one_core_thread(void **state) {
    (void)state;
    tune_question question = ask(1000, TASK_OF(.block = about_10ms), 62 * MS);
    question.pools.of[0].threads_first = true;
    assert_int_equal(size_pools(&question).pools.of[0].core, 1);
}

static void a_fixed_core_gets_a_queue_short_enough_to_let_the_pool_grow(void **state) {
    (void)state;
    tune_question question = ask(1000, TASK_OF(.block = about_10ms), 62 * MS);
    question.bounds[0].core_fixed = true;
    question.pools.of[0].core = question.bounds[0].least_max = 2;
    tune_sizing sizing = size_pools(&question);
    assert_true(sizing.feasible);
    assert_int_equal(sizing.pools.of[0].core, 2);
    assert_in_range(sizing.pools.of[0].max, 12, 15);
}

static void a_large_fixed_max_gets_a_queue_that_suits_its_core(void **state) {
    (void)state;
    tune_question question = ask(1000, TASK_OF(.block = about_10ms), 62 * MS);
    question.bounds[0].max_fixed = true;
    question.bounds[0].least_max = question.bounds[0].most_max = 200;
    tune_sizing sizing = size_pools(&question);
    assert_in_range(sizing.pools.of[0].core, 12, 13);
    assert_true(predict_long_run(&question, &sizing.pools, 2).figures.latency_ns[0] <
                2 * question.targets[0].ns);
}

/* Erlang B at 10 erlangs falls below 0.1% at 21 servers, and below 0.01% at 24. */
static void with_no_queue_refusals_decide(void **state) {
    (void)state;
    tune_question question = ask(1000, TASK_OF(.block = about_10ms), 100 * MS);
    question.bounds[0].capacity_fixed = true;
    question.pools.of[0].capacity = 0;
    tune_sizing sizing = size_pools(&question);
    assert_in_range(sizing.pools.of[0].max, 21, 24);
    assert_int_equal(sizing.pools.of[0].capacity, 0);
}

static tune_diagnosis diagnosis_of(tune_question question) {
    tune_sizing closest = size_pools(&question);
    assert_false(closest.feasible);
    tune_diagnosis found = diagnose(&question, &closest);
    assert_true(found.nearest_sizing.feasible);
    return found;
}

static void names_what_makes_a_target_impossible(void **state) {
    (void)state;
    tune_diagnosis found = diagnosis_of(ask(1000, TASK_OF(.block = about_10ms), 30 * MS));
    assert_int_equal(found.obstacle, OBSTACLE_TASK);
    assert_float_equal(found.alone_ns / (10 * MS), log(100), 0.1);
    assert_in_range(found.nearest.targets[0].ns, 46 * MS, 55 * MS);

    found = diagnosis_of(ask(1000, TASK_OF(.cpu.ns = 3.5 * MS), 200 * MS));
    assert_int_equal(found.scarcest.kind, BOTTLENECK_CPU);
    assert_int_equal(found.enough_units, 4);
    assert_in_range(1000 * found.nearest.load, 480, 571);

    found =
        diagnosis_of(ask(1000, TASK_OF(.downstream_slots = 4, .downstream = about_10ms), 62 * MS));
    assert_int_equal(found.scarcest.kind, BOTTLENECK_RESOURCE);
    assert_in_range(found.enough_units, 12, 13);

    tune_question few = ask(1000, TASK_OF(.block = about_10ms), 62 * MS);
    few.bounds[0].max_fixed = true;
    few.bounds[0].least_max = few.bounds[0].most_max = 8;
    assert_int_equal(diagnosis_of(few).obstacle, OBSTACLE_SETTINGS);
}

static void a_target_that_only_lag_defeats_is_the_schedulers_fault(void **state) {
    (void)state;
    tune_question question = ask(1000, TASK_OF(.cpu.ns = 0.1 * MS), 0.5 * MS);
    assert_true(size_pools(&question).feasible);
    question.corrections[0].lag_ns = 1 * MS;
    tune_diagnosis found = diagnosis_of(question);
    assert_int_equal(found.obstacle, OBSTACLE_SCHEDULER);
    assert_in_range(found.nearest.targets[0].ns, 1.1 * MS, 1.5 * MS);
}

static void the_knee_is_where_the_scarcest_resource_fills(void **state) {
    (void)state;
    task_spec task = TASK_OF(.downstream_slots = 20, .downstream.ns = 2 * MS, .block.ns = 2 * MS);
    tune_question question = ask(0, task, 0);
    question.workload.load = LOAD_FLOOD;
    assert_in_range(knee_find(&question).pools.of[0].max, 38, 39);
}

static void the_scalability_law_is_recovered_from_its_own_curve(void **state) {
    (void)state;
    double threads[] = {1, 2, 4, 8, 16, 32, 64}, throughput[G_N_ELEMENTS(threads)];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        double n = threads[i];
        throughput[i] = 500 * n / (1 + 0.04 * (n - 1) + 0.0015 * n * (n - 1));
    }
    usl_fit fit;
    assert_true(usl_fit_points(threads, throughput, G_N_ELEMENTS(threads), &fit));
    assert_float_equal(fit.single_per_s, 500, 1e-3);
    assert_float_equal(fit.contention, 0.04, 1e-6);
    assert_float_equal(usl_peak_threads(fit), sqrt(0.96 / 0.0015), 1e-3);
    assert_false(usl_fit_points(threads, throughput, 2, &fit));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_fewest_threads_and_bounds_the_queue),
        cmocka_unit_test(a_loose_target_still_gets_a_pool_that_keeps_up),
        cmocka_unit_test(advice_near_a_quota_holds_in_a_much_longer_run),
        cmocka_unit_test(a_heavy_tail_gets_more_room_than_a_light_one),
        cmocka_unit_test(clients_that_are_refused_without_end_cut_a_run_short),
        cmocka_unit_test(a_pool_that_grows_first_needs_one_core_thread),
        cmocka_unit_test(a_fixed_core_gets_a_queue_short_enough_to_let_the_pool_grow),
        cmocka_unit_test(a_large_fixed_max_gets_a_queue_that_suits_its_core),
        cmocka_unit_test(with_no_queue_refusals_decide),
        cmocka_unit_test(names_what_makes_a_target_impossible),
        cmocka_unit_test(a_target_that_only_lag_defeats_is_the_schedulers_fault),
        cmocka_unit_test(the_knee_is_where_the_scarcest_resource_fills),
        cmocka_unit_test(the_scalability_law_is_recovered_from_its_own_curve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
