#include "tests/results/samples.h"

#include "results/compare.h"
#include "results/summary.h"

#include <gsl/gsl_sort_double.h>

static void percentiles_are_within_one_percent_at_every_scale(void **state G_GNUC_UNUSED) {
    enum { COUNT = 10000 };
    static double exact[COUNT];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree histogram *halves = g_new0(histogram, 2);
    for (int i = 0; i < COUNT; i++) {
        exact[i] = floor(exp2(g_rand_double_range(random, 0, 63.9)));
        histogram_record(&halves[i % 2], (uint64_t)exact[i]);
    }
    histogram_merge(&halves[0], &halves[1]);
    gsl_sort(exact, 1, COUNT);
    for (int rank = 1; rank <= COUNT; rank += 9)
        assert_near(histogram_percentile(halves, 100.0 * rank / COUNT), exact[rank - 1], 0.008);

    halves[0] = (histogram){0};
    assert_true(isnan(histogram_percentile(halves, 50)));
    histogram_record(halves, UINT64_MAX);
    assert_near(histogram_percentile(halves, 99), 0x1p64, 0);
}

static void median_intervals_cover_as_often_as_they_claim(void **state G_GNUC_UNUSED) {
    static const size_t counts[] = {2, 3, 5, 9, 40};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
        int covered = 0;
        for (int run = 0; run < 4000; run++) {
            double samples[40];
            for (size_t i = 0; i < counts[c]; i++)
                samples[i] = 1 / g_rand_double_range(random, 1e-9, 1); /* Pareto, median 2 */
            median_estimate estimate = statistics_median(samples, counts[c]);
            covered += estimate.low <= 2 && 2 <= estimate.high;
        }
        assert_near(covered / 4000.0, statistics_median_confidence(counts[c]), 0.04);
    }
    assert_near(statistics_median_confidence(5), 0.9375, 1e-9);
    assert_true(isnan(statistics_median((double[]){7}, 1).low));
}

static void summarised_books_add_up(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(1), 1, 0, 0);
    json_auto_t *json = summary_point_json(data, 0);
    int offered, completed, rejected;
    assert_int_equal(json_unpack(json, "{si si si}", "offered", &offered, "completed", &completed,
                                 "rejected", &rejected),
                     0);
    assert_int_equal(offered, completed + rejected);
}

/* How often the geometric mean of jdk over fast, truly 1/6, has that in its interval. */
static double mean_ratio_coverage(bool one_baseline) {
    enum { RUNS = 1000, PAIRS = 8 };
    int covered = 0;
    for (int run = 0; run < RUNS; run++) {
        sweep_manifest *manifest = sample_manifest(PAIRS);
        point_pair pairs[PAIRS];
        double truth = 1.0 / 6;
        for (unsigned i = 0; i < PAIRS; i++) {
            pairs[i] = (point_pair){3 * i + 1, 3 * i};
            if (one_baseline && i > 0) {
                manifest_point_at(manifest, 3 * i)->same_as = 0;
                truth *= pow(i + 1, 1.0 / PAIRS);
            }
        }
        g_autoptr(dataset) data = sample_dataset(manifest, 1, 0.2, run);
        ratio_estimate mean = dataset_mean_ratio(data, pairs, PAIRS, METRIC_THROUGHPUT);
        covered += mean.low <= truth && truth <= mean.high;
    }
    return (double)covered / RUNS;
}

static void geometric_means_cover_as_often_as_they_claim(void **state G_GNUC_UNUSED) {
    assert_near(mean_ratio_coverage(false), 0.95, 0.02);
    assert_near(mean_ratio_coverage(true), 0.95, 0.02);
}

/* How many of `runs` comparisons of 24 points report a regression. */
static int alarms(int runs, double factor, double noise, double threshold) {
    int count = 0;
    for (int run = 0; run < runs; run++) {
        g_autoptr(dataset) a = sample_dataset(sample_manifest(8), 1, noise, 2 * run);
        g_autoptr(dataset) b = sample_dataset(sample_manifest(8), factor, noise, 2 * run + 1);
        g_autoptr(comparison) result = compare_datasets(a, b, threshold, NULL);
        count += result->regressions > 0;
    }
    return count;
}

static void compare_seldom_cries_wolf_and_sees_plain_regressions(void **state G_GNUC_UNUSED) {
    int false_alarms = alarms(400, 1, 0.3, 0.1), seen = alarms(100, 0.8, 0.05, 0.1);
    print_message("false alarms: %d of 400; 20%% slowdowns seen: %d of 100\n", false_alarms, seen);
    assert_in_range(false_alarms, 0, 20);
    assert_int_equal(seen, 100);
    assert_int_equal(alarms(10, 0.8, 0.01, 0.3), 0);
    assert_int_equal(alarms(10, 2, 0.05, 0.1), 0);
}

static void compare_names_differences_and_broken_points(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) a = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_autoptr(dataset) b = sample_dataset(sample_manifest(1), 1, 0, 0);
    b->manifest->machine_name[0] = 'B';
    for (unsigned i = 0; i < 5; i++)
        record_fail(dataset_trials(b, 1)->pdata[i], TRIAL_CRASHED, "signal 11");
    record_fail(dataset_trials(b, 2)->pdata[0], TRIAL_HUNG, "too slow");
    g_autoptr(comparison) result = compare_datasets(a, b, 0.1, NULL);
    g_autofree char *text = comparison_text(result);
    assert_int_equal(result->regressions, 1);
    assert_contains(text, "A ran on Test CPU, B on Best CPU");
    assert_contains(text, "3 points only in A");
    assert_contains(text, "1 of 5 trials failed in B");
}

static void compare_fails_a_point_that_sometimes_deadlocks(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) a = sample_dataset(sample_manifest(1), 1, 0.01, 0);
    g_autoptr(dataset) b = sample_dataset(sample_manifest(1), 1, 0.01, 0);
    record_fail(dataset_trials(b, 1)->pdata[3], TRIAL_DEADLOCKED, "web -> web");
    g_autoptr(comparison) worse = compare_datasets(a, b, 0.1, NULL);
    g_autoptr(comparison) same = compare_datasets(b, b, 0.1, NULL);
    assert_int_equal(worse->regressions, 1);
    assert_int_equal(same->regressions, 0);
}

/* Only the class "rare" of the first point has these figures; NAN: it gets no answer. */
static dataset *with_rare_class(double p99_ns) {
    dataset *data = sample_dataset(sample_manifest(1), 1, 0.01, 1);
    for (unsigned i = 0; i < 5; i++) {
        trial_record *record = dataset_trials(data, 0)->pdata[i];
        record_add_part(record, PART_CLASS, "common")[METRIC_LATENCY_P99] = 1e6 + 1e4 * i;
        double *rare = record_add_part(record, PART_CLASS, "rare");
        rare[METRIC_LATENCY_P99] = p99_ns + 1e4 * i;
        rare[METRIC_FAILED_SHARE] = isnan(p99_ns);
        rare[METRIC_GOODPUT] = isnan(p99_ns) ? 0 : 3;
    }
    return data;
}

static void compare_sees_a_regression_in_one_class(void **state G_GNUC_UNUSED) {
    static const struct {
        double p99_ns;
        const char *regressed;
    } cases[] = {{1e6, NULL}, {5e5, NULL}, {2e6, "rare.p99"}, {NAN, "rare.goodput"}};
    g_autoptr(dataset) a = with_rare_class(1e6);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(dataset) b = with_rare_class(cases[i].p99_ns);
        g_autoptr(comparison) result = compare_datasets(a, b, 0.1, NULL);
        g_autofree char *text = comparison_text(result);
        g_autofree char *line = g_strconcat(cases[i].regressed, " .* regression$", NULL);
        assert_int_equal(result->regressions, cases[i].regressed != NULL);
        assert_true(!line || g_regex_match_simple(line, text, G_REGEX_MULTILINE, 0));
    }
}

static dataset *at_distance(double factor, double distance_ns) {
    dataset *data = sample_dataset(sample_manifest(1), factor, 0.01, 1);
    for (unsigned point = 0; point < 3; point++) {
        for (unsigned i = 0; i < 5; i++) {
            trial_record *record = dataset_trials(data, point)->pdata[i];
            record->values[METRIC_CPU_DISTANCE] = distance_ns;
            record->values[METRIC_LATENCY_P50] = record->values[METRIC_LATENCY_P99] = NAN;
        }
    }
    return data;
}

static unsigned regressions_at_half_speed(double factor, double distance_after_ns) {
    g_autoptr(dataset) a = at_distance(factor, 200);
    g_autoptr(dataset) b = at_distance(factor / 2, distance_after_ns);
    g_autoptr(comparison) result = compare_datasets(a, b, 0.1, NULL);
    return result->regressions;
}

static void compare_blames_the_machine_only_for_what_it_can_explain(void **state G_GNUC_UNUSED) {
    const double nanosecond_tasks = 1e4, millisecond_tasks = 1;
    assert_int_equal(regressions_at_half_speed(nanosecond_tasks, 500), 0);
    assert_int_equal(regressions_at_half_speed(nanosecond_tasks, 220), 3);
    assert_int_equal(regressions_at_half_speed(nanosecond_tasks, 80), 3);
    assert_int_equal(regressions_at_half_speed(millisecond_tasks, 500), 3);
}

static dataset *with_goodput(double per_s, double distance_ns) {
    dataset *data = at_distance(1, distance_ns);
    for (unsigned i = 0; i < 5; i++) {
        trial_record *record = dataset_trials(data, 0)->pdata[i];
        record->values[METRIC_TIMED_OUT] = 1;
        record->values[METRIC_GOODPUT] = per_s + i;
    }
    return data;
}

static void nearer_cpus_do_not_explain_less_goodput(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) a = with_goodput(200, 500);
    g_autoptr(dataset) b = with_goodput(100, 100);
    g_autoptr(comparison) result = compare_datasets(a, b, 0.1, NULL);
    assert_int_equal(result->regressions, 1);
}

static char *warnings_of_scatter(bool simulated) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(1), 1, 0.8, 1);
    g_ptr_array_add(data->manifest->warnings, g_strdup("The load average is high."));
    for (unsigned i = 0; i < 15; i++)
        ((trial_record *)dataset_trials(data, i / 5)->pdata[i % 5])->simulated = simulated;
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    g_ptr_array_add(warnings, NULL);
    return g_strjoinv("\n", (char **)warnings->pdata);
}

static void a_simulation_gets_no_advice_about_the_machine(void **state G_GNUC_UNUSED) {
    g_autofree char *real = warnings_of_scatter(false);
    g_autofree char *simulated = warnings_of_scatter(true);
    assert_contains(real, "Close other programs");
    assert_contains(real, "load average");
    assert_contains(simulated, "raise duration or repeat");
    assert_null(strstr(simulated, "other programs"));
    assert_null(strstr(simulated, "load average"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_one_percent_at_every_scale),
        cmocka_unit_test(median_intervals_cover_as_often_as_they_claim),
        cmocka_unit_test(geometric_means_cover_as_often_as_they_claim),
        cmocka_unit_test(summarised_books_add_up),
        cmocka_unit_test(compare_seldom_cries_wolf_and_sees_plain_regressions),
        cmocka_unit_test(compare_names_differences_and_broken_points),
        cmocka_unit_test(compare_fails_a_point_that_sometimes_deadlocks),
        cmocka_unit_test(compare_sees_a_regression_in_one_class),
        cmocka_unit_test(nearer_cpus_do_not_explain_less_goodput),
        cmocka_unit_test(compare_blames_the_machine_only_for_what_it_can_explain),
        cmocka_unit_test(a_simulation_gets_no_advice_about_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
