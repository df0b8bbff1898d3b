/* From a script's text to the points that it asks for. */
#include "bench/scenario/scenario.h"
#include "bench/settings/presets.h"
#include "bench/settings/script.h"
#include "bench/sweep/describe.h"
#include "bench/trial/forecast.h"
#include "tests/bench/support.h"

static harness *shared;

static sweep_plan *try_plan(const char *script, GError **error) {
    g_autoptr(GPtrArray) cases = script_parse("s.yaml", script, strlen(script), error);
    return cases ? sweep_plan_new(shared, cases, error) : NULL;
}

static sweep_plan *plan_of(const char *script) {
    g_autoptr(GError) error = NULL;
    sweep_plan *plan = try_plan(script, &error);
    if (error)
        fail_msg("%s", error->message);
    return plan;
}

/* `expected` has the values of the settings in `names`, with a bar after each point. */
static void assert_points(const char *script, const char *names, const char *expected) {
    g_autoptr(sweep_plan) plan = plan_of(script);
    g_auto(GStrv) columns = g_strsplit(names, " ", -1);
    g_autoptr(GString) table = g_string_new(NULL);
    for (unsigned i = 0; i < plan->points->len; i++) {
        for (char **name = columns; *name; name++) {
            const char *text = settings_text(&plan_point(plan, i)->point, setting_find(*name));
            g_string_append_printf(table, "%s%s", text ? text : "-", name[1] ? " " : "|");
        }
    }
    assert_string_equal(table->str, expected);
}

static void crosses_lists(void **state) {
    (void)state;
    const char *expected = "1 mutex|1 lock-free|2 mutex|2 lock-free|";
    assert_points("core: 1, 2\nsync: [mutex, lock-free]\n", "core sync", expected);
    assert_points("\xef\xbb\xbf---\r\n# note\r\nSYNC:\r\n- Mutex\r\n- 'lock free'\r\n\r\n"
                  "Core: 1..2 # two\r\n---\r\n",
                  "core sync", expected);
}

static void cases_vary_settings_together(void **state) {
    (void)state;
    const char *script = "core: 3\nrate: 10/s\n---\ncase: a\nproducers: 1, 2\n"
                         "---\ncase: b\ncore: 4\nshape: tree\n";
    assert_points(script, "case core producers rate shape",
                  "a 3 1 10/s -|a 3 2 10/s -|b 4 - - tree|");

    g_autoptr(sweep_plan) plan = plan_of(script);
    g_autoptr(sweep_manifest) manifest = plan_describe(shared, plan);
    g_autoptr(GArray) axes = manifest_axes(manifest);
    g_autofree char *name = manifest_describe(manifest, 1, axes);
    assert_string_equal(name, "case=a producers=2");
}

static void defaults_follow_other_settings(void **state) {
    (void)state;
    const char *pool = "core max keep-alive queue capacity";
    assert_points("cpus: 1", pool, "1 1 60s array 1024|");
    assert_points("max: 1", pool, "1 1 60s array 1024|");
    assert_points("core: 0\ncapacity: unbounded", pool, "0 1 60s linked unbounded|");
    assert_points("preset: cached", pool, "0 unbounded 60s synchronous -|");
    assert_points("preset: fixed\nmax: 300\ncapacity: 5", pool, "300 300 0 linked 5|");
    assert_points("pool: thread-per-task", pool, "- - - - -|");
    assert_points("pool: fast\nwait: spin", "sync wait", "lock-free spin|");
    assert_points("workload: blocking\ncpu: 1us", "cpu block", "1us exp:5ms|");
    assert_points("cpus: 1, 4000\ncore: 2x", "core", "2|8000|");
    assert_points("cpus: 1\ncore: 2, 2x, 1, 2", "core", "2|1|");
}

static void every_named_workload_is_valid(void **state) {
    (void)state;
    for (const workload_preset *preset = workload_presets; preset->name; preset++) {
        g_autofree char *script = g_strconcat("workload: ", preset->name, NULL);
        sweep_plan_free(plan_of(script));
    }
}

static void downstream_holds_the_blocked_time_unless_it_has_its_own(void **state) {
    (void)state;
    g_autoptr(sweep_plan) plan = plan_of("block: 5ms\ndownstream: 3\n---\nseed: 1\n---\n"
                                         "downstream-time: 2ms");
    task_spec held = plan_point(plan, 0)->scenario.load.task;
    task_spec apart = plan_point(plan, 1)->scenario.load.task;
    assert_true(task_mean_ns(&held, STEP_HOLD) == 5e6 && task_mean_ns(&held, STEP_BLOCK) == 0);
    assert_true(task_mean_ns(&apart, STEP_HOLD) == 2e6 && task_mean_ns(&apart, STEP_BLOCK) == 5e6);
}

static void compared_pools_share_seeds_and_repeats_do_not(void **state) {
    (void)state;
    g_autoptr(sweep_plan) plan = plan_of("pool: faithful, fast\nrate: 10/s");
    const scenario *one = &plan_point(plan, 0)->scenario, *other = &plan_point(plan, 1)->scenario;
    assert_int_equal(scenario_workload(one, 3).seed, scenario_workload(other, 3).seed);
    assert_int_not_equal(scenario_workload(one, 3).seed, scenario_workload(one, 4).seed);
}

static void assert_counts(const char *script, unsigned impossible, unsigned unavailable,
                          unsigned equal) {
    g_autoptr(sweep_plan) plan = plan_of(script);
    assert_int_equal(plan->impossible, impossible);
    assert_int_equal(plan->unavailable, unavailable);
    assert_int_equal(plan->equal, equal);
}

static void skips_and_merges_points(void **state) {
    (void)state;
    assert_counts("core: 1, 2, 4\nmax: 1, 2, 4", 3, 0, 0);
    assert_counts("queue: array, linked\ncapacity: 0, 8, unbounded", 3, 0, 0);
    assert_counts("core: 1\nmax: 1, 2, 4\ncapacity: 8, unbounded", 0, 0, 2);
    assert_counts("core: 1\nmax: 1, 2, 4\ncapacity: 8, unbounded\nmeasure-all: yes", 0, 0, 0);
    assert_counts("core: 1\nmax: 1, 2, 4\ncapacity: unbounded\ngrowth: threads-first", 0, 0, 0);
    assert_counts("queue: array, synchronous\ncapacity: 8, 16", 0, 0, 1);
    assert_counts("queue: synchronous, linked\ncapacity: unbounded\ncore: 1\nmax: 1, 2", 0, 0, 1);
    assert_counts("pool: faithful, thread-per-task\ncore: 1, 2", 0, 2, 0);
    assert_counts("cpus: 1, 8000", 0, 1, 0);
}

static void a_quota_that_cannot_be_set_is_simulated(void **state) {
    (void)state;
    g_autoptr(harness) bare = harness_open(NULL);
    g_free(bare->host->root);
    bare->host->root = g_strdup("/dev/null"); /* no cgroups below it */
    const char *script = "cpus: 0.25\nshape: flood, burst\n";
    g_autoptr(GPtrArray) cases = script_parse("s.yaml", script, strlen(script), NULL);
    g_autoptr(sweep_plan) plan = sweep_plan_new(bare, cases, NULL);
    assert_int_equal(plan_point(plan, 0)->verdict, POINT_OK);
    assert_true(point_lacks_quota(&plan_point(plan, 0)->point));
    assert_contains(plan_point(plan, 1)->reason->message, "cpus: a CPU quota cannot be set here");
    assert_null(strstr(plan_point(plan, 1)->reason->message, "use run"));
}

static trial_forecast forecast_of(const char *more) {
    g_autofree char *script =
        g_strconcat("core: 1\nmax: 100\nblock: 10ms\nduration: 3s\nwarmup: 0\n", more, NULL);
    g_autoptr(sweep_plan) plan = plan_of(script);
    return forecast_trial(&plan_point(plan, 0)->scenario, shared->host->usable_cpus);
}

/* One thread takes 30 s over 3,000 tasks, and a hundred keep up with them. */
static void a_pool_whose_queue_never_fills_is_given_time_to_drain(void **state) {
    (void)state;
    assert_in_range(forecast_of("rate: 1000/s\ncapacity: 9000").likely_ns / 1e9, 29, 31);
    assert_in_range(forecast_of("rate: 1000/s\ncapacity: 10").likely_ns / 1e9, 3, 4);
    assert_true(forecast_of("rate: 1000/s\ncapacity: 2690").limit_ns > 30e9);
    assert_in_range(
        forecast_of("rate: 1000/s\ncapacity: 9000\ngrowth: threads-first").likely_ns / 1e9, 3, 4);
    assert_true(forecast_of("clients: 5000\ncapacity: 9000").limit_ns > 53e9);
    assert_true(forecast_of("rate: 100/s\narrival: bursts:1s:60s\ncapacity: 9000").limit_ns > 60e9);
}

static void names_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"core: 1\ncapcity: 5",
         "s.yaml:2: there is no setting 'capcity'; did you mean 'capacity'?"},
        {"\n\nqueue: arry", "s.yaml:3: queue: cannot read 'arry'; allowed: array, linked"},
        {"pool: fats", "did you mean 'fast'?"},
        {"core: 1\nCore: 2", "s.yaml:2: core: already set at s.yaml:1"},
        {"core:\nmax: 2", "s.yaml:1: core: the value is missing"},
        {"core: []", "s.yaml:1: core: the value is missing"},
        {"core:4", "s.yaml:1: expected `setting: value`"},
        {"core: 1\nmax: [[[[1]]]]", "s.yaml:2: max: nesting is past the limit"},
        {"core: &a 1\nmax: *a", "no aliases"},
        {"core: 1\ntitle: caf\xe9\n", "s.yaml:2: "},
        {"core: 1\ntitle: a: b\n", "s.yaml:2: "},
        {"# nothing", "no settings"},
        {"core: 1\n---\nrepeat: 2", "s.yaml:3: repeat: holds for the whole sweep"},
        {"case: a\n---\ncase: b", "s.yaml:1: case: "},
        {"repeat: 2, 3", "s.yaml:1: repeat: takes one value"},
        {"max: 2\ncore: 4", "s.yaml:2: core: 4 is above max (2)"},
        {"rate: 5/s\nclients: 2", "s.yaml:2: clients: cannot be combined with rate"},
        {"arrival: even", "s.yaml:1: arrival: has no effect here: it needs a rate"},
        {"block: pareto:1ms:0.5", "s.yaml:1: block: "},
        {"duration: 25h", "s.yaml:1: duration: '25h' is past the limit of 24h"},
        {"core: 1..1000\nmax: 1..1000\nseed: 1..1000", "past the limit of 100000"},
        {"seed: 1..2000\nrepeat: 1000", "past the limit of 1000000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(try_plan(cases[i][0], &error));
        assert_int_equal(status_of(error), STATUS_BAD_INPUT);
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crosses_lists),
        cmocka_unit_test(cases_vary_settings_together),
        cmocka_unit_test(defaults_follow_other_settings),
        cmocka_unit_test(every_named_workload_is_valid),
        cmocka_unit_test(downstream_holds_the_blocked_time_unless_it_has_its_own),
        cmocka_unit_test(compared_pools_share_seeds_and_repeats_do_not),
        cmocka_unit_test(skips_and_merges_points),
        cmocka_unit_test(a_quota_that_cannot_be_set_is_simulated),
        cmocka_unit_test(a_pool_whose_queue_never_fills_is_given_time_to_drain),
        cmocka_unit_test(names_the_line_and_the_cause),
    };
    g_autoptr(harness) opened = harness_open(NULL);
    shared = opened;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
