/* `poolbench tune`, as a user runs it. Targets that real runs must meet are loose enough for a
 * loaded machine. */
#include "tests/bench/support.h"

#define MODEL_ONLY "tune --simulate --overheads none --budget 2s "

static const char *text_at(json_t *json, const char *path) {
    return json_string_value(json_at(json, path));
}

static void confirms_advice_that_run_accepts(void **state) {
    (void)state;
    json_auto_t *answer = poolbench_json("tune --json --block 2ms --rate 2000/s --slo p50=5s "
                                         "--duration 200ms --warmup 0 --repeat 1");
    assert_true(json_is_true(json_at(answer, "feasible")));
    assert_true(json_is_true(json_at(answer, "confirmed")));
    assert_true(number_at(answer, "recommended.max") >= 5);
    assert_true(json_is_false(json_at(answer, "measured.simulated")));
    assert_true(json_is_true(json_at(answer, "predicted.simulated")));
    assert_string_equal(text_at(answer, "measured.settings.rate"), "2400/s");

    g_autoptr(GString) command = g_string_new("run --rate 100/s --duration 10ms --repeat 1");
    const char *name;
    json_t *value;
    json_object_foreach(json_at(answer, "recommended"), name, value) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
        g_string_append_printf(command, " --%s %s", name, text);
    }
    finished_free(poolbench(0, command->str));
}

/* The plug-in is quick when it is profiled alone, and slow in the pool. */
static void real_runs_overrule_the_model(void **state) {
    (void)state;
    g_autoptr(finished) done =
        poolbench(1, "tune --json --plugin $SLOW_IN_COMPANY --block 1ms --rate 2000/s "
                     "--slo p50=15ms --duration 100ms --warmup 0 --repeat 1 --budget 8s");
    json_auto_t *answer = json_loads(done->out, 0, NULL);
    assert_true(json_is_false(json_at(answer, "feasible")));
    assert_true(json_is_false(json_at(answer, "confirmed")));
    assert_true(json_is_null(json_at(answer, "recommended")));
}

static void says_what_it_could_not_confirm(void **state) {
    (void)state;
    json_auto_t *large = poolbench_json("tune --json --budget 2s --cpus 4096 --cpu 10ms "
                                        "--rate 1000/s --slo p99=1s");
    assert_true(json_is_false(json_at(large, "confirmed")));
    assert_true(json_is_null(json_at(large, "measured")));
    assert_contains(text_at(large, "confirmation"), "cpus is 4096");

    g_autoptr(finished) rare =
        poolbench(0, "tune --budget 1s --block 1ms --rate 10/s --slo p99=9s");
    assert_contains(rare->out, "too few samples");

    write_file("long.csv", "arrival_s,duration_ms\n0,5\n500,5\n500.01,5\n900,5\n");
    g_autoptr(finished) log = poolbench(0, "tune --budget 1s --log long.csv --slo p99=9s");
    assert_contains(log->out, "outlasts the budget");
    assert_contains(log->out, "as a whole");
}

static void fixed_settings_stay_and_reach_every_format(void **state) {
    (void)state;
    g_autoptr(finished) done =
        poolbench(0, MODEL_ONLY "--block 1ms --rate 1000/s --slo p99=50ms --core 3 --max 7 "
                                "--capacity 33 --reject caller-runs --keep-alive 1500ms");
    assert_contains(done->out, "Use core 3, max 7, capacity 33");
    assert_contains(done->out, ".keep_alive_ns = TPE_MILLISECONDS(1500)");
    assert_contains(done->out, "(3, 7, 1500, TimeUnit.MILLISECONDS, new ArrayBlockingQueue<>(33)");
    assert_contains(done->out, "CallerRunsPolicy");
    assert_contains(done->out, "No snippet for Tomcat: it lacks the caller-runs policy");
    assert_contains(done->out, "Not confirmed");
}

static void pastes_the_pool_that_was_tried(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--pool fast", ".variant = &tpe_fast}"},
        {"--growth threads-first --counts locked",
         "{.counts = &tpe_counts_locked, .growth = &tpe_growth_threads_first}"},
        {"--queue linked", ".queue = TPE_QUEUE_LINKED, .capacity = 9"},
        {"--queue linked", "new LinkedBlockingQueue<>(9)"},
        {"--queue list", ".queue_type = &list_queue"},
        {"--prestart --core-timeout", "allowCoreThreadTimeOut(true)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command =
            g_strconcat(MODEL_ONLY "--rate 1000/s --slo p99=1s --core 1 --max 1 --capacity 9 ",
                        cases[i][0], NULL);
        g_autoptr(finished) done = poolbench(0, command);
        assert_contains(done->out, cases[i][1]);
    }
}

/* One task in 50 takes 30 ms, and the rest 1 ms. */
static void sizes_for_the_percentile_that_is_asked(void **state) {
    (void)state;
#define TWO_KINDS MODEL_ONLY "--json --block bimodal:1ms:30ms:2% --rate 1000/s "
    json_auto_t *usual = poolbench_json(TWO_KINDS "--slo p95=5ms");
    assert_in_range(number_at(usual, "predicted.latency_ns.p95"), 1e6, 5e6);
    json_auto_t *rare = poolbench_json(TWO_KINDS "--slo p99.9=40ms");
    assert_in_range(number_at(rare, "predicted.latency_ns.p999"), 29e6, 40e6);
    finished_free(poolbench(1, TWO_KINDS "--slo p99.9=5ms"));
}

/* A hundred requests of 100 ms each. */
static void write_even_log(const char *name, int gap_ms) {
    g_autoptr(GString) log = g_string_new("arrival_ms,duration_ms\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(log, "%d,100\n", gap_ms * i);
    write_file(name, log->str);
}

static void warns_of_a_pool_that_only_outlasts_its_log(void **state) {
    (void)state;
    write_even_log("short.csv", 10);
    g_autoptr(finished) small = poolbench(0, MODEL_ONLY "--log short.csv --slo p99=9s --max 11");
    assert_contains(small->out, "behind");
    g_autoptr(finished) ample = poolbench(0, MODEL_ONLY "--log short.csv --slo p99=9s --max 20");
    assert_null(strstr(ample->out, "behind"));
}

static void warns_of_a_log_from_one_thread(void **state) {
    (void)state;
    write_even_log("one.csv", 101);
    g_autoptr(finished) recorded = poolbench(0, MODEL_ONLY "--log one.csv --slo p99=1s");
    assert_contains(recorded->out, "overlap");
    g_autoptr(finished) scaled =
        poolbench(0, MODEL_ONLY "--log one.csv --slo p99=1s --log-speed 9");
    assert_null(strstr(scaled->out, "overlap"));
}

static void an_impossible_target_fails_with_its_bottleneck(void **state) {
    (void)state;
    g_autoptr(finished) done =
        poolbench(1, MODEL_ONLY "--json --lock 2ms --rate 1000/s --slo p99=1s");
    json_auto_t *answer = json_loads(done->out, 0, NULL);
    assert_true(json_is_false(json_at(answer, "feasible")));
    assert_string_equal(text_at(answer, "bottleneck"), "lock");
    assert_in_range(number_at(answer, "nearest.load.rate_per_s"), 400, 500);
}

/* Twenty threads would just fill four CPUs, if they never met there. */
static void with_no_target_it_finds_the_knee(void **state) {
    (void)state;
    json_auto_t *answer = poolbench_json(MODEL_ONLY "--json --cpus 4 --cpu 1ms --block 4ms");
    assert_in_range(number_at(answer, "recommended.max"), 19, 25);
    assert_true(number_at(answer, "usl.r_squared") > 0.8);
}

static void writes_a_folder_that_plot_redraws(void **state) {
    (void)state;
    const char *command =
        MODEL_ONLY "--clients 20 --think 9ms --block exp:1ms --slo p90=5ms --out sized";
    finished_free(poolbench(0, command));
    g_autofree char *report = read_file("sized/report.html");
    assert_contains(report, "Use core");
    assert_contains(report, "Where p90 latency meets 5 ms");
    finished_free(poolbench(0, "plot sized"));
    g_autofree char *again = read_file("sized/report.html");
    assert_string_equal(again, report);

    g_autoptr(finished) second = poolbench(2, command);
    assert_contains(second->err, "not empty");
}

static void refuses_what_it_cannot_size(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"tune --slo p99=1ms", "flood"},
        {"tune --rate 1/s --slo p99=0", "--slo"},
        {"tune --rate 1/s --capacity unbounded", "bounded"},
        {"tune --rate 1/s --pool thread-per-task", "no max"},
        {"tune --rate 1/s --core 4 --max 2", "above max"},
        {"tune --rate 1/s --slo p99=1s --slo p50=1ms", "one target"},
        {"tune --rate 1/s --arrival ramp:9/s", "give --duration"},
        {"tune --clients 9000", "limit of 10000"},
        {"tune --rate 9000/s --arrival bursts:1h:24h --slo p99=1s", "give --budget"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_says(2, cases[i][0], cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(confirms_advice_that_run_accepts),
        scratch_test(real_runs_overrule_the_model),
        scratch_test(says_what_it_could_not_confirm),
        scratch_test(fixed_settings_stay_and_reach_every_format),
        scratch_test(pastes_the_pool_that_was_tried),
        scratch_test(sizes_for_the_percentile_that_is_asked),
        scratch_test(warns_of_a_pool_that_only_outlasts_its_log),
        scratch_test(warns_of_a_log_from_one_thread),
        scratch_test(an_impossible_target_fails_with_its_bottleneck),
        scratch_test(with_no_target_it_finds_the_knee),
        scratch_test(writes_a_folder_that_plot_redraws),
        scratch_test(refuses_what_it_cannot_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
