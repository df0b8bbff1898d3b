#include "workloads/model/generator.h"
#include "workloads/model/timeline.h"

#include <gsl/gsl_rstat.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MS INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define assert_near(value, expected, share)                                                        \
    assert_float_equal(value, expected, (share)*fabs((double)(expected)))

static int64_t step_ns(const workload_spec *spec, uint64_t number, unsigned step) {
    task_costs costs;
    generate_costs(spec, number, &costs);
    return costs.step_ns[step];
}

static void assert_moments(distribution d, double mean, double deviation) {
    workload_spec spec = {.seed = 11, .task = TASK_OF(.block = d)};
    gsl_rstat_workspace *stats = gsl_rstat_alloc();
    for (uint64_t n = 0; n < 400000; n++)
        gsl_rstat_add((double)step_ns(&spec, n, 1), stats);
    assert_near(distribution_mean_ns(&d), mean, 1e-6);
    assert_near(gsl_rstat_mean(stats), mean, 0.01);
    assert_near(gsl_rstat_sd(stats), deviation, 0.03);
    gsl_rstat_free(stats);
}

static void costs_have_their_known_moments(void **state) {
    (void)state;
    assert_moments((distribution){.ns = 5000}, 5000, 0);
    assert_moments((distribution){.kind = DISTRIBUTION_EXPONENTIAL, .ns = 5e6}, 5e6, 5e6);
    assert_moments((distribution){.kind = DISTRIBUTION_LOGNORMAL, .ns = 1e6, .shape = 0.8}, 1e6,
                   1e6 * sqrt(exp(0.64) - 1));
    assert_moments((distribution){.kind = DISTRIBUTION_PARETO, .ns = 1e6, .shape = 5}, 1e6,
                   1e6 / sqrt(5 * 3));
    assert_moments(
        (distribution){DISTRIBUTION_BIMODAL, .ns = 1e3, .slow_ns = 101e3, .slow_share = 0.2}, 21e3,
        1e5 * 0.4);
    assert_moments(
        (distribution){DISTRIBUTION_BIMODAL, .ns = 101e3, .slow_ns = 1e3, .slow_share = 0.2}, 81e3,
        1e5 * 0.4);
}

static void costs_of_one_task_are_independent(void **state) {
    (void)state;
    distribution unit = {.kind = DISTRIBUTION_EXPONENTIAL, .ns = 1000};
    workload_spec spec = {.task = TASK_OF(.cpu = unit, .block = unit)};
    task_add_step(&spec.task, STEP_BLOCK, unit);
    for (unsigned step = 0; step < 3; step++) {
        double products = 0;
        for (uint64_t n = 0; n < 200000; n++)
            products += (double)(step_ns(&spec, n, step) * step_ns(&spec, n, (step + 1) % 3));
        assert_near(products / 200000, 1e6, 0.02);
    }
}

static workload_spec at_rate(arrival_spec arrivals, int64_t duration_ns) {
    return (workload_spec){.load = LOAD_RATE, .arrival = arrivals, .duration_ns = duration_ns};
}

static uint64_t count_between(const workload_spec *spec, int64_t from_ns, int64_t to_ns) {
    assert_true(workload_check(spec, NULL));
    arrival_stream stream = arrival_stream_of(spec);
    uint64_t count = 0, number = 0;
    int64_t last_ns = 0;
    for (arrival next; arrival_stream_next(&stream, &next); last_ns = next.due_ns) {
        assert_int_equal(next.number, number++);
        assert_in_range(next.due_ns, last_ns, workload_end_ns(spec) - 1);
        count += next.due_ns >= from_ns && next.due_ns < to_ns;
    }
    return count;
}

static void even_arrivals_are_exact(void **state) {
    (void)state;
    workload_spec spec = at_rate((arrival_spec){.kind = ARRIVAL_EVEN, .rate_per_s = 30}, SECOND);
    spec.warmup_ns = 200 * MS;
    assert_int_equal(count_between(&spec, 0, 200 * MS), 6);
    assert_int_equal(count_between(&spec, 200 * MS, INT64_MAX), 30);
}

static void poisson_counts_vary_as_much_as_their_mean(void **state) {
    (void)state;
    gsl_rstat_workspace *counts = gsl_rstat_alloc();
    workload_spec spec = at_rate((arrival_spec){.rate_per_s = 50}, SECOND);
    for (spec.seed = 0; spec.seed < 4000; spec.seed++)
        gsl_rstat_add((double)count_between(&spec, 0, SECOND), counts);
    assert_near(gsl_rstat_mean(counts), 50, 0.01);
    assert_near(gsl_rstat_variance(counts), 50, 0.08);
    gsl_rstat_free(counts);
}

static void bursts_keep_the_mean_rate_and_their_silences(void **state) {
    (void)state;
    workload_spec spec =
        at_rate((arrival_spec){ARRIVAL_BURSTS, 20000, 100 * MS, SECOND, 0}, 3 * SECOND);
    assert_near(count_between(&spec, SECOND, 1100 * MS), 20000, 0.03);
    assert_int_equal(count_between(&spec, 1100 * MS, 2 * SECOND), 0);
}

static void ramps_move_linearly_after_the_warmup(void **state) {
    (void)state;
    workload_spec spec = at_rate((arrival_spec){ARRIVAL_RAMP, 40000, 0, 0, 0}, 2 * SECOND);
    spec.warmup_ns = SECOND;
    assert_near(count_between(&spec, 0, SECOND), 40000, 0.03);
    assert_near(count_between(&spec, SECOND, 2 * SECOND), 30000, 0.03);
    assert_near(count_between(&spec, 2 * SECOND, 3 * SECOND), 10000, 0.03);
    spec.arrival = (arrival_spec){ARRIVAL_RAMP, 0, 0, 0, 40000};
    assert_int_equal(count_between(&spec, 0, SECOND), 0);
    assert_near(count_between(&spec, 2 * SECOND, 3 * SECOND), 30000, 0.03);
}

static void a_log_gives_arrivals_and_the_costs_it_has(void **state) {
    (void)state;
    log_request requests[] = {{0, 0, 7}, {5, 0, 8}, {5, 0, 9}};
    request_log log = {.requests = requests, .count = 3, .span_ns = 5, .has_block = true};
    workload_spec spec = {
        .load = LOAD_LOG, .log = &log, .task = TASK_OF(.cpu.ns = 3, .block.ns = 1)};
    assert_int_equal(count_between(&spec, 5, 6), 2);
    assert_int_equal(step_ns(&spec, 2, 1), 9);
    assert_int_equal(step_ns(&spec, 2, 0), 3);
}

static void priorities_are_drawn_evenly(void **state) {
    (void)state;
    workload_spec spec = {.priorities = 3};
    double drawn[3] = {0};
    for (uint64_t n = 0; n < 90000; n++) {
        int priority = generate_priority(&spec, n);
        assert_in_range(priority, 0, 2);
        drawn[priority]++;
    }
    for (int i = 0; i < 3; i++)
        assert_near(drawn[i], 30000, 0.02);
}

static void assert_blames(workload_spec spec, const char *setting) {
    g_autoptr(GError) error = NULL;
    spec.duration_ns = SECOND;
    assert_false(workload_check(&spec, &error));
    assert_true(g_str_has_prefix(error->message, setting));
}

static void clients_that_think_alike_start_evenly_apart(void **state) {
    (void)state;
    workload_spec spec = {.load = LOAD_CLIENTS, .clients = 4, .think.ns = 100 * MS};
    for (uint64_t n = 0; n < 8; n++)
        assert_int_equal(generate_think_ns(&spec, n), MIN(n, 4) * 25 * MS);
}

static void a_bad_spec_names_its_setting(void **state) {
    (void)state;
    assert_blames((workload_spec){.load = LOAD_RATE}, "rate:");
    assert_blames(at_rate((arrival_spec){.rate_per_s = NAN}, 0), "rate:");
    assert_blames(at_rate((arrival_spec){ARRIVAL_BURSTS, 1, 2, 1, 0}, 0), "arrival:");
    assert_blames((workload_spec){.load = LOAD_CLIENTS, .clients = 1 << 20}, "clients:");
    assert_blames((workload_spec){.load = LOAD_TREE, .producers = 2}, "producers:");
    assert_blames(
        (workload_spec){.task = TASK_OF(.cpu = {.kind = DISTRIBUTION_PARETO, .ns = 1, .shape = 1})},
        "cpu:");
    assert_blames((workload_spec){.task = TASK_OF(.downstream.ns = 1)}, "downstream:");
    assert_blames((workload_spec){.task = TASK_OF(.memory.kind = MEMORY_CHASE)}, "memory:");
}

static bool grows(uint64_t rise_per_point, uint64_t points_per_drain) {
    workload_timeline timeline;
    timeline_init(&timeline, SECOND);
    for (uint64_t i = 0; timeline_next_ns(&timeline) < 30 * SECOND; i++)
        timeline_add(&timeline, (timeline_point){
                                    .at_ns = timeline_next_ns(&timeline),
                                    .queue_length = 50 + i % points_per_drain * rise_per_point,
                                    .offered = 100 * i,
                                });
    assert_in_range(timeline.count, TIMELINE_MAX_POINTS / 2, TIMELINE_MAX_POINTS);
    assert_true(timeline.points[timeline.count - 1].at_ns > 29 * SECOND);
    return timeline_backlog_grows(&timeline);
}

static void a_growing_backlog_is_told_even_after_a_long_drain(void **state) {
    (void)state;
    assert_true(grows(5, 1000));
    assert_false(grows(0, 1000));
    assert_false(grows(500, 10));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_have_their_known_moments),
        cmocka_unit_test(costs_of_one_task_are_independent),
        cmocka_unit_test(even_arrivals_are_exact),
        cmocka_unit_test(poisson_counts_vary_as_much_as_their_mean),
        cmocka_unit_test(bursts_keep_the_mean_rate_and_their_silences),
        cmocka_unit_test(ramps_move_linearly_after_the_warmup),
        cmocka_unit_test(a_log_gives_arrivals_and_the_costs_it_has),
        cmocka_unit_test(priorities_are_drawn_evenly),
        cmocka_unit_test(clients_that_think_alike_start_evenly_apart),
        cmocka_unit_test(a_bad_spec_names_its_setting),
        cmocka_unit_test(a_growing_backlog_is_told_even_after_a_long_drain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
