/* `poolbench sweep` from outside: its folder, resuming, and faults. */
#include "tests/bench/support.h"

#define BRIEF "sweep --warmup 0 --duration 5ms "
#define SIX_TRIALS BRIEF "--core 1,2,3 --repeat 2 "

/* One member of each trial, between spaces. */
static char *column(const char *folder, const char *key) {
    g_autofree char *path = g_build_filename(folder, "trials.jsonl", NULL);
    g_autofree char *text = read_file(path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *all = g_string_new(NULL);
    for (char **line = lines; *line && **line; line++) {
        json_auto_t *trial = json_loads(*line, 0, NULL);
        g_autofree char *member = json_dumps(json_at(trial, key), JSON_ENCODE_ANY);
        g_string_append_printf(all, "%s ", member);
    }
    return g_string_free(all, FALSE);
}

static void assert_column(const char *folder, const char *key, const char *expected) {
    g_autofree char *found = column(folder, key);
    assert_string_equal(found, expected);
}

static void runs_a_script_with_flags_over_it(void **state) {
    (void)state;
    write_file("s.yaml", "core: 1, 2, 4\nmax:\u00A0"
                         "2\nrepeat: 9\n");
    assert_says(0, BRIEF "s.yaml --repeat 2", "1 impossible point skipped");
    assert_column("out/s", "repeat", "0 0 1 1 ");
    g_autoptr(finished) files = shell("cd out/s; ls summary.csv report.html plots/*.svg");
    assert_int_equal(files->status, 0);
}

static void a_quoted_comma_does_not_end_a_figure(void **state) {
    (void)state;
    write_file("s.yaml", "core: 1, 2\nfigures: dots title=\"One, two\", lines\n");
    assert_says(0, BRIEF "s.yaml --repeat 1", "2 trials");
    g_autoptr(finished) drawn =
        shell("grep 'One, two' out/s/plots/01-dots-*.svg && ls out/s/plots/02-lines-*.svg");
    assert_int_equal(drawn->status, 0);
}

static void the_seed_fixes_the_order(void **state) {
    (void)state;
    assert_says(0, BRIEF "--core 1..8 --repeat 1 --out a", "8 trials");
    assert_says(0, BRIEF "--core 1..8 --repeat 1 --out b", "8 trials");
    assert_says(0, BRIEF "--core 1..8 --repeat 1 --out c --seed 2", "8 trials");
    g_autofree char *first = column("a", "point"), *reseeded = column("c", "point");
    assert_column("b", "point", first);
    assert_string_not_equal(first, reseeded);
    assert_string_not_equal(first, "0 1 2 3 4 5 6 7 ");
}

static void resumes_after_a_torn_line(void **state) {
    (void)state;
    assert_says(0, SIX_TRIALS "--out r", "6 trials");
    g_autofree char *order = column("r", "point");
    g_autoptr(finished) cut = shell("head -n 2 r/trials.jsonl | tee kept; { cat kept; sed -n 3p "
                                    "r/trials.jsonl | head -c 30; } >torn; mv torn r/trials.jsonl");
    assert_says(0, SIX_TRIALS "--out r", "resuming with 2 done");
    g_autofree char *trials = read_file("r/trials.jsonl");
    assert_true(g_str_has_prefix(trials, cut->out));
    assert_column("r", "point", order);
}

static void keeps_a_folder_to_one_sweep(void **state) {
    (void)state;
    write_file("log.csv", "arrival_ms,duration_ms\n0,1\n5,2\n");
    assert_says(0, "sweep --log log.csv --repeat 1 --out r", "1 trial ");
    g_autofree char *before = read_file("r/trials.jsonl");
    assert_says(2, "sweep --log log.csv --repeat 1 --out r --core 7", "different sweep");
    write_file("log.csv", "arrival_ms,duration_ms\n0,1\n5,3\n");
    assert_says(2, "sweep --log log.csv --repeat 1 --out r", "different sweep");
    g_autofree char *after = read_file("r/trials.jsonl");
    assert_string_equal(before, after);
}

/* The plug-in removes the log in each trial's set-up. */
static void every_trial_plays_the_log_as_it_was_first_read(void **state) {
    (void)state;
    write_file("log.csv", "arrival_ms,duration_ms\n0,1\n5,2\n9,1\n");
    assert_says(0,
                "sweep --log log.csv --log-to 6ms,1s --cpu-share 50% --repeat 2 --out r "
                "--plugin \"$PLUGIN\" --plugin-arg remove-log",
                "4 trials");
    assert_false(g_file_test("log.csv", G_FILE_TEST_EXISTS));
    g_autoptr(finished) counts = shell("grep -o '\"completed\": *[0-9]*' r/trials.jsonl | "
                                       "tr -dc '0-9\\n' | sort | xargs");
    assert_string_equal(counts->out, "2 2 3 3\n");
}

static void refuses_a_folder_in_use(void **state) {
    (void)state;
    g_autoptr(finished) ended = shell("set -- sweep --duration 1h --rate 1/s --out r; mkfifo said; "
                                      "\"$POOLBENCH\" \"$@\" 2>said & head -n 1 said; "
                                      "\"$POOLBENCH\" \"$@\"; status=$?; kill $!; exit $status");
    assert_int_equal(ended->status, 2);
    assert_contains(ended->err, "in use");
}

static void goes_on_past_a_crash(void **state) {
    (void)state;
    write_file("s.yaml", "plugin-arg: [crash, behave]\nrepeat: 2\n");
    assert_says(1, BRIEF "s.yaml --clients 1 --plugin \"$PLUGIN\" --out r",
                "2 of 4 trials gave no result");
    g_autofree char *summary = read_file("r/summary.csv");
    assert_contains(summary, "crashed");
    assert_contains(summary, ",ok,");
}

static void a_failed_write_loses_nothing(void **state) {
    (void)state;
    assert_says(0, SIX_TRIALS "--out r", "6 trials");
    g_autoptr(finished) full =
        shell("head -n 1 r/trials.jsonl | tee kept; cp kept r/trials.jsonl; ulimit -f 1; "
              "exec \"$POOLBENCH\" " SIX_TRIALS "--out r");
    assert_int_equal(full->status, 1);
    assert_contains(full->err, "trials.jsonl");
    assert_says(0, SIX_TRIALS "--out r", "resuming");
    g_autofree char *trials = read_file("r/trials.jsonl");
    assert_true(g_str_has_prefix(trials, full->out));
    assert_column("r", "repeat", "0 0 0 1 1 1 ");
}

static void repeats_until_narrow_or_capped(void **state) {
    (void)state;
#define VARYING "sweep --simulate --overheads none --rate 500/s --block exp:1ms --repeat 1 "
    assert_says(0, VARYING "--precision 0.01% --max-repeat 4 --out wide", "up to 4");
    assert_column("wide", "repeat", "0 1 2 3 ");
    /* Of two positive samples, neither is 100% from their median. */
    assert_says(0, VARYING "--precision 100% --out narrow", "up to 30");
    assert_column("narrow", "repeat", "0 1 ");
}

static void parts_share_the_trials_and_keep_rivals_together(void **state) {
    (void)state;
    json_auto_t *one =
        poolbench_json("sweep -n --json --pool faithful,fast --core 1..3 --part 1/2");
    json_auto_t *two =
        poolbench_json("sweep -n --json --pool faithful,fast --core 1..3 --part 2/2");
    assert_int_equal(number_at(one, "points"), 4);
    assert_int_equal(number_at(two, "points"), 2);
    assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
}

static void slurm_gets_no_script_that_would_fail_on_the_nodes(void **state) {
    (void)state;
    assert_says(2, "sweep --core 1,2 --figures pie --slurm 2 --dry-run", "pie");
}

static void a_switch_may_stand_before_the_script(void **state) {
    (void)state;
    write_file("s.yaml", "capacity: unbounded\ncore: 1\nmax: 1, 2\n");
    json_auto_t *bare = poolbench_json("sweep -n --json --measure-all s.yaml");
    json_auto_t *valued = poolbench_json("sweep -n --json --measure-all no s.yaml");
    assert_int_equal(number_at(bare, "points"), 2);
    assert_int_equal(number_at(valued, "points"), 1);
}

static void a_script_names_its_folder(void **state) {
    (void)state;
    write_file("cpus-1.5.yaml", "repeat: 1\n");
    assert_says(0, BRIEF "cpus-1.5.yaml", "out/cpus-1.5/report.html");
}

static void every_shipped_sweep_plans(void **state) {
    (void)state;
    json_auto_t *offer = poolbench_json("list --json");
    json_t *sweeps = json_at(offer, "sweeps");
    assert_true(json_array_size(sweeps) > 0);
    for (size_t i = 0; i < json_array_size(sweeps); i++) {
        const char *name = json_string_value(json_at(json_array_get(sweeps, i), "name"));
        g_autofree char *arguments = g_strconcat("sweep --dry-run --json ", name, NULL);
        json_auto_t *plan = poolbench_json(arguments);
        assert_true(number_at(plan, "trials") > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(runs_a_script_with_flags_over_it),
        scratch_test(a_quoted_comma_does_not_end_a_figure),
        scratch_test(the_seed_fixes_the_order),
        scratch_test(resumes_after_a_torn_line),
        scratch_test(keeps_a_folder_to_one_sweep),
        scratch_test(every_trial_plays_the_log_as_it_was_first_read),
        scratch_test(refuses_a_folder_in_use),
        scratch_test(goes_on_past_a_crash),
        scratch_test(a_failed_write_loses_nothing),
        scratch_test(repeats_until_narrow_or_capped),
        scratch_test(parts_share_the_trials_and_keep_rivals_together),
        scratch_test(slurm_gets_no_script_that_would_fail_on_the_nodes),
        scratch_test(a_switch_may_stand_before_the_script),
        scratch_test(a_script_names_its_folder),
        scratch_test(every_shipped_sweep_plans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
