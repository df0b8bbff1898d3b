/* Other programs' Google Benchmark files, read and compared. */
#include "tests/results/samples.h"

#include "results/compare.h"
#include "results/folder.h"

typedef struct {
    const char *name;
    double time_ns; /* each repetition is 3% slower than the one before */
    int repetitions;
    const char *members; /* more of them, as JSON in which %d is the repetition */
} benchmark;

static dataset *load(const benchmark *benchmarks) {
    g_autoptr(GString) text = g_string_new("{\"benchmarks\": [{}");
    for (const benchmark *one = benchmarks; one->name; one++) {
        for (int i = 0; i < one->repetitions; i++) {
            g_string_append_printf(text, ", {\"name\": \"%s\", \"real_time\": %.0f, ", one->name,
                                   one->time_ns * (1 + 0.03 * i));
            g_string_append_printf(text, one->members ? one->members : " ", i);
            g_string_append(text, "\"time_unit\": \"ns\"}");
        }
    }
    write_file("file.json", g_string_append(text, "]}")->str);
    return dataset_load("file.json", NULL);
}
#define LOAD(...) load((const benchmark[]){__VA_ARGS__, {0}})

static void assert_verdicts(dataset *a, dataset *b, const char *expected) {
    static const char letters[] = {
        [VERDICT_UNCLEAR] = '=', [VERDICT_UNTESTED] = '?',  [VERDICT_BETTER] = '+',
        [VERDICT_WORSE] = '-',   [VERDICT_SUSPECTED] = 's', [VERDICT_REGRESSION] = 'R'};
    g_autoptr(comparison) result = compare_datasets(a, b, 0.1, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (unsigned i = 0; i < result->rows->len; i++)
        g_string_append_c(found, letters[g_array_index(result->rows, comparison_row, i).verdict]);
    assert_string_equal(found->str, expected);
    assert_int_equal(result->regressions > 0, strpbrk(expected, "sR") != NULL);
    dataset_free(a);
    dataset_free(b);
}

static void benchmarks_of_one_name_stay_apart(void **state G_GNUC_UNUSED) {
    static const char *const layouts[][2] = {
        {"\"family_index\": 0, ", "\"family_index\": 1, "},
        {"\"family_index\": 0, ", "\"family_index\": 0, \"per_family_instance_index\": 1, "},
        {"\"repetition_index\": %d, ", "\"repetition_index\": %d, "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        const char *first = layouts[i][0], *second = layouts[i][1];
        assert_verdicts(LOAD({"x/8", 9000, 5, first}, {"x/8", 200, 5, second}),
                        LOAD({"x/8", 9000, 5, first}, {"x/8", 400, 5, second}), "=R");
    }
    assert_verdicts(LOAD({"x", 9000, 5, layouts[0][0]}, {"x", 200, 5, layouts[0][1]}),
                    LOAD({"x", 200, 5, layouts[0][1]}, {"x", 9000, 5, layouts[0][0]}), "==");
    assert_verdicts(LOAD({"x/a/8", 900, 5, NULL}, {"x/8/a", 200, 5, NULL}),
                    LOAD({"x/a/8", 900, 5, NULL}, {"x/8/a", 400, 5, NULL}), "=R");
}

static void timing_tells_benchmarks_apart_only_where_it_must(void **state G_GNUC_UNUSED) {
    const benchmark three[] = {{"x", 100, 5, NULL},
                               {"x/manual_time", 700, 5, NULL},
                               {"x/iterations:9", 300, 5, NULL},
                               {0}};
    assert_verdicts(load(three), load(three), "===");
    assert_verdicts(load(three), LOAD({"x/manual_time", 700, 5, NULL}), "=");
    assert_verdicts(LOAD({"x/iterations:9", 150, 5, NULL}), load(three), "R");
    assert_verdicts(LOAD({"x/repeats:5", 100, 5, NULL}, {"y", 100, 5, NULL}),
                    LOAD({"x/repeats:6", 100, 6, NULL}, {"y", 100, 5, NULL}), "==");
}

static void few_trials_do_not_let_a_slowdown_pass(void **state G_GNUC_UNUSED) {
    assert_verdicts(LOAD({"x", 100, 1, NULL}, {"y", 100, 1, NULL}, {"z", 100, 1, NULL}),
                    LOAD({"x", 130, 1, NULL}, {"y", 105, 1, NULL}, {"z", 20, 1, NULL}), "s??");
    assert_verdicts(LOAD({"x", 100, 6, NULL}), LOAD({"x", 400, 1, NULL}), "s");
    assert_verdicts(LOAD({"x", 100, 6, NULL}), LOAD({"x", 121, 1, NULL}), "?");
    assert_verdicts(LOAD({"x", 100, 2, NULL}), LOAD({"x", 500, 1, NULL}, {"x", 1500, 1, NULL}),
                    "s");
    assert_verdicts(LOAD({"x", 100, 2, NULL}), LOAD({"x", 120, 1, NULL}, {"x", 360, 1, NULL}), "=");
}

static void aggregates_are_no_benchmarks_in_any_layout(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = LOAD(
        {"x/4", 100, 3, NULL}, {"x/4_mean", 103, 1, NULL}, {"x/4_stddev", 3, 1, NULL},
        {"x_BigO", 0, 1, "\"big_o\": \"N\", "}, {"x_RMS", 0, 1, "\"rms\": 0.1, "},
        {"running_mean", 500, 1, NULL}, {"y_mean", 810, 1, NULL}, {"y_median", 800, 1, NULL},
        {"y_stddev", 9, 1, NULL},
        {"z_median", 70, 1,
         "\"run_name\": \"z\", \"run_type\": \"aggregate\", \"aggregate_name\": \"median\", "});
    static const char *const names[] = {"x", "running_mean", "y", "z"};
    static const double times[] = {103, 500, 800, 70};
    assert_int_equal(data->manifest->points->len, G_N_ELEMENTS(names));
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_string_equal(manifest_named_value(data->manifest, i, "benchmark").text, names[i]);
        assert_int_equal(dataset_trials(data, i)->len, i == 0 ? 3 : 1);
        assert_near(dataset_estimate(data, i, METRIC_TIME_PER_OP).median, times[i], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(benchmarks_of_one_name_stay_apart),
        scratch_test(timing_tells_benchmarks_apart_only_where_it_must),
        scratch_test(few_trials_do_not_let_a_slowdown_pass),
        scratch_test(aggregates_are_no_benchmarks_in_any_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
