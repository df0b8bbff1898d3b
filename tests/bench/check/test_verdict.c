/* Verdicts and bottlenecks of services whose weak point is known by arithmetic. */
#include "bench/verdict/bottleneck.h"
#include "bench/verdict/verdict.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define MS 1e6

static model_result result;
static const model_machine two_cpus = {.cpus = 2};

static distribution exponential(double ms) {
    return (distribution){.kind = DISTRIBUTION_EXPONENTIAL, .ns = ms * MS};
}

static workload_spec poisson(double rate_per_s, task_spec task) {
    return (workload_spec){.load = LOAD_RATE,
                           .arrival.rate_per_s = rate_per_s,
                           .duration_ns = (int64_t)(20000 / rate_per_s * 1e9),
                           .task = task};
}

static model_pool fixed(unsigned threads, size_t capacity) {
    return (model_pool){.core = threads, .max = threads, .capacity = capacity};
}

static const char *blamed_in(const workload_spec *spec, const model_pool *pools) {
    model_run(spec, pools, &two_cpus, &result);
    return bottleneck_of(spec, pools, &two_cpus, &result).name;
}

static const char *blamed(double rate_per_s, task_spec task, model_pool pool) {
    workload_spec spec = poisson(rate_per_s, task);
    return blamed_in(&spec, &pool);
}

static unsigned misses_of(const scenario_target *targets, unsigned count) {
    verdict_figures figures = figures_of_model(targets, count, &result);
    return verdict_of(targets, count, &figures).misses;
}

static void the_scarcest_is_named(void **state) {
    (void)state;
    task_spec sleeps = TASK_OF(.block = exponential(10));
    assert_string_equal(blamed(900, sleeps, fixed(10, 1000)), "threads");
    assert_string_equal(blamed(700, sleeps, fixed(10, 2)), "queue");
    assert_string_equal(blamed(1200, sleeps, fixed(10, 2)), "threads");
    assert_string_equal(blamed(100, sleeps, fixed(100, 1000)), "task");
    assert_string_equal(blamed(1900, TASK_OF(.cpu = exponential(1)), fixed(8, 1000)), "cpu");
    assert_string_equal(blamed(950, TASK_OF(.lock = exponential(1)), fixed(8, 1000)), "lock");
}

static void threads_that_wait_for_a_resource_are_not_blamed(void **state) {
    (void)state;
    task_spec holds = TASK_OF(.downstream_slots = 8, .downstream = exponential(10));
    assert_string_equal(blamed(900, holds, fixed(10, WORKLOAD_UNBOUNDED)), "downstream");
    assert_string_equal(blamed(900, holds, fixed(10, 100)), "downstream");
    assert_string_equal(blamed(900, holds, fixed(6, 100)), "threads");
}

static void a_called_pool_is_named(void **state) {
    (void)state;
    task_class classes[] = {{.name = "outer", .share = 1}, {.name = "part", .pool = 1}};
    task_add_call(&classes[0].task, 1, 2);
    task_add_step(&classes[1].task, STEP_BLOCK, exponential(10));
    workload_spec spec = poisson(250, (task_spec){0});
    spec.classes = classes;
    spec.class_count = 2;
    model_pool pools[] = {fixed(20, WORKLOAD_UNBOUNDED), fixed(4, WORKLOAD_UNBOUNDED)};
    pools[0].name = "web";
    pools[1].name = "inner";
    assert_string_equal(blamed_in(&spec, pools), "inner");
    assert_int_equal(misses_of(NULL, 0), MISS_BACKLOG);

    classes[1].pool = 0;
    pools[0].core = pools[0].max = 4;
    assert_string_equal(blamed_in(&spec, pools), "web");
    assert_int_equal(misses_of(NULL, 0), MISS_DEADLOCK);
}

/* With no waiting, the p99 of an exponential time is 4.6 times its mean. */
static void each_target_is_judged(void **state) {
    (void)state;
    const scenario_target targets[] = {{.metric = METRIC_LATENCY_MEAN, .ns = 11 * MS},
                                       {.metric = METRIC_LATENCY_P99, .ns = 40 * MS}};
    blamed(100, TASK_OF(.block = exponential(10)), fixed(100, 1000));
    assert_int_equal(misses_of(targets, 1), 0);
    verdict_figures figures = figures_of_model(targets, 2, &result);
    verdict both = verdict_of(targets, 2, &figures);
    assert_int_equal(both.misses, MISS_LATENCY);
    assert_int_equal(both.worst_target, 1);
    assert_float_equal(both.worst_ratio, 46.05 / 40, 0.07);

    blamed(700, TASK_OF(.block = exponential(10)), fixed(10, 0));
    assert_int_equal(misses_of(targets, 1), MISS_LOSSES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scarcest_is_named),
        cmocka_unit_test(threads_that_wait_for_a_resource_are_not_blamed),
        cmocka_unit_test(a_called_pool_is_named),
        cmocka_unit_test(each_target_is_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
