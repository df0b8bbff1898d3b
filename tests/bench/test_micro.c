/* `poolbench micro`: what it counts and what it refuses. Its times are not judged here. */
#include "tests/bench/support.h"

#define BRIEFLY "--benchmark_min_time=0.001 "

static json_t *row_of(json_t *report, const char *prefix) {
    json_t *rows = json_at(report, "benchmarks");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (g_str_has_prefix(json_string_value(json_at(row, "name")), prefix))
            return row;
    }
    fail_msg("no benchmark is called %s", prefix);
    return NULL;
}

static void assert_allocations(json_t *report, const char *prefix, double expected) {
    assert_float_equal(number_at(row_of(report, prefix), "allocations"), expected, 0);
}

static void every_benchmark_runs_and_allocations_are_counted(void **state) {
    (void)state;
    /* The largest heaps run the same code as the others, and take long to fill. */
    json_auto_t *report = poolbench_json("micro --json " BRIEFLY "--benchmark_filter=-:100000");
    json_t *rows = json_at(report, "benchmarks");
    assert_true(json_array_size(rows) >= 150);
    for (size_t i = 0; i < json_array_size(rows); i++)
        assert_true(number_at(json_array_get(rows, i), "real_time") > 0);

    assert_allocations(report, "execute/faithful-array/", 0);
    assert_allocations(report, "execute/fast-array/", 0);
    assert_allocations(report, "submit_blocking/faithful-array/", 1);
    assert_allocations(report, "submit_blocking/fast-array/", 1);
    assert_allocations(report, "schedule_cancel/fast/pending:1000/", 1);
    assert_allocations(report, "offer_poll/array/", 0);
}

static void results_go_to_a_file_and_to_csv(void **state) {
    (void)state;
    g_autoptr(finished) done =
        poolbench(0, "micro " BRIEFLY "--benchmark_filter 'count_read/cas|invoke_any/fast' "
                     "--benchmark_repetitions=3 --benchmark_format=csv --benchmark_out=out.json");
    assert_contains(done->out, "invoke_any/fast/process_time/real_time_median");
    assert_null(strstr(done->err, "DEBUG"));
    json_auto_t *report = json_load_file("out.json", 0, NULL);
    assert_true(number_at(row_of(report, "count_read/cas"), "iterations") > 0);
}

/* A time that is summed over threads claims more of the clock than the whole program took. */
static void threaded_times_are_elapsed_time_over_all_operations(void **state) {
    (void)state;
    int64_t started_us = g_get_monotonic_time();
    json_auto_t *shown = poolbench_json(
        "micro --json --benchmark_filter=count_read/cas.*threads:2$ "
        "--benchmark_min_time=0.03 --benchmark_repetitions=20 --benchmark_out=out.json");
    double elapsed_ns = 1e3 * (double)(g_get_monotonic_time() - started_us), claimed_ns = 0,
           cpu_ns = 0;
    json_auto_t *stored = json_load_file("out.json", 0, NULL);
    assert_true(json_equal(json_at(shown, "benchmarks"), json_at(stored, "benchmarks")));
    for (size_t i = 0; i < 20; i++) {
        json_t *row = json_array_get(json_at(stored, "benchmarks"), i);
        claimed_ns += number_at(row, "iterations") * number_at(row, "real_time");
        cpu_ns += number_at(row, "iterations") * number_at(row, "cpu_time");
    }
    assert_true(cpu_ns < 2 * elapsed_ns);
    assert_true(claimed_ns < elapsed_ns);
}

static void bad_flags_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"micro --benchmark_filtre=idle", "benchmark_filter"},
        {"micro --benchmark_filter=nothing_such", "nothing_such"},
        {"micro --benchmark_filter='('", "regular expression"},
        {"micro --benchmark_format=xml", "bad value"},
        {"micro --benchmark_repetitions=many", "many"},
        {"micro --benchmark_repetitions=-1", "-1"},
        {"micro idle", "idle"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_says(2, cases[i][0], cases[i][1]);
}

static void a_missing_java_is_named_with_its_package(void **state) {
    (void)state;
    g_autoptr(finished) done = shell("PATH=$PWD \"$POOLBENCH\" micro --jdk");
    assert_int_equal(done->status, 2);
    assert_contains(done->err, "default-jdk-headless");
}

static void the_jdk_is_timed_once_for_both_pools(void **state) {
    (void)state;
    g_autofree char *compiler = g_find_program_in_path("javac");
    if (!compiler) {
        skip();
        return;
    }
    json_auto_t *report =
        poolbench_json("micro --jdk --json " BRIEFLY "--benchmark_repetitions=1 "
                       "--benchmark_time_unit=ms --benchmark_filter=cancel.*:1000/");
    json_t *rows = json_at(report, "comparisons");
    assert_int_equal(json_array_size(rows), 2);
    json_t *faithful = json_array_get(rows, 0), *fast = json_array_get(rows, 1);
    assert_string_equal(json_string_value(json_at(fast, "pool")), "fast");
    assert_int_equal(number_at(fast, "pending"), 1000);
    assert_true(number_at(fast, "libtpe_ns") > 1);
    assert_float_equal(number_at(fast, "jdk_ns"), number_at(faithful, "jdk_ns"), 0);
    double ratio = number_at(fast, "jdk_ns") / number_at(fast, "libtpe_ns");
    assert_float_equal(number_at(fast, "speedup.ratio"), ratio, ratio / 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_benchmark_runs_and_allocations_are_counted),
        scratch_test(results_go_to_a_file_and_to_csv),
        scratch_test(threaded_times_are_elapsed_time_over_all_operations),
        scratch_test(bad_flags_are_refused),
        scratch_test(a_missing_java_is_named_with_its_package),
        scratch_test(the_jdk_is_timed_once_for_both_pools),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
