/* `poolbench tune`, as a user runs it. */
#include "tests/bench/tune/answers.h"

/* Each task of the run gets a new thread, so none queues however slow the machine is. */
static void confirms_advice_that_run_accepts(void **state) {
    (void)state;
    json_auto_t *answer =
        any_answer("tune --json --block 2ms --rate 500/s --slo p50=60s --core 200 "
                   "--duration 200ms --warmup 0 --repeat 1 " UNHURRIED);
    assert_true(json_is_true(json_at(answer, "feasible")));
    assert_true(json_is_true(json_at(answer, "confirmed")));
    assert_true(json_is_false(json_at(answer, "measured.simulated")));
    assert_true(json_is_true(json_at(answer, "predicted.simulated")));
    assert_string_equal(text_at(answer, "measured.settings.rate"), "600/s");

    g_autofree char *flags = advice_as_flags(answer);
    g_autofree char *command =
        g_strconcat("run --rate 100/s --duration 10ms --repeat 1", flags, NULL);
    finished_free(poolbench(0, command));
}

/* The plug-in is quick when it is profiled alone, and slow in the pool. */
static void real_runs_overrule_the_model(void **state) {
    (void)state;
    json_auto_t *answer =
        any_answer("tune --json --plugin $SLOW_IN_COMPANY --block 1ms --rate 2000/s "
                   "--slo p50=15ms --duration 100ms --warmup 0 --repeat 1 " UNHURRIED);
    assert_true(json_is_false(json_at(answer, "feasible")));
}

/* No real thread wakes as soon as an ideal one, so every real run misses. */
static void runs_that_miss_in_a_crowd_leave_the_advice_alone(void **state) {
    (void)state;
#define ON_ONE_CPU                                                                                 \
    "taskset -c $(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status) "
#define TOO_QUICK                                                                                  \
    "tune --json --overheads none --block 100ns --rate 2000/s --slo p50=200ns --duration 300ms "   \
    "--warmup 0 --repeat 1 " UNHURRIED
    json_auto_t *modelled = poolbench_json(TOO_QUICK "--simulate");
    g_autoptr(finished) done =
        shell(ON_ONE_CPU "yes >/dev/null & " ON_ONE_CPU "\"$POOLBENCH\" " TOO_QUICK "; kill $!");
    json_auto_t *crowded = json_loads(done->out, 0, NULL);
    assert_contains(text_at(crowded, "confirmation"), "Not confirmed: other processes took");
    assert_true(json_equal(json_at(crowded, "recommended"), json_at(modelled, "recommended")));
}

static void says_what_it_could_not_confirm(void **state) {
    (void)state;
    json_auto_t *large = poolbench_json("tune --json --budget 2s --cpus 4096 --cpu 10ms "
                                        "--rate 1000/s --slo p99=1s");
    assert_true(json_is_false(json_at(large, "confirmed")));
    assert_true(json_is_null(json_at(large, "measured")));
    assert_contains(text_at(large, "confirmation"), "cpus is 4096");

    g_autoptr(finished) rare =
        poolbench(0, "tune --budget 1s --block 1ms --rate 10/s --slo p99=90s");
    assert_contains(rare->out, "too few samples");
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
        g_autofree char *command = g_strconcat(
            MODEL_ONLY "--block 1us --rate 1000/s --slo p99=1s --core 1 --max 1 --capacity 9 ",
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

/* The log keeps ten threads busy, though fewer would be done with it well within the target. */
static void a_short_log_stands_for_a_load_that_goes_on(void **state) {
    (void)state;
    write_even_log("short.csv", 10);
#define SHORT_LOG MODEL_ONLY "--json --log short.csv --slo p99=9s "
    json_auto_t *bare = poolbench_json(SHORT_LOG "--headroom 0%"),
                *usual = poolbench_json(SHORT_LOG);
    assert_in_range(number_at(bare, "recommended.max"), 10, 11);
    assert_int_equal(number_at(usual, "recommended.max"), 15);
    finished_free(poolbench(1, SHORT_LOG "--headroom 0% --max 9"));
}

/* Ten minutes of many light requests, with a minute of few heavy ones that keep 20 threads busy. */
static void a_long_log_is_confirmed_on_its_hardest_stretch(void **state) {
    (void)state;
    g_autoptr(GString) log = g_string_new("arrival_ms,duration_ms\n");
    for (int ms = 0; ms < 600000; ms += ms / 60000 == 7 ? 5 : 2)
        g_string_append_printf(log, "%d,%d\n", ms, ms / 60000 == 7 ? 100 : 4);
    write_file("long.csv", log->str);
#define LONG_LOG "--json --log long.csv --slo p99=2s --headroom 0% "
    json_auto_t *modelled = poolbench_json("tune --budget 9s " IDEAL LONG_LOG);
    assert_in_range(number_at(modelled, "recommended.max"), 20, 23);
    assert_true(number_at(modelled, "predicted.service_ns.p50") > 99e6);

    /* Only a short budget gives a short stretch, and a slow machine may spend it on the search. */
    json_auto_t *answer =
        any_answer("tune --budget 6s --core 40 --max 40 --capacity 5000 " LONG_LOG);
    bool ran = json_is_object(json_at(answer, "measured"));
    const char *status = text_at(answer, "confirmation");
    bool cut_short = strstr(status, "the budget ran out") || strstr(status, "other processes took");
    assert_true(ran ? strstr(status, "hardest") != NULL : cut_short);
    assert_true(json_is_true(json_at(answer, "confirmed")) ||
                json_is_false(json_at(answer, "feasible")) || cut_short);
    assert_true(!ran || number_at(answer, "measured.service_ns.p50") > 99e6);
}

static void headroom_covers_slower_tasks_where_any_pool_can(void **state) {
    (void)state;
#define TEN_BUSY MODEL_ONLY "--json --block 100ms --rate 100/s --arrival even --headroom 50% "
    json_auto_t *both = poolbench_json(TEN_BUSY "--slo p99=200ms");
    assert_int_equal(number_at(both, "recommended.max"), 23);
    assert_float_equal(number_at(both, "predicted.service_ns.mean"), 150e6, 1e3);
    json_auto_t *rate = poolbench_json(TEN_BUSY "--slo p99=140ms");
    assert_int_equal(number_at(rate, "recommended.max"), 16);
    assert_contains(text_at(rate, "caveat"), "the rate alone");
    finished_free(poolbench(1, TEN_BUSY "--slo p99=200ms --max 20"));
}

/* Three threads serve the quick tasks. The slow ones in service are Poisson with mean 2: there are
 * more than five of them 1.7% of the time, and more than seven 0.11%. */
static void advice_holds_through_tasks_that_no_run_would_meet(void **state) {
    (void)state;
    json_auto_t *answer =
        poolbench_json(MODEL_ONLY "--json --rate 1000/s --headroom 0% --slo p99=30ms "
                                  "--block bimodal:2.5ms:20000s:0.00001%");
    assert_in_range(number_at(answer, "recommended.max"), 9, 11);
    assert_int_equal(number_at(answer, "recommended.core"), number_at(answer, "recommended.max"));
}

static void a_logged_duration_holds_all_that_a_request_did(void **state) {
    (void)state;
    static const char *const parts[] = {"--downstream 8 --downstream-time 70ms", "--cpu 30ms",
                                        "--lock 5ms --cpu-share 10%", "--lock 5ms --cpu 1ms"};
    write_even_log("even.csv", 200);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *command = g_strconcat(
            "simulate --json --repeat 1 --overheads none --log even.csv ", parts[i], NULL);
        json_auto_t *record = poolbench_json(command);
        assert_float_equal(number_at(record, "service_ns.mean"), 100e6, 1e3);
    }
    assert_says(2, "simulate --log even.csv --downstream 8 --downstream-time 101ms", "cannot hold");
}

/* The target is near the tasks' own p99, where a short run's luck decides. */
static void figures_agree_with_the_verdict(void **state) {
    (void)state;
    for (int ms = 44; ms <= 52; ms += 2) {
        g_autofree char *command =
            g_strdup_printf(MODEL_ONLY "--json --block exp:10ms --rate 300/s --slo p99=%dms", ms);
        json_auto_t *answer = any_answer(command);
        bool feasible = json_is_true(json_at(answer, "feasible"));
        assert_true(ms == 46 || feasible == (ms > 46));
        assert_true(!feasible || number_at(answer, "predicted.latency_ns.p99") <= ms * 1e6);
        assert_true(!feasible || json_is_false(json_at(answer, "predicted.overloaded")));
    }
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
    assert_contains(report, "new ThreadPoolExecutor(");
    assert_contains(report, "With 20% headroom, the pool must carry 24 clients");
    assert_contains(report, "<strong class=\"mark\">advised</strong>");
    g_autofree char *map = read_file("sized/plots/01-region-p90-by-max.svg");
    assert_contains(map, "advised");
    assert_contains(report, "Where p90 latency meets 5 ms");
    finished_free(poolbench(0, "plot sized"));
    g_autofree char *again = read_file("sized/report.html");
    assert_string_equal(again, report);

    g_autoptr(finished) second = poolbench(2, command);
    assert_contains(second->err, "not empty");
}

static void the_grid_has_the_figure_of_the_table(void **state) {
    (void)state;
    g_autoptr(finished) done =
        poolbench(0, MODEL_ONLY "--block exp:8ms --rate 1000/s --slo p99=60ms --out sized");
    g_autofree char *page = read_file("sized/report.html");
    /* The advised pool is a row of the candidates, of the grid and of the other loads. */
    g_auto(GStrv) rows = g_strsplit(page, "<strong class=\"mark\">", 0);
    const char *label = "\np99 latency", *table = strstr(done->out, label);
    assert_non_null(table);
    g_autofree char *p99 = g_strdup_printf("%.1f", g_ascii_strtod(table + strlen(label), NULL));
    unsigned advised = 0;
    for (char **row = rows + 1; *row; row++) {
        if (!g_str_has_prefix(*row, "advised") && !g_str_has_prefix(*row, "sized for"))
            continue;
        assert_non_null(g_strstr_len(*row, strstr(*row, "</tr>") - *row, p99));
        advised++;
    }
    assert_int_equal(advised, 3);
}

/* The rough run of this pool meets the target by luck. */
static void the_grid_has_the_figure_of_one_thread_fewer(void **state) {
    (void)state;
    g_autoptr(finished) done = poolbench(
        0, "tune --json --simulate --overheads none --cpus 4 --block exp:8ms --rate 2000/s "
           "--slo p99=60ms --out sized " UNHURRIED);
    json_auto_t *answer = json_loads(done->out, 0, NULL);
    const char *lead = "p99 would be ", *said = strstr(text_at(answer, "reason"), lead);
    assert_non_null(said);
    g_autofree char *p99 = g_strdup_printf(">%.1f ms<", g_ascii_strtod(said + strlen(lead), NULL));
    g_autofree char *grid = read_file("sized/plots/01-region-p99-by-max.svg");
    assert_contains(grid, p99);
}

static void refuses_what_it_cannot_size(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"tune --slo p99=1ms", "flood"},
        {"tune --rate 1/s --slo p99=0", "--slo"},
        {"tune --rate 1/s --capacity unbounded", "bounded"},
        {"tune --rate 1/s --pool thread-per-task", "no max"},
        {"tune --rate 1/s --core 4 --max 2", "above max"},
        {"tune --rate 1/s --arrival ramp:9/s", "give --duration"},
        {"tune --clients 9000", "limit of 10000"},
        {"tune --rate 2000/s --slo p99=50ms", "say what a task costs"},
        {"tune --log arrivals.csv --slo p99=50ms", "say what a task costs"},
        {"tune --block 1ms --rate 900/s --arrival bursts:1h:24h --slo p99=1s", "give --budget"},
    };
    write_file("arrivals.csv", "arrival_ms\n0\n5\n9\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_says(2, cases[i][0], cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(confirms_advice_that_run_accepts),
        scratch_test(real_runs_overrule_the_model),
        scratch_test(runs_that_miss_in_a_crowd_leave_the_advice_alone),
        scratch_test(says_what_it_could_not_confirm),
        scratch_test(fixed_settings_stay_and_reach_every_format),
        scratch_test(pastes_the_pool_that_was_tried),
        scratch_test(sizes_for_the_percentile_that_is_asked),
        scratch_test(a_short_log_stands_for_a_load_that_goes_on),
        scratch_test(a_long_log_is_confirmed_on_its_hardest_stretch),
        scratch_test(headroom_covers_slower_tasks_where_any_pool_can),
        scratch_test(advice_holds_through_tasks_that_no_run_would_meet),
        scratch_test(a_logged_duration_holds_all_that_a_request_did),
        scratch_test(figures_agree_with_the_verdict),
        scratch_test(warns_of_a_log_from_one_thread),
        scratch_test(an_impossible_target_fails_with_its_bottleneck),
        scratch_test(with_no_target_it_finds_the_knee),
        scratch_test(writes_a_folder_that_plot_redraws),
        scratch_test(the_grid_has_the_figure_of_the_table),
        scratch_test(the_grid_has_the_figure_of_one_thread_fewer),
        scratch_test(refuses_what_it_cannot_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
