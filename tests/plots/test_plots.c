#include "tests/results/samples.h"

#include "plots/chart/chart.h"
#include "plots/plots.h"
#include "plots/specs.h"
#include "results/compare.h"
#include "results/google_benchmark.h"

#include <sys/stat.h>

static void the_scoreboard_holds_each_pool_against_the_best_peer(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_autoptr(figure_spec) spec = figure_parse(data->manifest, "ratio y=throughput", NULL);
    g_autoptr(chart) figure = chart_new(data, spec);
    const GArray *marks = ((chart_panel *)figure->panels->pdata[0])->marks;
    assert_int_equal(marks->len, 3); /* two sizes and their mean */
    for (unsigned i = 0; i < marks->len; i++)
        assert_near(g_array_index(marks, chart_mark, i).value, 3, 1e-9);
    g_autoptr(sweep_findings) findings = plots_findings(data);
    assert_string_equal(findings->answer->pdata[0],
                        "The fast pool had the highest throughput in both configurations.");
    assert_contains((char *)findings->answer->pdata[1],
                    "The fast pool ran tasks 3.00 times as fast");
}

static void a_variant_keeps_its_colour(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_autoptr(figure_spec) every = figure_parse(data->manifest, "lines", NULL);
    g_autoptr(figure_spec) one = figure_parse(data->manifest, "lines series=pool pool=tbb", NULL);
    g_autoptr(chart) a = chart_new(data, every);
    g_autoptr(chart) b = chart_new(data, one);
    assert_string_equal(g_array_index(a->series, chart_series, 2).colour,
                        g_array_index(b->series, chart_series, 0).colour);
}

static void every_kind_is_drawn_with_its_text_intact_and_repeatably(void **state G_GNUC_UNUSED) {
    static const char *const figures[] = {"lines title='`>x` @a \"<b>\" 9%d'",
                                          "dots",
                                          "ratio",
                                          "heatmap",
                                          "percentiles",
                                          "timeline",
                                          "load target=2e6"};
    g_autoptr(dataset) data = sample_dataset(sample_manifest(3), 1, 0, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        g_ptr_array_add(data->manifest->figures, g_strdup(figures[i]));
    ((trial_record *)dataset_trials(data, 0)->pdata[0])->simulated = true;
    assert_true(folder_write("b", data, NULL));
    g_autoptr(dataset) stored = folder_read("b", NULL);
    assert_true(plots_publish(data, "a", PLOT_SVG, NULL, NULL) &&
                plots_publish(stored, "b", PLOT_SVG, NULL, NULL));

    g_autofree char *first = read_file("a/report.html");
    g_autofree char *second = read_file("b/report.html");
    assert_string_equal(first, second);
    assert_contains(first, "Figure 7.");
    assert_null(strstr(first, "<b>"));
    g_autofree char *svg = read_file("a/plots/01-lines-throughput-by-core.svg");
    assert_contains(svg, "`>x` @a \"&lt;b>\" 9%d");
    assert_contains(svg, "Test CPU; partly simulated");
    assert_false(g_file_test("a/plots/x", G_FILE_TEST_EXISTS));
}

static void without_gnuplot_the_rest_is_still_written(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    GError *error = NULL;
    g_setenv("PATH", "/nonexistent", TRUE);
    plots_publish(data, "out", PLOT_SVG, NULL, &error);
    g_setenv("PATH", path, TRUE);
    assert_refused(&error, STATUS_FAILED, "install gnuplot");
    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "12.0 k/s");
}

static void awkward_text_stays_text_in_titles_and_ticks(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {"a;1 <2 &3 #4", "a;1 &lt;2 &amp;3 #4"},
        {"&#x1; ]]> \\U+221E", "&#x26;#x1; ]]&#x3e; &#x5c;U+221E"},
        {"5% of 9%d", "5% of 9%d"},
        {"éééééééééééééééééééééééééééééééé!", "éééééééééééééééééééééééééééééééé!"},
        {"a\xEF\xBF\xBF", "a\xEF\xBF\xBD"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        sweep_manifest *manifest = manifest_new();
        manifest->machine_name = g_strdup(cases[i][0]);
        manifest_add_setting(manifest, "case", NULL, NULL, false);
        manifest_add_point(manifest, &(setting_value){cases[i][0], NAN, false});
        manifest_add_point(manifest, &(setting_value){"plain", NAN, false});
        g_ptr_array_add(manifest->figures, g_strdup("dots"));
        g_autoptr(dataset) data = sample_dataset(manifest, 1, 0, 0);
        assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
        g_autofree char *svg = read_file("out/plots/01-dots-throughput.svg");
        g_auto(GStrv) around = g_strsplit(svg, cases[i][1], -1);
        assert_int_equal(g_strv_length(around), 3);
    }
}

static void a_drawing_that_is_not_sound_is_an_error(void **state) {
    static const char *const cases[][2] = {
        {"true", "is missing"},
        {"exit 3", "gnuplot failed"},
        {"echo '<svg><text>' >$svg", "unfinished"},
        {"echo '<svg></svg>' >$svg", "blank"},
        {"echo '<svg><text>a & b</text></svg>' >$svg", "not valid XML"},
        {"printf '<svg><text>\\007</text></svg>' >$svg", "not valid XML"},
        {"echo '<svg><text>a</text></svg>' >$svg; echo >${svg%svg}png", ".png is unfinished"},
    };
    g_autoptr(dataset) data = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_ptr_array_add(data->manifest->figures, g_strdup("dots"));
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strconcat("#!/bin/sh\nsvg=01-dots-throughput.svg\n", cases[i][0], NULL);
        write_file("gnuplot", script);
        assert_int_equal(chmod("gnuplot", 0700), 0);
        GError *error = NULL;
        g_setenv("PATH", *state, TRUE);
        plots_publish(data, "out", PLOT_PNG, NULL, &error);
        g_setenv("PATH", path, TRUE);
        assert_refused(&error, STATUS_FAILED, cases[i][1]);
    }
}

static void a_simulation_is_best_when_it_equals_the_measurement(void **state G_GNUC_UNUSED) {
    sweep_manifest *manifest = manifest_new();
    manifest_add_setting(manifest, "simulate", NULL, NULL, false);
    manifest_add_point(manifest, &(setting_value){"no", NAN, false});
    manifest_add_point(manifest, &(setting_value){"yes", NAN, false});
    g_autoptr(dataset) data = sample_dataset(manifest, 1, 0, 0);
    g_autoptr(figure_spec) spec = figure_parse(manifest, "ratio y=p99", NULL);
    g_autoptr(chart) figure = chart_new(data, spec);
    assert_string_equal(figure->title, "p99 latency relative to measurement");
    assert_contains(figure->value_label, "(1x is ideal)");
    g_autoptr(sweep_findings) findings = plots_findings(data);
    assert_contains((char *)findings->answer->pdata[0], "The simulator gave 0.17 times");
}

static void a_bad_figure_is_named_with_the_choices(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {{"line", "choose from lines"},
                                           {"lines x=cores", "choose from pool core"},
                                           {"lines y=speed", "no metric 'speed'"},
                                           {"ratio series=pool against=go", "fast jdk tbb"},
                                           {"lines 'x", "quote"}};
    g_autoptr(sweep_manifest) manifest = sample_manifest(2);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(figure_parse(manifest, cases[i][0], &error));
        assert_refused(&error, STATUS_BAD_INPUT, cases[i][1]);
    }
}

static dataset *micro_results(const char *const *names) {
    json_t *entries = json_array();
    for (; *names; names++)
        json_array_append_new(
            entries, json_pack("{ss si ss}", "name", *names, "real_time", 5, "time_unit", "ns"));
    json_auto_t *file = json_pack("{so}", "benchmarks", entries);
    assert_int_equal(json_dump_file(file, "micro.json", 0), 0);
    return google_benchmark_import("micro.json", NULL);
}

static const char *const mixed_benchmarks[] = {
    "offer/array/threads:1", "offer/array/threads:2", "idle/fast", "idle/spin",
    "cancel/fast/pending:1", "cancel/fast/pending:9", NULL};

static void each_micro_benchmark_is_drawn_along_its_own_axis(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = micro_results(mixed_benchmarks);
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "01-lines-time-per-op-by-threads");
    assert_contains(report, "02-dots-time-per-op");
    assert_contains(report, "03-lines-time-per-op-by-pending");
}

static void a_filtered_micro_run_compares_with_a_whole_one(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) whole = micro_results(mixed_benchmarks);
    g_autoptr(dataset) part = micro_results((const char *[]){"idle/spin", "cancel/fast", NULL});
    g_autoptr(comparison) forward = compare_datasets(whole, part, 0.1, NULL);
    g_autoptr(comparison) backward = compare_datasets(part, whole, 0.1, NULL);
    assert_int_equal(forward->rows->len, 1);
    assert_int_equal(backward->rows->len, 1);
}

static void nested_machine_facts_read_as_words(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(1), 1, 0, 0);
    data->manifest->machine =
        json_pack("{s{si} s[{ss}]}", "cache_bytes", "l2", 2000, "nodes", "cpus", "0-3");
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "<dt>cache bytes, l2</dt><dd>2.00 kB</dd>");
    assert_contains(report, "<dt>nodes #1, cpus</dt><dd>0-3</dd>");
}

static void overloaded_points_are_flagged_in_figures_and_findings(void **state G_GNUC_UNUSED) {
    static const char *const figures[] = {"lines",       "dots",    "ratio",
                                          "percentiles", "heatmap", "lines core=2+3"};
    g_autoptr(dataset) data = sample_dataset(sample_manifest(3), 1, 0, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        g_ptr_array_add(data->manifest->figures, g_strdup(figures[i]));
    for (unsigned i = 0; i < 5; i++)
        ((trial_record *)dataset_trials(data, 0)->pdata[i])->overloaded = true;
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));

    g_autoptr(GDir) listing = g_dir_open("out/plots", 0, NULL);
    unsigned flagged = 0;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename("out/plots", name, NULL);
        g_autofree char *text = read_file(path);
        bool has_flag = strstr(text, g_str_has_suffix(name, ".dat") ? "\" 1\n" : "backlog grew");
        assert_int_equal(has_flag, !g_str_has_prefix(name, "06-"));
        flagged += has_flag;
    }
    assert_int_equal(flagged, 5 * 3); /* script, data and drawing */
    g_autofree char *map = read_file("out/plots/05-heatmap-throughput-by-core.svg");
    assert_contains(map, "6.00 k/s*");
    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "over 3 configurations, 1 under overload");
}

static void a_page_explains_its_cases_and_repeats_into_a_new_folder(void **state G_GNUC_UNUSED) {
    sweep_manifest *manifest = manifest_new();
    static const char *const names[] = {"case", "pool", "block", "cpu", "rate", "arrival"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        manifest_add_setting(manifest, names[i], NULL, NULL, i > 0);
    static const char *const cases[][6] = {{"idle", "fast", "0", "0", NULL, NULL},
                                           {"shop", "fast", "exp:5ms", "0", "9/s", "poisson"}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        setting_value values[G_N_ELEMENTS(names)];
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            values[i] = (setting_value){cases[c][i], g_strcmp0(cases[c][i], "0") ? NAN : 0, false};
        manifest_add_point(manifest, values)->given = g_strdup("case pool rate");
    }
    manifest->command = g_strdup("poolbench sweep 'my shop.yaml' --out=/old/shop --png");
    g_ptr_array_add(manifest->figures, g_strdup("dots case=shop"));
    g_autoptr(dataset) data = sample_dataset(manifest, 1, 0, 0);
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));

    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "idle.</strong> Tasks are empty");
    assert_contains(report,
                    "Each task waits for 5 ms on average (exp:5ms). Tasks arrive at random");
    assert_contains(report, ">poolbench run --pool fast --rate 9/s<");
    assert_contains(report, "&apos;my shop.yaml&apos; --png --out out/shop-again-");
    g_autofree char *svg = read_file("out/plots/01-dots-throughput.svg");
    assert_contains(svg, "<title>Throughput_The_case_shop_");
    assert_contains(svg, "The case “shop”");
}

static void a_tuning_of_format_1_keeps_its_sentences(void **state G_GNUC_UNUSED) {
    g_autoptr(sweep_manifest) made = sample_manifest(1);
    json_auto_t *json = manifest_to_json(made);
    json_object_set_new(json, "findings", json_pack("[ss]", "Use core 3.", "Confirmed."));
    g_autoptr(dataset) data = sample_dataset(manifest_from_json(json, NULL), 1, 0, 0);
    assert_true(plots_store(data, "out", PLOT_SVG, NULL));
    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "<h2>Use core 3.</h2>\n<p>Confirmed.</p>");
}

static void old_figures_go_but_a_renamed_copy_stays(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_ptr_array_add(data->manifest->figures, g_strdup("dots"));
    assert_true(plots_publish(data, "out", PLOT_PNG, NULL, NULL));
    g_autofree char *script = read_file("out/plots/01-dots-throughput.gp");
    write_file("out/plots/mine.gp", script);
    write_file("out/plots/01-dots-throughput.png", "out of date");
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    g_autofree char *png = read_file("out/plots/01-dots-throughput.png");
    assert_contains(png, "PNG");

    g_ptr_array_insert(data->manifest->figures, 0, g_strdup("lines"));
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    assert_false(g_file_test("out/plots/01-dots-throughput.png", G_FILE_TEST_EXISTS));
    assert_true(g_file_test("out/plots/mine.gp", G_FILE_TEST_EXISTS));
}

static char *publish_for_shelter(const dataset *data) {
    char *shelter = NULL;
    assert_true(plots_publish(data, "out", PLOT_SVG, &shelter, NULL));
    return shelter;
}

static void an_edited_figure_is_set_aside_whole(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(2), 1, 0, 0);
    g_ptr_array_add(data->manifest->figures, g_strdup("dots"));
    assert_null(publish_for_shelter(data));
    g_autoptr(dataset) later = sample_dataset(sample_manifest(3), 1, 0, 0);
    g_ptr_array_add(later->manifest->figures, g_strdup("dots"));
    assert_null(publish_for_shelter(later));

    g_autofree char *script = read_file("out/plots/01-dots-throughput.gp");
    g_autofree char *edited = g_strconcat(script, "# mine\n", NULL);
    write_file("out/plots/01-dots-throughput.gp", edited);
    g_autofree char *first = publish_for_shelter(later);
    assert_string_equal(first, "out/plots/edited-1");
    g_autofree char *fresh = read_file("out/plots/01-dots-throughput.gp");
    assert_string_equal(fresh, script);

    /* Its data counts too, and so does a figure that is no longer drawn. */
    write_file("out/plots/01-dots-throughput.dat", "my numbers");
    g_ptr_array_insert(later->manifest->figures, 0, g_strdup("lines"));
    g_autofree char *second = publish_for_shelter(later);
    assert_string_equal(second, "out/plots/edited-2");
    g_autofree char *kept_script = read_file("out/plots/edited-1/01-dots-throughput.gp");
    g_autofree char *kept_data = read_file("out/plots/edited-2/01-dots-throughput.dat");
    assert_string_equal(kept_script, edited);
    assert_string_equal(kept_data, "my numbers");
    assert_true(g_file_test("out/plots/edited-1/01-dots-throughput.svg", G_FILE_TEST_EXISTS));
}

/* All are drawn by one gnuplot, in which no figure may leave anything behind for the next. */
static void a_script_alone_draws_the_same_bytes(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = sample_dataset(sample_manifest(3), 1, 0, 0);
    g_ptr_array_add(data->manifest->figures, g_strdup("heatmap"));
    g_ptr_array_add(data->manifest->figures, g_strdup("percentiles"));
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    g_autofree char *together = read_file("out/plots/02-percentiles-latency.svg");
    write_file("out/plots/02-percentiles-latency.svg", "");
    g_autofree char *warnings = NULL;
    assert_true(g_spawn_command_line_sync(
        "env -C out/plots LC_ALL=C gnuplot --default-settings 02-percentiles-latency.gp", NULL,
        &warnings, NULL, NULL));
    g_autofree char *alone = read_file("out/plots/02-percentiles-latency.svg");
    assert_string_equal(alone, together);
}

/* Capacity 1 recovers, 2 does in one trial of three, 3 never does, and 4 deadlocks. */
static dataset *incident_results(void) {
    sweep_manifest *manifest = manifest_new();
    static const char *const names[] = {"max", "capacity", "incident-at", "incident-for"};
    static const char *const digits[] = {"0", "1", "2", "3", "4"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        manifest_add_setting(manifest, names[i], NULL, NULL, false);
    for (unsigned max = 1; max <= 2; max++)
        for (unsigned capacity = 4; capacity >= 1; capacity--)
            manifest_add_point(manifest, (setting_value[]){{digits[max], max, false},
                                                           {digits[capacity], capacity, false},
                                                           {"2s", 2e9, false},
                                                           {"1s", 1e9, false}});
    manifest->repeat = 3;
    dataset *data = dataset_new(manifest);
    for (unsigned i = 0; i < 3 * manifest->points->len; i++) {
        trial_record *trial = record_new();
        trial->point = i / 3;
        trial->repeat = i % 3;
        unsigned capacity = 4 - trial->point % 4;
        bool recovers = capacity == 1 || (capacity == 2 && trial->repeat == 0);
        record_set_books(trial, 100, 100, 0, 0);
        values_set_requests(trial->values, 100, 100, 0, 10ULL * capacity);
        record_set_recovery(trial, recovers ? 5e8 : INFINITY);
        trial->overloaded = true;
        trial->timeline_step_ns = 5e8;
        for (unsigned step = 0; step < 10; step++)
            record_add_sample(trial, (timeline_sample){7, capacity, 0, 30, 0});
        if (capacity == 4)
            record_fail(trial, TRIAL_DEADLOCKED, "a -> a");
        dataset_add(data, trial);
    }
    return data;
}

static void an_incident_gets_its_region_and_timeline_unasked(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = incident_results();
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    g_autofree char *cells = read_file("out/plots/01-region-recovery-by-capacity.dat");
    static const char *const verdicts[][2] = {{"0 1 0 ", "\"500 ms\""},
                                              {"1 1 1 ", "\"1 of 3\""},
                                              {"2 1 3 ", "\"never\""},
                                              {"3 1 4 ", "\"deadlock\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        g_autofree char *line = g_strdup_printf("^%s.*%s", verdicts[i][0], verdicts[i][1]);
        assert_true(g_regex_match_simple(line, cells, G_REGEX_MULTILINE, 0));
    }
    g_autofree char *script = read_file("out/plots/02-incident-timeline.gp");
    assert_contains(script, "from first 2000000000, graph 0 to first 3000000000, graph 1");
    g_autofree char *numbers = read_file("out/plots/02-incident-timeline.dat");
    assert_contains(numbers, "\n250000000 0 60 "); /* 30 answers in half a second */
    assert_contains(numbers, "\n500000000 0 3 ");  /* the queue of the worst */
    assert_null(strstr(numbers, "\n500000000 0 2 "));
    assert_contains(numbers, "\n500000000 0 7 ");
}

static void deadlocks_and_recovery_lead_the_findings(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = incident_results();
    g_autoptr(sweep_findings) findings = plots_findings(data);
    assert_int_equal(findings->answer->len, 3);
    assert_string_equal(findings->answer->pdata[1], "In the first deadlock, a -> a.");
    assert_contains((char *)findings->answer->pdata[0],
                    "deadlocked in 2 of 8 configurations: with a queue of 4.");
    assert_contains(
        (char *)findings->answer->pdata[2],
        "recovered in 2 of 6 configurations, with up to 10.0% of requests failing. It did "
        "not always recover with a queue of 2 or 3. There, up to 30.0% failed.");
    for (unsigned i = 0; i < findings->others->len; i++)
        assert_null(strstr(findings->others->pdata[i], "time to recover"));
}

static void what_has_no_number_is_still_told(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = incident_results();
    g_ptr_array_add(data->manifest->figures, g_strdup("heatmap y=recovery"));
    g_ptr_array_add(data->manifest->figures, g_strdup("heatmap y=recovery capacity=3+4"));
    g_autoptr(figure_spec) spec = figure_parse(data->manifest, "lines y=recovery", NULL);
    g_autoptr(chart) lines = chart_new(data, spec);
    assert_contains(lines->method, "4 that never recovered");
    assert_contains(lines->method, "2 that deadlocked");
    assert_true(plots_publish(data, "out", PLOT_SVG, NULL, NULL));
    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "02-heatmap");
    g_autofree char *map = read_file("out/plots/01-heatmap-recovery-by-capacity.svg");
    assert_contains(map, ">never*<");
    assert_contains(map, ">deadlock<");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scoreboard_holds_each_pool_against_the_best_peer),
        cmocka_unit_test(a_variant_keeps_its_colour),
        scratch_test(every_kind_is_drawn_with_its_text_intact_and_repeatably),
        scratch_test(without_gnuplot_the_rest_is_still_written),
        scratch_test(awkward_text_stays_text_in_titles_and_ticks),
        scratch_test(a_drawing_that_is_not_sound_is_an_error),
        cmocka_unit_test(a_simulation_is_best_when_it_equals_the_measurement),
        scratch_test(each_micro_benchmark_is_drawn_along_its_own_axis),
        scratch_test(a_filtered_micro_run_compares_with_a_whole_one),
        scratch_test(nested_machine_facts_read_as_words),
        scratch_test(overloaded_points_are_flagged_in_figures_and_findings),
        scratch_test(a_page_explains_its_cases_and_repeats_into_a_new_folder),
        scratch_test(a_tuning_of_format_1_keeps_its_sentences),
        scratch_test(old_figures_go_but_a_renamed_copy_stays),
        scratch_test(an_edited_figure_is_set_aside_whole),
        scratch_test(a_script_alone_draws_the_same_bytes),
        scratch_test(an_incident_gets_its_region_and_timeline_unasked),
        cmocka_unit_test(deadlocks_and_recovery_lead_the_findings),
        scratch_test(what_has_no_number_is_still_told),
        cmocka_unit_test(a_bad_figure_is_named_with_the_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
