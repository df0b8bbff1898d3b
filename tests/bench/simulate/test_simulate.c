/* `poolbench simulate`, as a user runs it. */
#include "tests/bench/support.h"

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
    g_autoptr(finished) tree = poolbench(2, "simulate --shape tree");
    assert_contains(tree->err, "use run");
    g_autoptr(finished) real = poolbench(2, "run --overheads none");
    assert_contains(real->err, "simulate");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(gives_the_record_of_a_run_labelled_simulated),
        scratch_test(settings_reach_the_model),
        scratch_test(a_working_set_is_profiled_for_real),
        scratch_test(refuses_what_it_cannot_predict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
