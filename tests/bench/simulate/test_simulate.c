/* `poolbench simulate`, as a user runs it. */
#include "tests/bench/support.h"

#include <stdbool.h>

#define SIMULATE "simulate --json --repeat 1 "

static void gives_the_record_of_a_run_labelled_simulated(void **state) {
    (void)state;
    const char *load = "--json --repeat 1 --rate 2000/s --block 1ms --core 8 --duration 100ms";
    g_autofree char *real_command = g_strconcat("run ", load, NULL);
    g_autofree char *model_command = g_strconcat("simulate ", load, NULL);
    json_auto_t *real = poolbench_json(real_command), *model = poolbench_json(model_command);
    assert_true(json_is_true(json_at(model, "simulated")));
    assert_int_equal(number_at(model, "offered"), number_at(real, "offered"));
    assert_true(number_at(model, "service_ns.p50") >= 0.99e6);
    assert_true(number_at(model, "cpu_ns_per_task") > 0);
    assert_true(number_at(model, "in_force.wake_ns") > 0);

    g_autoptr(finished) text = poolbench(0, "simulate --rate 100/s --repeat 1");
    g_autofree char *lower = g_ascii_strdown(text->out, -1);
    assert_contains(lower, "simulated");
}

static void settings_reach_the_model(void **state) {
    (void)state;
    json_auto_t *mmck = poolbench_json(SIMULATE "--overheads none --core 4 --capacity 2 "
                                                "--block exp:100ms --rate 50/s --duration 2h");
    assert_float_equal(number_at(mmck, "rejected") / number_at(mmck, "offered"), 0.293543, 0.005);

    json_auto_t *large = poolbench_json(SIMULATE "--overheads none --cpus 64 --core 2x --cpu 1ms");
    assert_float_equal(number_at(large, "throughput_per_s"), 64000, 1000);
    assert_int_equal(number_at(large, "largest_pool"), 128);

    json_auto_t *spawned = poolbench_json(SIMULATE "--overheads none --pool thread-per-task "
                                                   "--block 35ms --rate 100/s --arrival even");
    assert_int_equal(number_at(spawned, "largest_pool"), 4);
}

static void auto_grows_for_blocking_and_not_for_a_limit(void **state) {
    (void)state;
#define AUTO                                                                                       \
    SIMULATE                                                                                       \
    "--overheads none --pool auto --cpus 2 --core 2 --capacity 256 --warmup 2s --duration 4s "
    json_auto_t *blocking = poolbench_json(AUTO "--rate 2000/s --block 50ms");
    assert_int_equal(number_at(blocking, "rejected"), 0);
    assert_true(number_at(blocking, "latency_ns.p99") < 55e6);

    json_auto_t *computing = poolbench_json(AUTO "--rate 3000/s --cpu 1ms");
    assert_true(number_at(computing, "service_ns.mean") < 2e6);

    json_auto_t *limited = poolbench_json(AUTO "--rate 800/s --block 10ms --downstream 6");
    assert_float_equal(number_at(limited, "throughput_per_s"), 600, 30);
    assert_true(number_at(limited, "service_ns.mean") < 16 / 600.0 * 1e9);
#undef AUTO
}

static void default_runs_give_the_steady_throughput(void **state) {
    (void)state;
    static const struct {
        const char *load;
        double per_s, within;
        bool overloaded;
    } cases[] = {
        {"--clients 200 --block 100ms --core 10", 100, 0.01, false},
        {"--clients 200 --block exp:300ms --core 200", 666.7, 0.05, false},
        {"--clients 50 --think 2s --block 300ms --core 50", 50 / 2.3, 0.01, false},
        {"--clients 50 --block 130ms --downstream 3 --core 50", 3 / 0.13, 0.01, false},
        {"--clients 10 --block bimodal:1ms:1s:0.5% --core 10", 1668, 0.1, false},
        {"--rate 1000/s --arrival bursts:100ms:1s --block 5ms --core 64", 1000, 0.05, false},
        {"--rate 10/s --arrival bursts:1s:60s --block 2s --core 24", 10, 0.07, false},
        {"--rate 100/s --block 500ms --core 40", 80, 0.01, true},
        {"--rate 1/min --arrival even --block 7s", 1.0 / 60, 0.01, false},
        {"--block 7s --core 3", 3 / 7.0, 0.01, false},
        {"--cpu 30ms --core 7 --cpus 2", 2 / 0.03, 0.03, false},
        {"--queue delay --growth threads-first --core 1 --max 8 --rate 100/s --block 50ms", 20,
         0.01, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command =
            g_strconcat("simulate --json --overheads none ", cases[i].load, NULL);
        json_auto_t *model = poolbench_json(command);
        double per_s = number_at(model, "throughput_per_s");
        if (ABS(per_s / cases[i].per_s - 1) > cases[i].within ||
            json_is_true(json_at(model, "overloaded")) != cases[i].overloaded)
            fail_msg("%s: %g/s", command, per_s);
    }
    assert_says(1, "simulate --rate 100/s --block 500ms --core 40 --slo p99=1h", "overloaded");
}

static void run_lengths_grow_only_when_needed_and_not_given(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"--cpu 1us", "200ms", "1s"},
        {"--rate 500/s --block exp:5ms --core 8", "200ms", "1s"},
        {"--rate 50/s --arrival bursts:1s:60s", "1s", "60s"},
        {"--block 2s", "3s", "8s"},
        {"--block 2s --warmup 0", "0", "8s"},
        {"--block 2s --duration 1s", "3s", "1s"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = g_strconcat(SIMULATE "--overheads none ", cases[i][0], NULL);
        json_auto_t *model = poolbench_json(command);
        assert_string_equal(json_string_value(json_at(model, "settings.warmup")), cases[i][1]);
        assert_string_equal(json_string_value(json_at(model, "settings.duration")), cases[i][2]);
    }
}

static void a_long_queue_out_of_order_gets_time_to_show_its_wait(void **state) {
    (void)state;
    json_auto_t *model = poolbench_json(
        SIMULATE
        "--overheads none --clients 200 --block 100ms --core 10 --queue priority --priorities 8");
    assert_float_equal(number_at(model, "latency_ns.mean") / 1e9, 200 * 0.1 / 10, 0.2);
}

static void whole_millicores_are_a_quota(void **state) {
    (void)state;
    json_auto_t *quota = poolbench_json(SIMULATE "--overheads none --cpus 3000m --cpu 1ms");
    assert_int_equal(number_at(quota, "in_force.cpu_quota"), 3);
    json_auto_t *count = poolbench_json(SIMULATE "--overheads none --cpus 3 --cpu 1ms");
    assert_null(json_object_get(json_at(count, "in_force"), "cpu_quota"));
}

static void says_when_the_scheduler_decides_the_refusals(void **state) {
    (void)state;
    g_autoptr(finished) race = poolbench(
        0, SIMULATE "--clients 2 --core 2 --queue synchronous --block 200us --duration 10s");
    assert_contains(race->err, "cannot tell");
    json_auto_t *model = json_loads(race->out, 0, NULL);
    assert_true(number_at(model, "rejected") > 0);
    g_autoptr(finished) roomy = poolbench(0, SIMULATE "--clients 2 --core 2 --block 200us");
    assert_null(strstr(roomy->err, "cannot tell"));
}

static void a_working_set_is_profiled_for_real(void **state) {
    (void)state;
    json_auto_t *model = poolbench_json(SIMULATE "--overheads none --rate 10/s --duration 10s "
                                                 "--memory stream:4MiB:4MiB");
    assert_true(number_at(model, "in_force.extra_cpu_ns") > 4000); /* under 1 TB/s */
    assert_true(number_at(model, "service_ns.mean") > 4000);
}

static void refuses_what_it_cannot_predict(void **state) {
    (void)state;
    g_autoptr(finished) many = poolbench(2, "simulate --rate 1000000/s --duration 10h");
    assert_contains(many->err, "limit");
    assert_says(2, "simulate --shape tree", "it is for run");
    g_autoptr(finished) tree = poolbench(2, "run --simulate --shape tree");
    assert_contains(tree->err, "use run");
    g_autoptr(finished) real = poolbench(2, "run --overheads none");
    assert_contains(real->err, "simulate");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(gives_the_record_of_a_run_labelled_simulated),
        scratch_test(settings_reach_the_model),
        scratch_test(auto_grows_for_blocking_and_not_for_a_limit),
        scratch_test(default_runs_give_the_steady_throughput),
        scratch_test(run_lengths_grow_only_when_needed_and_not_given),
        scratch_test(a_long_queue_out_of_order_gets_time_to_show_its_wait),
        scratch_test(whole_millicores_are_a_quota),
        scratch_test(says_when_the_scheduler_decides_the_refusals),
        scratch_test(a_working_set_is_profiled_for_real),
        scratch_test(refuses_what_it_cannot_predict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
