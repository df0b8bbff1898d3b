/* Folders of earlier formats: they open whole, and are never taken to say what they do not. */
#include "tests/results/samples.h"

#include "results/compare.h"
#include "results/folder.h"
#include "results/merge.h"
#include "results/summary.h"

static void assert_opens_whole(const char *folder, int format) {
    g_autoptr(dataset) data = folder_read(folder, NULL);
    assert_non_null(data);
    g_autofree char *copy = g_path_get_basename(folder);
    assert_true(folder_write(copy, data, NULL));
    g_autofree char *stored_path = g_build_filename(folder, "trials.jsonl", NULL);
    g_autofree char *copied_path = g_build_filename(copy, "trials.jsonl", NULL);
    g_autofree char *stored = read_file(stored_path);
    g_autofree char *copied = read_file(copied_path);
    assert_string_equal(copied, stored);
    assert_string_equal(dataset_status(data, 0), "ok");
    assert_true(dataset_measured(data, METRIC_LATENCY_P99));

    g_autoptr(dataset) back = folder_read(copy, NULL);
    assert_true(summary_write_files(back, ".", NULL));
    g_autoptr(dataset) exported = dataset_load("benchmark.json", NULL);
    assert_int_equal(exported->manifest->format, format);
}

/* The samples are never regenerated: every later release must read them as they are. */
static void every_format_opens_whole_and_keeps_its_number(void **state G_GNUC_UNUSED) {
    assert_opens_whole(SAMPLES "/format-1", 1);
    assert_opens_whole(SAMPLES "/format-2", 2);
}

static void store_part(const char *path, unsigned part, int format) {
    sweep_manifest *manifest = sample_manifest(2);
    manifest->format = format;
    manifest_split(manifest, part, 2);
    g_autoptr(dataset) data = sample_dataset(manifest, 1, 0, 0);
    assert_true(folder_write(path, data, NULL));
}

static void formats_are_never_mixed_in_one_folder(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    store_part("one", 1, 1);
    store_part("two", 2, 1);
    store_part("new", 2, 2);
    g_autofree char *before = read_file("one/trials.jsonl");
    sweep_manifest *again = sample_manifest(2);
    manifest_split(again, 1, 2);
    assert_null(folder_open("one", again, &error));
    assert_refused(&error, STATUS_BAD_INPUT, "format 1");
    g_autofree char *after = read_file("one/trials.jsonl");
    assert_string_equal(after, before);

    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    assert_null(merge_folders((char *[]){"one", "new", NULL}, missing, &error));
    assert_refused(&error, STATUS_BAD_INPUT, "format 1");
    g_autoptr(dataset) merged = merge_folders((char *[]){"one", "two", NULL}, missing, NULL);
    assert_int_equal(missing->len, 0);
    assert_int_equal(merged->manifest->format, 1);
    g_autoptr(GPtrArray) warnings = summary_warnings(merged);
    assert_contains((char *)warnings->pdata[0], "Throughput was measured the old way");
}

/* One point. A flood has no load and no times. */
typedef struct {
    const char *load;
    double seconds, throughput, completed, wait_ms, service_ms, cpu_ms;
} measurement;

static dataset *measured(int format, measurement as) {
    sweep_manifest *manifest = manifest_new();
    manifest->format = format;
    manifest_add_setting(manifest, as.load ? as.load : "shape", NULL, NULL, true);
    manifest_add_setting(manifest, "duration", NULL, "ns", true);
    manifest_add_setting(manifest, "warmup", NULL, "ns", true);
    manifest_add_point(manifest,
                       (setting_value[]){{"some", NAN, false},
                                         {as.seconds > 1 ? "long" : "1s", as.seconds * 1e9, false},
                                         {"200ms", 2e8, false}});
    dataset *data = dataset_new(manifest);
    for (unsigned repeat = 0; repeat < 5; repeat++) {
        trial_record *record = record_new();
        double *values = record->values;
        record->repeat = repeat;
        values[METRIC_THROUGHPUT] = as.throughput;
        values[METRIC_COMPLETED] = as.completed;
        values[METRIC_ELAPSED] = as.completed / as.throughput * 1e9;
        values[METRIC_LARGEST_POOL] = 10;
        values[METRIC_CPU_PER_TASK] = as.cpu_ms * 1e6;
        for (int i = 0; as.load && i < TIME_STATISTIC_COUNT; i++) {
            values[METRIC_QUEUE_WAIT_MEAN + i] = as.wait_ms * 1e6;
            values[METRIC_SERVICE_MEAN + i] = as.service_ms * 1e6;
            values[METRIC_LATENCY_MEAN + i] = (as.wait_ms + as.service_ms) * 1e6;
        }
        dataset_add(data, record);
    }
    return data;
}

/* The metrics that were compared, each with a ! if it clearly differs. */
static char *findings_of(const comparison *result) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < result->rows->len; i++) {
        const comparison_row *row = &g_array_index(result->rows, comparison_row, i);
        g_string_append_printf(text, "%s%s%s", i ? " " : "", metric_table[row->metric].alias,
                               row->verdict == VERDICT_UNCLEAR ? "" : "!");
    }
    return g_string_free(text, FALSE);
}

static void compare_holds_against_format_1_only_what_agrees(void **state G_GNUC_UNUSED) {
    static const struct {
        measurement old, new;
        const char *findings;
    } cases[] = {
        {{NULL, 1, 9e6, 9e6, 0, 0, 1e-4}, {NULL, 1, 4e6, 4e6, 0, 0, 2e-4}, "throughput!"},
        {{"log", 1, 50, 500, 1, 20, 1}, {"log", 1, 25, 500, 1, 20, 1}, "throughput! p50 p99"},
        /* Only the definition differs. */
        {{"rate", 1, 8000, 800, 1, 4, 0.01},
         {"rate", 1, 800, 800, 1, 4, 0.02},
         "completed p50 p99"},
        {{"clients", 1, 60, 200, 1400, 50, 1}, {"clients", 9, 200, 1800, 1400, 50, 1}, "p50 p99"},
        /* The longer trial lets the queue grow. */
        {{"rate", 1, 40, 90, 200, 600, 1}, {"rate", 30, 70, 2700, 7000, 600, 1}, "service-p50"},
        /* The pool really is slower. */
        {{"rate", 1, 40, 90, 200, 600, 1}, {"rate", 30, 35, 2700, 9000, 990, 1}, "service-p50!"},
        {{"rate", 1, 40, 90, 0, 600, 1}, {"rate", 30, 90, 2700, 0, 900, 1}, "p50!"},
        {{"rate", 1, 800, 800, 1, 4, 1}, {"rate", 8, 800, 6400, 500, 4, 1}, "p50! p99!"},
        {{"rate", 1, 800, 800, 0, 4, 0.1},
         {"rate", 1, 400, 400, 0, 4, 3},
         "completed! p50 p99 cpu-per-task!"},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autoptr(dataset) old = measured(1, cases[i / 2].old);
        g_autoptr(dataset) new = measured(2, cases[i / 2].new);
        g_autoptr(comparison) result =
            compare_datasets(i % 2 ? new : old, i % 2 ? old : new, 0.1, NULL);
        g_autofree char *findings = findings_of(result);
        g_autofree char *text = comparison_text(result);
        assert_string_equal(findings, cases[i / 2].findings);
        assert_int_equal(result->regressions > 0, i % 2 == 0 && strchr(findings, '!'));
        assert_int_equal(!strstr(text, "not compared: throughput at 1 point"),
                         g_str_has_prefix(findings, "throughput"));
    }
}

static comparison_verdict flood_verdict(double throughput, bool old_first) {
    g_autoptr(dataset) old = measured(1, (measurement){NULL, 1, 50, 150, 0, 0, 1});
    g_autoptr(dataset) new = measured(2, (measurement){NULL, 1, throughput, 150, 0, 0, 1});
    g_autoptr(comparison) result =
        compare_datasets(old_first ? old : new, old_first ? new : old, 0.1, NULL);
    return g_array_index(result->rows, comparison_row, 0).verdict;
}

/* The old one drained for 2 s, and a window can cut off a task on each of 10 threads. */
static void a_slow_flood_gets_an_allowance_and_no_more(void **state G_GNUC_UNUSED) {
    assert_int_equal(flood_verdict(155, true), VERDICT_DEFINITION);
    assert_int_equal(flood_verdict(140, false), VERDICT_DEFINITION);
    assert_int_equal(flood_verdict(42, true), VERDICT_DEFINITION);
    assert_int_equal(flood_verdict(35, true), VERDICT_REGRESSION);
    assert_int_equal(flood_verdict(165, false), VERDICT_REGRESSION);
}

static void two_folders_of_format_1_compare_in_full(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) a = measured(1, (measurement){"rate", 1, 800, 800, 1, 4, 1});
    g_autoptr(dataset) b = measured(1, (measurement){"rate", 1, 400, 800, 1, 4, 1});
    g_autoptr(comparison) result = compare_datasets(a, b, 0.1, NULL);
    g_autofree char *findings = findings_of(result);
    assert_string_equal(findings, "throughput! p50 p99");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_format_opens_whole_and_keeps_its_number),
        scratch_test(formats_are_never_mixed_in_one_folder),
        cmocka_unit_test(compare_holds_against_format_1_only_what_agrees),
        cmocka_unit_test(a_slow_flood_gets_an_allowance_and_no_more),
        cmocka_unit_test(two_folders_of_format_1_compare_in_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
