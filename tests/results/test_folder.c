#include "tests/results/samples.h"

#include "results/folder.h"
#include "results/google_benchmark.h"
#include "results/merge.h"
#include "results/summary.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static bool append(results_folder *folder, unsigned repeat, GError **error) {
    g_autoptr(trial_record) record = sample_record(0, repeat, 1);
    return folder_append(folder, record, error);
}

static void store_two_trials(void) {
    g_autoptr(results_folder) folder = folder_open("out", sample_manifest(1), NULL);
    assert_true(append(folder, 0, NULL) && append(folder, 1, NULL));
}

static void edit(const char *path, const char *from, const char *to) {
    g_autofree char *old = read_file(path);
    g_autoptr(GString) text = g_string_new(old);
    assert_int_equal(g_string_replace(text, from, to, 1), 1);
    assert_true(g_file_set_contents(path, text->str, -1, NULL));
}

static void resumes_wherever_the_last_line_was_torn(void **state G_GNUC_UNUSED) {
    store_two_trials();
    g_autofree char *whole = read_file("out/trials.jsonl");
    for (size_t cut = 1; cut < 200; cut += 33) {
        assert_true(g_file_set_contents("out/trials.jsonl", whole, strlen(whole) - cut, NULL));
        g_autoptr(results_folder) folder = folder_open("out", sample_manifest(1), NULL);
        assert_int_equal(dataset_has(folder_dataset(folder), 0, 1), cut == 1);
        assert_true(cut == 1 || append(folder, 1, NULL));
        g_autofree char *mended = read_file("out/trials.jsonl");
        assert_string_equal(mended, whole);
    }
}

static results_folder *open_with_warning(const char *warning) {
    sweep_manifest *manifest = sample_manifest(1);
    g_ptr_array_set_size(manifest->warnings, 0);
    g_ptr_array_add(manifest->warnings, g_strdup("shared host"));
    g_ptr_array_add(manifest->warnings, g_strdup(warning));
    return folder_open("out", manifest, NULL);
}

static void keeps_the_warnings_of_each_run_that_adds_trials(void **state G_GNUC_UNUSED) {
    results_folder *first = open_with_warning("first run");
    assert_true(append(first, 0, NULL));
    folder_close(first);
    folder_close(open_with_warning("nothing measured"));
    g_autoptr(results_folder) last = open_with_warning("last run");
    assert_true(append(last, 1, NULL));

    g_autoptr(dataset) data = folder_read("out", NULL);
    const GPtrArray *warnings = data->manifest->warnings;
    assert_int_equal(warnings->len, 3);
    assert_string_equal(warnings->pdata[1], "first run");
    assert_string_equal(warnings->pdata[2], "last run");
}

static void refuses_other_busy_damaged_and_newer_folders(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    store_two_trials();
    assert_null(folder_open("out", sample_manifest(2), &error));
    assert_refused(&error, STATUS_BAD_INPUT, "different sweep");

    results_folder *first = folder_open("out", sample_manifest(1), NULL);
    assert_null(folder_open("out", sample_manifest(1), &error));
    assert_refused(&error, STATUS_BAD_INPUT, "in use");
    folder_close(first);

    edit("out/trials.jsonl", "\"status\"", "status");
    g_autofree char *before = read_file("out/trials.jsonl");
    assert_null(folder_open("out", sample_manifest(1), &error));
    assert_refused(&error, STATUS_BAD_INPUT, "trials.jsonl:1: damaged");
    g_autofree char *after = read_file("out/trials.jsonl");
    assert_string_equal(before, after);

    edit("out/manifest.json", "\"format_version\": 2", "\"format_version\": 99");
    assert_null(folder_read("out", &error));
    assert_refused(&error, STATUS_BAD_INPUT, "newer");
}

static void a_write_that_does_not_fit_leaves_nothing_behind(void **state G_GNUC_UNUSED) {
    store_two_trials();
    g_autofree char *before = read_file("out/trials.jsonl");
    g_autoptr(results_folder) folder = folder_open("out", sample_manifest(1), NULL);
    GError *error = NULL;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){strlen(before) + 10, usual.rlim_max});
    append(folder, 2, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_refused(&error, STATUS_FAILED, "earlier trials are kept");
    g_autofree char *after = read_file("out/trials.jsonl");
    assert_string_equal(before, after);
    assert_true(append(folder, 2, NULL));
}

static void store_part(const char *path, unsigned part, char machine) {
    sweep_manifest *manifest = sample_manifest(4);
    manifest->machine_name[0] = machine;
    manifest_split(manifest, part, 2);
    g_autoptr(dataset) data = sample_dataset(manifest, 1, 0, 0);
    assert_true(folder_write(path, data, NULL));
}

static void merge_names_gaps_and_keeps_hardware_apart(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    store_part("one", 1, 'A');
    store_part("two", 2, 'B');
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(dataset) half = merge_folders((char *[]){"two", NULL}, missing, NULL);
    g_autoptr(dataset) all = merge_folders((char *[]){"two", "one", NULL}, missing, NULL);
    assert_int_equal(missing->len, 1);
    assert_string_equal(missing->pdata[0], "part 1/2 is missing");
    int machine = manifest_find_setting(all->manifest, "machine");
    for (unsigned point = 0; point < 12; point++) {
        assert_int_equal(dataset_trials(all, point)->len, 5);
        assert_int_equal(manifest_value(all->manifest, point, machine)->text[0],
                         "AB"[point / 3 % 2]);
    }
    assert_true(folder_write("out", half, NULL) && folder_write("out", all, NULL));
    assert_false(folder_write("out", half, &error));
    assert_refused(&error, STATUS_BAD_INPUT, "would be lost");
    assert_null(merge_folders((char *[]){"one", "one", NULL}, missing, &error));
    assert_refused(&error, STATUS_BAD_INPUT, "both part 1/2");
}

static void exports_keep_text_as_text_and_read_back(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_free(data->manifest->title);
    data->manifest->title = g_strdup("=1+1, \"x\"");
    assert_true(summary_write_files(data, ".", NULL));
    g_autofree char *csv = read_file("summary.csv");
    assert_contains(csv, "\n\"'=1+1, \"\"x\"\"\",fast,2,ok,5,0.9375,");
    g_autoptr(dataset) back = dataset_load("benchmark.json", NULL);
    assert_string_equal(manifest_value(back->manifest, 3, 1)->text, "2");
    assert_int_equal(dataset_trials(back, 3)->len, 5);
    assert_near(dataset_estimate(back, 3, METRIC_THROUGHPUT).median, 12000, 0);
}

static void the_same_trials_can_be_written_again_despite_rounding(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(1), 1234.56789, 0.1, 1);
    g_autoptr(dataset) other = sample_dataset(sample_manifest(1), 1234.56789, 0.1, 2);
    GError *error = NULL;
    assert_true(folder_write("out", data, NULL) && folder_write("out", data, NULL));
    assert_false(folder_write("out", other, &error));
    assert_refused(&error, STATUS_BAD_INPUT, "would be lost");
}

static void files_past_a_limit_are_refused(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    store_two_trials();
    assert_int_equal(truncate("out/trials.jsonl", 2 << 20), 0);
    assert_null(folder_read("out", &error));
    assert_refused(&error, STATUS_BAD_INPUT, "limit of 1 MiB");
    assert_int_equal(truncate("out/manifest.json", 1 << 30), 0);
    assert_null(folder_read("out", &error));
    assert_refused(&error, STATUS_BAD_INPUT, "limit of 512 MiB");
}

static void write_repeated(const char *path, const char *start, const char *piece, int count) {
    g_autoptr(GString) text = g_string_new(start);
    for (int i = 0; i < count; i++)
        g_string_append(text, piece);
    write_file(path, text->str);
}

static void small_files_that_would_fill_the_memory_are_refused(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    write_repeated("objects.json", "[", "{},", 1000000);
    assert_null(dataset_load("objects.json", &error));
    assert_refused(&error, STATUS_BAD_INPUT, "1000000 objects");
    write_repeated("numbers.json", "[", "0,0,0,0,0,0,", 1000000);
    assert_null(dataset_load("numbers.json", &error));
    assert_refused(&error, STATUS_BAD_INPUT, "6000000 JSON values");
    store_two_trials();
    write_repeated("out/trials.jsonl", "{}\n", "{}\n", 1000000);
    assert_null(dataset_load("out", &error));
    assert_refused(&error, STATUS_BAD_INPUT, "limit of 1000000 trials");
}

static void a_file_without_newlines_is_not_taken_for_a_torn_line(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    store_two_trials();
    g_autofree char *mangled = g_strdelimit(read_file("out/trials.jsonl"), "\n", '\r');
    write_file("out/trials.jsonl", mangled);
    assert_null(folder_open("out", sample_manifest(1), &error));
    assert_refused(&error, STATUS_BAD_INPUT, "trials.jsonl:1: damaged");
    g_autofree char *after = read_file("out/trials.jsonl");
    assert_string_equal(after, mangled);
}

static void a_trial_of_another_sweep_is_refused(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    store_two_trials();
    edit("out/trials.jsonl", "\"pool\":\"fast\"", "\"pool\":\"tbb\"");
    assert_null(folder_read("out", &error));
    assert_refused(&error, STATUS_BAD_INPUT, "its pool is not that of point 0");
}

/* Large enough to be written and read in several batches, by several threads. */
static void a_large_folder_keeps_its_order_and_names_damage(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    g_autoptr(dataset) data = sample_dataset(sample_manifest(400), 1, 0, 0);
    assert_true(folder_write("out", data, NULL));
    g_autoptr(dataset) back = folder_read("out", NULL);
    for (unsigned point = 0; point < 1200; point++) {
        assert_int_equal(dataset_trials(back, point)->len, 5);
        assert_near(dataset_estimate(back, point, METRIC_THROUGHPUT).median,
                    dataset_estimate(data, point, METRIC_THROUGHPUT).median, 0);
    }
    edit("out/trials.jsonl", "\"point\":1100,\"repeat\":1", "\"point\":1100,\"repeat\":0");
    assert_null(folder_read("out", &error));
    assert_contains(error->message, "trials.jsonl:5502:");
    assert_refused(&error, STATUS_BAD_INPUT, "there twice");
}

static void merge_names_points_that_each_part_left_to_another(void **state G_GNUC_UNUSED) {
    store_part("one", 1, 'A');
    sweep_manifest *manifest = sample_manifest(4);
    manifest_split(manifest, 2, 2);
    manifest_point_at(manifest, 3)->part = 1;
    g_autoptr(dataset) two = sample_dataset(manifest, 1, 0, 0);
    assert_true(folder_write("two", two, NULL));
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(dataset) all = merge_folders((char *[]){"one", "two", NULL}, missing, NULL);
    assert_int_equal(missing->len, 1);
    assert_contains((char *)missing->pdata[0], "no part ran 1 of the points");
    assert_string_equal(dataset_status(all, 3), "not run");
}

static void google_benchmark_nans_and_skips_are_read(void **state G_GNUC_UNUSED) {
    write_file(
        "micro.json",
        "{\"benchmarks\": [\n"
        "{\"name\": \"a\", \"real_time\": 5, \"time_unit\": \"us\",\n"
        "\"x\": -NaN,\n\"y\": Infinity\n},\n"
        "{\"name\": \"b\", \"real_time\": 0, \"time_unit\": \"ns\", \"skip_message\": \"\"}]}");
    g_autoptr(dataset) data = dataset_load("micro.json", NULL);
    assert_near(dataset_estimate(data, 0, METRIC_TIME_PER_OP).median, 5000, 0);
    assert_string_equal(dataset_status(data, 1), "failed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(resumes_wherever_the_last_line_was_torn),
        scratch_test(keeps_the_warnings_of_each_run_that_adds_trials),
        scratch_test(refuses_other_busy_damaged_and_newer_folders),
        scratch_test(a_write_that_does_not_fit_leaves_nothing_behind),
        scratch_test(merge_names_gaps_and_keeps_hardware_apart),
        scratch_test(exports_keep_text_as_text_and_read_back),
        scratch_test(the_same_trials_can_be_written_again_despite_rounding),
        scratch_test(files_past_a_limit_are_refused),
        scratch_test(small_files_that_would_fill_the_memory_are_refused),
        scratch_test(a_file_without_newlines_is_not_taken_for_a_torn_line),
        scratch_test(a_trial_of_another_sweep_is_refused),
        scratch_test(a_large_folder_keeps_its_order_and_names_damage),
        scratch_test(merge_names_points_that_each_part_left_to_another),
        scratch_test(google_benchmark_nans_and_skips_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
