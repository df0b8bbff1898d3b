/* Scenarios from outside: scripts, dotted flags, targets, and what the records show of them. */
#include "tests/bench/support.h"

#include <math.h>

#define SIMULATE "simulate --overheads none --repeat 1 "
#define SWEEP "sweep --simulate --overheads none --duration 5s --out out "

/* Nothing ever waits, so each latency is the sum of its steps. */
static const char service[] = "rate: 20/s\n"
                              "arrival: even\n"
                              "pools:\n"
                              "  web:\n"
                              "    preset: tomcat\n"
                              "  inner:\n"
                              "    core: 12\n"
                              "resources:\n"
                              "  db: 8\n"
                              "classes:\n"
                              "  item:\n"
                              "    share: 75%\n"
                              "    steps:\n"
                              "      - cpu: 1ms\n"
                              "      - hold: db\n"
                              "        for: 10ms\n"
                              "  report:\n"
                              "    share: 25%\n"
                              "    steps:\n"
                              "      - call: part\n"
                              "        count: 3\n"
                              "  part:\n"
                              "    pool: inner\n"
                              "    steps:\n"
                              "      - block: 30ms\n";

static void write_service(const char *from, const char *to) {
    g_autoptr(GString) text = g_string_new(service);
    if (from)
        assert_int_equal(g_string_replace(text, from, to, 1), 1);
    write_file("s.yaml", text->str);
}

static void assert_ms(json_t *result, const char *path, double ms) {
    assert_float_equal(number_at(result, path) / 1e6, ms, ms / 100);
}

static const char *setting(json_t *result, const char *name) {
    const char *text = json_string_value(json_object_get(json_at(result, "settings"), name));
    return text ? text : "unset";
}

static void plays_what_the_script_says(void **state) {
    (void)state;
    write_service(NULL, NULL);
    json_auto_t *result = poolbench_json(SIMULATE "s.yaml --json --duration 200s");
    assert_ms(result, "classes.item.latency_ns.p99", 11);
    assert_ms(result, "classes.report.latency_ns.p99", 30);
    double reports = number_at(result, "classes.report.requests");
    assert_float_equal(reports / number_at(result, "requests"), 0.25, 0.03);
    assert_true(number_at(result, "pools.inner.completed") == 3 * reports);
    assert_string_equal(setting(result, "pools.web.max"), "200");
    assert_string_equal(setting(result, "pools.inner.max"), "12");
    assert_string_equal(setting(result, "core"), "unset");

    g_autoptr(finished) table = poolbench(0, SIMULATE "s.yaml");
    assert_true(g_regex_match_simple("^report .* 30.0 ms", table->out, G_REGEX_MULTILINE, 0));
    assert_contains(table->out, "\ninner ");
    json_auto_t *shop = poolbench_json(SIMULATE "\"$EXAMPLES/scenarios/shop.yaml\" --json");
    assert_true(number_at(shop, "classes.section.completed") > 0);
}

static void flow_style_and_flags_say_the_same(void **state) {
    (void)state;
    write_service(NULL, NULL);
    write_file("flow.yaml",
               "{classes: {item: {steps: [{cpu: 1ms}, {for: 10ms, hold: db}], share: 75%},\n"
               " report: {share: 25%, steps: [{call: part, count: 3}]},\n"
               " part: {pool: inner, steps: [block: 30ms]}}, pools.inner.core: 12, rate: 20/s,\n"
               " Pools: {web: {preset: tomcat}, inner: }, resources: {db: 8}, arrival: even}\n");
    json_auto_t *block = poolbench_json(SIMULATE "s.yaml --json");
    json_auto_t *flow = poolbench_json(SIMULATE "--json flow.yaml");
    json_auto_t *flags = poolbench_json(
        SIMULATE "--json --rate 20/s --arrival even --pools.web.preset tomcat --resources.db=8 "
                 "--pools.inner.core 12 --classes.item.share 75% --classes.item.steps.1.cpu 1ms "
                 "--classes.item.steps.2.hold db --classes.item.steps.2.for 10ms "
                 "--classes.report.share 25% --classes.report.steps.1.call part "
                 "--classes.report.steps.1.count 3 --classes.part.pool inner "
                 "--classes.part.steps.1.block 30ms");
    assert_true(json_equal(block, flow));
    assert_true(json_equal(block, flags));
}

static void flags_win_over_the_script(void **state) {
    (void)state;
    write_service(NULL, NULL);
    json_auto_t *result = poolbench_json(
        SIMULATE "--pools.inner.prestart s.yaml --json --classes.item.steps.2.for 4ms --slowdown 2 "
                 "--pools.inner.core 3 --classes.item.share 40% --expire 1s --pools.web.expire 2s");
    assert_ms(result, "classes.item.latency_ns.p50", 1 + 2 * 4);
    assert_ms(result, "classes.part.service_ns.p50", 2 * 30);
    assert_true(number_at(result, "pools.inner.largest_pool") == 3);
    assert_string_equal(setting(result, "classes.report.share"), "60%");
    assert_string_equal(setting(result, "pools.inner.prestart"), "yes");
    assert_string_equal(setting(result, "pools.inner.expire"), "1s");
    assert_string_equal(setting(result, "pools.web.expire"), "2s");

    assert_says(0, SIMULATE "s.yaml --core 9 --pools.web.core 4", "core has no effect here");
    assert_says(0, SIMULATE "s.yaml --classes.part.pool web", "pools.inner has no effect here");
    assert_says(2, SIMULATE "s.yaml --pools.wbe.max 9", "--pools.wbe.max: there is no pool 'wbe'");
    assert_says(2, SIMULATE "s.yaml --pools.web.max 10..12", "are for a sweep");
    assert_says(2, SIMULATE "s.yaml --pools.web.max", "the value is missing");
    assert_says(2, SIMULATE "s.yaml --classes.item.steps.0.cpu 1ms", "numbered from 1");
    assert_says(2, SIMULATE "s.yaml --classes.item.steps.4.cpu 1ms",
                "steps.3: the step is missing");
}

static void a_case_replaces_whole_lists_of_steps(void **state) {
    (void)state;
    write_service("      - block: 30ms\n", "      - block: 30ms\n---\ncase: a\n---\ncase: b\n"
                                           "classes: {item: {steps: [block: 5ms]}}\n");
    assert_says(2, SIMULATE "s.yaml", "2 cases");
    json_auto_t *result = poolbench_json(SIMULATE "s.yaml --case b --json");
    assert_ms(result, "classes.item.latency_ns.max", 5);
}

static void a_bad_scenario_names_its_line(void **state) {
    (void)state;
    static const char *const slips[][3] = {
        {"hold: db", "hold: dbs",
         ":15: classes.item.steps.2.hold: there is no resource 'dbs'; did"},
        {"call: part", "call: prat", ":20: classes.report.steps.1.call: there is no class 'prat'"},
        {"pool: inner", "pool: iner", ":23: classes.part.pool: there is no pool 'iner'; did you"},
        {"core: 12", "coer: 12", ":7: pools.inner: a pool has no setting 'coer'; did you mean"},
        {"core: 12", "core: many", ":7: pools.inner.core: cannot read 'many'"},
        {"core: 12", "core: 12\n    max: 3", ":7: pools.inner.core: 12 is above max"},
        {"core: 12", "pool: fats", ":7: pools.inner.pool: cannot read 'fats'"},
        {"resources:", "resource:", ":8: there is no setting 'resource'; did you mean 'resources'"},
        {"db: 8", "db: 0", ":9: resources.db: '0' is too small"},
        {"25%", "20%", ":10: classes: the shares add up to 95%"},
        {"block: 30ms", "call: part",
         ":25: classes.part.steps.1.call: the class 'part' calls itself"},
        {"block: 30ms", "call: report", ":25: classes.part.steps.1.call: the class 'report' calls"},
        {"block: 30ms", "block: pareto:1ms:0.5", ":24: classes.part.steps"},
        {"call: part", "call: report",
         ":20: classes.report.steps.1.call: the class 'report' calls"},
        {"  inner:", "  web:", ":6: pools.web: already set at s.yaml:4"},
        {"db: 8", "db: 8\n  db: 9", ":10: resources.db: already set"},
        {"count: 3", "count: 3\n        count: 4", ":22: classes.report.steps.1.count: already"},
        {"arrival: even", "block: 1ms", ":2: block: cannot be combined with classes"},
        {"count: 3", "count: 257", ":21: classes.report.steps.1.count: '257' is past the limit"},
        {"count: 3", "for: 3ms", ":21: classes.report.steps.1.for: goes only with `hold`"},
        {"        for: 10ms\n", "", ":15: classes.item.steps.2.hold: needs `for`"},
        {"- hold: db", "  hold: db", ":15: classes.item.steps.1.hold: the step already has `cpu`"},
        {"- block: 30ms", "block: 30ms", ":25: classes.part.steps: expected a list"},
        {"core: 12", "core: &a [1, *a]", ":7: a script has no aliases"},
        {"core: 12", "core: [[[[1]]]]", ":7: pools.inner.core: nesting is past the limit"},
        {"share: 75%", "share: 75%\n    slo: p98=1s", ":13: classes.item.slo: cannot read"},
        {"pools:", "pools:\n  a:\n  b:\n  c:\n  d:\n  e:\n  f:\n  g:", ":13: pools.inner: is past"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        write_service(slips[i][0], slips[i][1]);
        g_autofree char *message = g_strconcat("s.yaml", slips[i][2], NULL);
        assert_says(2, SIMULATE "s.yaml", message);
    }
    g_autoptr(GString) steps = g_string_new("- block: 30ms");
    for (int i = 0; i < 16; i++)
        g_string_append(steps, "\n      - cpu: 1us");
    write_service("- block: 30ms", steps->str);
    assert_says(2, SIMULATE "s.yaml", "s.yaml:41: classes.part.steps: they are numbered");
}

static void a_class_that_nothing_uses_gets_a_warning(void **state) {
    (void)state;
    write_service("call: part", "call: item");
    assert_says(0, SIMULATE "s.yaml", "classes.part has no effect here: it needs a share");
    write_service(NULL, NULL);
    g_autoptr(finished) used = poolbench(0, SIMULATE "s.yaml --classes.report.share 0%");
    assert_null(strstr(used->err, "no effect"));
}

static void attempts_leave_out_the_called_tasks_of_a_class(void **state) {
    (void)state;
    write_service("    pool: inner\n", "    pool: inner\n    share: 0%\n");
#define MIXED "s.yaml --json --classes.part.share 40% --timeout 5ms --retries 1 --duration 1s"
    const char *const commands[] = {SIMULATE MIXED, "run --repeat 1 " MIXED};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        json_auto_t *result = poolbench_json(commands[i]);
        double attempts = number_at(result, "classes.part.attempts");
        assert_true(attempts > 0 && attempts == 2 * number_at(result, "classes.part.requests"));
        assert_true(attempts < number_at(result, "classes.part.offered"));
        assert_true(attempts == number_at(result, "pools.inner.attempts"));
        assert_true(attempts + number_at(result, "pools.web.attempts") ==
                    number_at(result, "attempts"));
    }
}

static void every_target_must_hold(void **state) {
    (void)state;
    write_service("share: 75%", "share: 75%\n    slo: p50=12ms, p99=10ms");
    assert_says(1, SIMULATE "s.yaml", "item:p99=10ms is not met: simulated 11.0 ms");
    assert_says(0, SIMULATE "s.yaml --slo item:p99=12ms --slo p99=31ms", "");
    assert_says(1, SIMULATE "s.yaml --slo item:p99=12ms --slo max=29ms --slo max=1s", "max=29ms");
    assert_says(1, SIMULATE "s.yaml --slo item:p99=12ms,report:p50:20ms", "report:p50=20ms is not");
    assert_says(2, SIMULATE "s.yaml --slo iten:p99=1s", "--slo: there is no class 'iten'; did you");
}

static void the_labels_of_a_log_are_classes(void **state) {
    (void)state;
    g_autoptr(GString) log = g_string_new("timeStamp,elapsed,label,success\n");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(log, "%lld,%s,true\n", 1700000000000LL + 100LL * i,
                               i % 3 ? "7,/item" : "60,/report");
    write_file("shop.jtl", log->str);
    write_file("s.yaml", "classes:\n  /report: {slo: p99=50ms}\n");
    json_auto_t *result =
        poolbench_json(SIMULATE "--log shop.jtl --log-from 1s --slo /item:p99=8ms --json");
    assert_ms(result, "classes./item.latency_ns.max", 7);
    assert_ms(result, "classes./report.latency_ns.mean", 60);
    assert_true(number_at(result, "classes./report.requests") == 96);
    assert_says(1, SIMULATE "--log shop.jtl s.yaml", "/report:p99=50ms is not met");
    assert_says(2, SIMULATE "--log shop.jtl --slo /itme:p99=1s", "did you mean '/item'");
}

static void the_only_label_of_a_log_is_a_class_too(void **state) {
    (void)state;
    write_file("one.jtl", "timeStamp,elapsed,label,success\n1700000000000,7,/item,true\n"
                          "1700000000050,7,/item,true\n1700000000100,7,/item,true\n");
    const char *const commands[] = {SIMULATE "--log one.jtl --json",
                                    "run --repeat 1 --log one.jtl --json"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        json_auto_t *result = poolbench_json(commands[i]);
        assert_true(number_at(result, "classes./item.requests") == 3);
        assert_true(number_at(result, "classes./item.latency_ns.p99") ==
                    number_at(result, "latency_ns.p99"));
    }
    write_file("none.jtl", "timeStamp,elapsed,label,success\n1700000000000,7,,true\n"
                           "1700000000050,7,,true\n");
    json_auto_t *unlabelled = poolbench_json(SIMULATE "--log none.jtl --json");
    assert_null(json_object_get(unlabelled, "classes"));
}

static void dotted_names_are_axes(void **state) {
    (void)state;
    write_service("core: 12", "core: 1, 3");
#define AXES SWEEP "s.yaml --repeat 2 --classes.item.share 50%,90% --rate 2/s --duration 50s "
    json_auto_t *sweep = poolbench_json(AXES "--json --figures 'lines y=classes.report.p99'");
    json_t *points = json_at(sweep, "points");
    assert_int_equal(json_array_size(points), 4);
    assert_ms(json_array_get(points, 0), "classes.report.latency_ns.p50", 90);
    assert_ms(json_array_get(points, 3), "classes.report.latency_ns.p50", 30);
    assert_string_equal(setting(json_array_get(points, 3), "classes.report.share"), "10%");
    g_autofree char *csv = read_file("out/summary.csv");
    assert_contains(csv, ",pools.inner.core,");
    assert_contains(csv, ",classes.report.latency_ns.p99,classes.report.latency_ns.p99.low,");
    g_autoptr(finished) drawn = shell("cat out/plots/01-lines-classes-report-p99-*.dat");
    assert_contains(drawn->out, "90000000");

    assert_says(0, AXES "--figures 'lines y=classes.report.p99'", "resuming with 8 done");
    assert_says(2, AXES "--resources.db 7", "a different sweep");
    assert_says(2, AXES "--figures 'lines y=classes.nobody.p99'", "none of the sweep's classes");
    assert_says(0, AXES "--out one --part 1/2", "");
    assert_says(0, AXES "--out two --part 2/2", "");
    assert_says(0, "merge one two --out merged", "");
    g_autoptr(finished) same = poolbench(0, "compare out merged");
    assert_contains(same->out, "pools.inner.core=3 classes.item.share=90%");
    assert_says(0, AXES "-n --classes.report.share 50%,10% 1>&2", "4 impossible points");
}

static void a_run_that_grows_for_a_rare_class_says_why(void **state) {
    (void)state;
    write_service(NULL, NULL);
    assert_says(0, "sweep s.yaml -n --slo report:p99.9=1s 1>&2", "to judge a class's target");
    g_autoptr(finished) plain = poolbench(0, "sweep s.yaml -n 1>&2");
    assert_null(strstr(plain->err, "to judge"));
}

static void a_deadlock_is_a_result(void **state) {
    (void)state;
    write_service("    pool: inner\n", "");
#define ONE_THREAD "s.yaml --json --pools.web.max 1"
    g_autoptr(finished) run = poolbench(1, SIMULATE ONE_THREAD);
    assert_contains(run->out, "\"deadlocked\"");
    assert_contains(run->err, "web -> web");
    json_auto_t *sweep = poolbench_json(SWEEP ONE_THREAD ",50 --repeat 1");
    assert_string_equal(text_at(json_array_get(json_at(sweep, "points"), 0), "status"),
                        "deadlocked");
    assert_true(number_at(json_array_get(json_at(sweep, "points"), 0), "deadlocked_at_ns") > 0);
    assert_string_equal(text_at(json_array_get(json_at(sweep, "points"), 1), "status"), "ok");
    g_autoptr(finished) told = poolbench(0, SWEEP "s.yaml --pools.web.max 1,50 --repeat 1");
    assert_contains(told->out, "deadlocked in 1 of 2");
    assert_contains(told->out, "->");
    assert_null(strstr(told->err, "gave no numbers"));
}

static void a_recovery_that_never_comes_is_null(void **state) {
    (void)state;
    json_auto_t *sweep = poolbench_json(
        "sweep --simulate --overheads none --out out --json --repeat 3 --rate 70/s --block 100ms "
        "--core 10 --queue linked --capacity 20,unbounded --timeout 1s --retries 3 --incident "
        "pause");
    json_t *bounded = json_array_get(json_at(sweep, "points"), 0);
    json_t *unbounded = json_array_get(json_at(sweep, "points"), 1);
    assert_true(number_at(bounded, "recovery_ns") < 3e9);
    assert_true(json_is_null(json_at(unbounded, "recovery_ns")));
    assert_true(number_at(unbounded, "recovered") == 0);
    assert_true(number_at(unbounded, "attempts") == number_at(unbounded, "offered"));
    assert_says(0, "plot out", "");
    g_autofree char *page = read_file("out/report.html");
    assert_contains(page, ">never<");
    assert_says(2, SIMULATE "--rate 9/s --incident pause --incident-at 9s --duration 5s",
                "the run is over after 5 s");
}

static void a_slowdown_of_nothing_gets_a_warning(void **state) {
    (void)state;
    assert_says(0, SIMULATE "--rate 20/s --cpu 1ms --incident slow:3", "incident has no effect");
    g_autoptr(finished) blocks = poolbench(0, SIMULATE "--rate 20/s --block 1ms --incident slow:3");
    assert_null(strstr(blocks->err, "no effect"));
}

static void no_time_is_no_limit(void **state) {
    (void)state;
    json_auto_t *result =
        poolbench_json(SIMULATE "--json --rate 20/s --block 1ms --timeout 0s --expire 0ms");
    assert_true(number_at(result, "failed_share") == 0);
}

static void names_stay_text(void **state) {
    (void)state;
    write_file("s.yaml",
               "rate: 20/s\n"
               "figures: [\"lines y='classes.=a, \\\"<b>`touch x`.c.p99'\"]\n"
               "pools: {'@<i>': {core: [1, 2]}}\n"
               "classes:\n"
               "  '=a, \"<b>`touch x`.c': {share: 100%, pool: '@<i>', steps: [cpu: 1ms]}\n");
    json_auto_t *sweep = poolbench_json(SWEEP "s.yaml --repeat 1 --json "
                                              "--slo '=a, \"<b>`touch x`.c:p99=1s'");
    json_t *classes = json_at(json_array_get(json_at(sweep, "points"), 0), "classes");
    assert_non_null(json_object_get(classes, "=a, \"<b>`touch x`.c"));
    g_autofree char *csv = read_file("out/summary.csv"), *page = read_file("out/report.html");
    assert_contains(csv, ",\"classes.=a, \"\"<b>`touch x`.c.requests\",");
    assert_contains(csv, ",'@<i>,");
    assert_contains(page, "&lt;b&gt;`touch x`");
    assert_null(strstr(page, "<b>`"));
    assert_null(strstr(page, "@<i>"));
    assert_false(g_file_test("x", G_FILE_TEST_EXISTS) ||
                 g_file_test("out/plots/x", G_FILE_TEST_EXISTS));
}

static void tune_takes_a_script(void **state) {
    (void)state;
    write_file("s.yaml", "rate: 100/s\nblock: 50ms\narrival: even\nslo: p99=60ms\nheadroom: 0%\n");
    json_auto_t *answer = poolbench_json("tune s.yaml --simulate --overheads none --budget 1s "
                                         "--rate 190/s --json");
    assert_true(number_at(answer, "recommended.max") == ceil(190 * 0.05));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(plays_what_the_script_says),
        scratch_test(flow_style_and_flags_say_the_same),
        scratch_test(flags_win_over_the_script),
        scratch_test(a_case_replaces_whole_lists_of_steps),
        scratch_test(a_bad_scenario_names_its_line),
        scratch_test(a_class_that_nothing_uses_gets_a_warning),
        scratch_test(attempts_leave_out_the_called_tasks_of_a_class),
        scratch_test(every_target_must_hold),
        scratch_test(the_only_label_of_a_log_is_a_class_too),
        scratch_test(the_labels_of_a_log_are_classes),
        scratch_test(dotted_names_are_axes),
        scratch_test(a_run_that_grows_for_a_rare_class_says_why),
        scratch_test(a_deadlock_is_a_result),
        scratch_test(a_recovery_that_never_comes_is_null),
        scratch_test(a_slowdown_of_nothing_gets_a_warning),
        scratch_test(no_time_is_no_limit),
        scratch_test(names_stay_text),
        scratch_test(tune_takes_a_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
