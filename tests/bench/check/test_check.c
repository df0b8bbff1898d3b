/* `poolbench check` as a user runs it, against closed forms that are worked out here. */
#include "tests/bench/support.h"

#include <math.h>
#include <stdbool.h>

#define IDEAL "--overheads none --cpus 4 "
#define SHOP "\"$EXAMPLES/scenarios/shop.yaml\" --cpus 2 "
#define assert_within(share, value, expected)                                                      \
    assert_float_equal((value) / (expected), 1, share) // NOLINT(bugprone-macro-parentheses)

static json_t *check(int status, const char *arguments) {
    g_autofree char *line = g_strconcat("check --json ", arguments, NULL);
    g_autoptr(finished) run = poolbench(status, line);
    json_t *json = json_loads(run->out, 0, NULL);
    assert_non_null(json);
    assert_int_equal(json_is_true(json_at(json, "ok")), status == 0);
    assert_int_equal(number_at(json, "holds_up_to") >= 1, status == 0);
    return json;
}

static double erlang_b(unsigned servers, double offered) {
    double blocked = 1;
    for (unsigned i = 1; i <= servers; i++)
        blocked = offered * blocked / (i + offered * blocked);
    return blocked;
}

/* The share of an M/M/c queue's requests that take longer than `seconds`. */
static double mmc_tail(unsigned servers, double per_s, double service_s, double seconds) {
    double offered = per_s * service_s, blocked = erlang_b(servers, offered);
    if (offered >= servers)
        return 1;
    double waits = blocked / (1 - offered / servers * (1 - blocked));
    double mu = 1 / service_s, drain = servers * mu - per_s;
    double after_wait = (drain * exp(-mu * seconds) - mu * exp(-drain * seconds)) / (drain - mu);
    return (1 - waits) * exp(-mu * seconds) + waits * after_wait;
}

/* The multiple of the rate, or of the service time, at which its p99 is `seconds`. */
static double mmc_limit(unsigned servers, double per_s, double service_s, double seconds,
                        bool slows) {
    double holds = 0, misses = 100;
    while (misses - holds > 1e-6) {
        double times = (holds + misses) / 2;
        double tail = mmc_tail(servers, per_s * (slows ? 1 : times),
                               service_s * (slows ? times : 1), seconds);
        *(tail <= 0.01 ? &holds : &misses) = times;
    }
    return holds;
}

static void limits_follow_the_tail_of_mmc(void **state) {
    (void)state;
    static const struct {
        unsigned threads;
        double per_s, service_s, p99_s;
        int status;
    } cases[] = {{8, 400, 0.01, 0.07, 0}, {1, 0.5, 1.5, 12, 1}, {300, 90000, 0.002, 0.012, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        unsigned threads = cases[i].threads;
        double per_s = cases[i].per_s, service_s = cases[i].service_s, p99_s = cases[i].p99_s;
        g_autofree char *flags = g_strdup_printf(
            IDEAL "--preset fixed --core %u --rate %g/s --block exp:%gs --slo p99=%gs", threads,
            per_s, service_s, p99_s);
        json_auto_t *json = check(cases[i].status, flags);
        assert_within(0.03, number_at(json, "holds_up_to"),
                      mmc_limit(threads, per_s, service_s, p99_s, false));
        assert_within(0.03, number_at(json, "slower_up_to"),
                      mmc_limit(threads, per_s, service_s, p99_s, true));
        assert_string_equal(text_at(json, "bottleneck"), "threads");
    }
}

static void a_pool_with_no_queue_follows_erlang_b(void **state) {
    (void)state;
    json_auto_t *json = check(0, IDEAL "--core 20 --queue synchronous --rate 100/s --block 50ms");
    double offered = 5;
    while (erlang_b(20, offered) < 0.001)
        offered *= 1.001;
    assert_within(0.03, number_at(json, "holds_up_to"), offered / 5);
    assert_within(0.03, number_at(json, "slower_up_to"), offered / 5);
}

static void limits_follow_ceilings(void **state) {
    (void)state;
    static const struct {
        const char *flags, *bottleneck;
        double ceiling;
    } cases[] = {
        {"--downstream 6 --block 20ms", "downstream", 3},
        {"--downstream 1 --block 25ms", "downstream", 0.4},
        {"--cpu 16ms", "cpu", 2.5},
        {"--lock 5ms", "lock", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *flags =
            g_strconcat(IDEAL "--preset tomcat --rate 100/s --slo p99=1h ", cases[i].flags, NULL);
        json_auto_t *json = check(cases[i].ceiling < 1, flags);
        assert_within(0.015, number_at(json, "holds_up_to"), cases[i].ceiling);
        assert_true(number_at(json, "holds_up_to") <= cases[i].ceiling);
        assert_string_equal(text_at(json, "bottleneck"), cases[i].bottleneck);
        if (g_str_equal(cases[i].bottleneck, "downstream"))
            assert_within(0.015, number_at(json, "slower_up_to"), cases[i].ceiling);
        else
            assert_true(json_is_null(json_at(json, "slower_up_to")));
    }
}

/* n clients that never think wait n/c turns on c threads. */
static void clients_are_counted_whole(void **state) {
    (void)state;
    json_auto_t *json = check(0, IDEAL "--core 3 --clients 4 --block 10ms --slo mean=44ms");
    assert_float_equal(number_at(json, "holds_up_to"), 13 / 4.0, 1e-6);
    assert_within(0.01, number_at(json, "slower_up_to"), 3.3);
}

static void a_slow_overload_misses_however_short_the_run(void **state) {
    (void)state;
    static const char *const pools[] = {"--preset fixed",
                                        "--max 100 --queue linked --capacity 1000000"};
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++) {
        g_autofree char *flags = g_strconcat(
            IDEAL "--core 10 --rate 1002/s --block 10ms --duration 100ms --slo p99=60s ", pools[i],
            NULL);
        json_auto_t *json = check(1, flags);
        assert_within(0.01, number_at(json, "holds_up_to"), 0.995);
    }
}

static void tasks_that_are_too_slow_are_blamed(void **state) {
    (void)state;
    json_auto_t *json = check(1, "--preset cached --rate 100/s --block 40ms --slo p99=20ms");
    assert_true(number_at(json, "holds_up_to") == 0);
    assert_within(0.02, number_at(json, "slower_up_to"), 0.5);
    assert_string_equal(text_at(json, "bottleneck"), "task");
}

static void a_scenario_gets_the_same_answer_twice(void **state) {
    (void)state;
    g_autoptr(finished) first = poolbench(1, "check " SHOP "--resources.db 4");
    g_autoptr(finished) again = poolbench(1, "check " SHOP "--resources.db 4");
    assert_string_equal(first->out, again->out);
    assert_true(g_regex_match_simple("item:p99=150ms .* missed\nreport:p99=800ms .* met\n",
                                     first->out, 0, 0));
    assert_contains(first->out, "Bottleneck: the 4 units of db");
    assert_contains(first->out, "simulated");
}

static void a_retry_storm_misses_and_a_short_queue_recovers(void **state) {
    (void)state;
#define STORM                                                                                      \
    IDEAL "--rate 200/s --downstream 8 --block 20ms --timeout 1s --retries 2 --incident slow:4 "   \
          "--incident-for 10s "
    json_auto_t *stuck = check(1, STORM "--preset tomcat");
    assert_false(json_is_true(json_at(stuck, "incident.recovers")));
    assert_true(number_at(stuck, "failed_share") == 0);
    json_auto_t *bounded = check(0, STORM "--core 10 --capacity 50");
    assert_true(json_is_true(json_at(bounded, "incident.recovers")));
}

static void a_deadlock_misses(void **state) {
    (void)state;
    g_autoptr(finished) run =
        poolbench(1, "check " SHOP "--classes.section.pool web --pools.web.max 2");
    assert_contains(run->out, "deadlocks");
    assert_contains(run->out, "web -> web");
}

static void every_pool_is_taken(void **state) {
    (void)state;
    static const char *const pools[] = {"tomcat", "virtual", "tbb --core 4",
                                        "fast --core 4 --wait spin"};
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++) {
        g_autofree char *flags =
            g_strconcat("--cpus 2 --rate 1000/s --cpu 1ms --slo p99=1s --pool ", pools[i], NULL);
        json_auto_t *json = check(0, flags);
        assert_within(0.08, number_at(json, "holds_up_to"), 2);
    }
}

/* Callers that each wait for their answer. With `slots`, they queue for something behind the pool.
 */
static void write_closed_log(const char *path, unsigned callers, unsigned slots) {
    g_autoptr(GString) text = g_string_new("arrival_ms,duration_ms\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *back = g_new0(double, callers), *free_at = g_new0(double, slots);
    for (unsigned j = 0; slots < callers && j < callers; j++)
        back[j] = 200.0 * j; /* only a rising number shows that they slow each other */
    for (int i = 0; i < 5000; i++) {
        double *caller = back, *slot = free_at;
        for (unsigned j = 0; j < callers; j++)
            caller = back[j] < *caller ? &back[j] : caller;
        for (unsigned j = 0; j < slots; j++)
            slot = free_at[j] < *slot ? &free_at[j] : slot;
        *slot = fmax(*slot, *caller) + g_rand_double_range(random, 10, 30);
        g_string_append_printf(text, "%.3f,%.3f\n", *caller, *slot - *caller);
        *caller = *slot + 0.05;
    }
    write_file(path, text->str);
}

static void a_closed_loop_shows_no_higher_load(void **state) {
    (void)state;
    write_closed_log("closed.csv", 10, 10);
    json_auto_t *json = check(0, "--preset tomcat --log closed.csv --slo p99=1s");
    assert_true(number_at(json, "holds_up_to") == 1);
    assert_string_equal(text_at(json, "limits.load.kind"), "closed loop");
    assert_true(json_array_size(json_at(json, "warnings")) > 0);
}

static void a_limit_behind_the_pool_is_named(void **state) {
    (void)state;
    write_closed_log("limited.csv", 60, 4);
    assert_says(2, "check --preset tomcat --log limited.csv", "--log-threads");
    json_auto_t *json =
        check(1, "--preset tomcat --log limited.csv --log-threads 200 --slo p99=5s");
    assert_string_equal(text_at(json, "bottleneck"), "behind the pool");
}

static void an_incident_may_outlast_the_log_and_its_cost_is_counted(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("arrival_ms,duration_ms\n");
    for (int i = 0; i < 200; i++)
        g_string_append_printf(text, "%d,5\n", 10 * i);
    write_file("short.csv", text->str);
#define PAUSED                                                                                     \
    IDEAL "--log short.csv --core 4 --capacity 96 --slo p99=1s --incident pause --incident-for "   \
          "10s"
    /* Of the 1,000 that come in the pause, the pool holds 100. */
    json_auto_t *json = check(0, PAUSED);
    assert_within(0.01, number_at(json, "incident.failed_requests"), 900);
    assert_contains(text_at(json, "summary"), "which fails");
    g_autoptr(finished) shown = poolbench(0, "check " PAUSED);
    assert_contains(shown->out, "target, without the incident");
    assert_says(2, "simulate " PAUSED, "the run is over");
}

static void the_page_has_the_verdict_and_figures(void **state) {
    (void)state;
    finished_free(
        poolbench(0, "check --core 8 --rate 300/s --block exp:10ms --slo p99=80ms --out page"));
    g_autofree char *page = read_file("page/report.html");
    assert_contains(page, "it meets its target");
    assert_true(g_file_test("page/plots/01-lines-p99-by-rate.gp", G_FILE_TEST_EXISTS));
    assert_says(2, "check --core 8 --rate 300/s --block 10ms --out page", "not empty");
}

static void the_page_has_round_ticks_and_repeats_the_check(void **state) {
    (void)state;
    g_autoptr(finished) first =
        poolbench(0, "check " IDEAL "--core 4 --rate 37.5/s --block exp:40ms --slo p99=300ms "
                     "--slo mean=90ms --incident slow:2 --out odd");
    g_autofree char *figure = read_file("odd/plots/01-lines-p99-by-rate.svg");
    assert_contains(figure, "37.5/s");
    assert_false(g_regex_match_simple("[0-9]{2}\\.[0-9]{2,}/s", figure, 0, 0));

    g_autofree char *page = read_file("odd/report.html");
    const char *shown = strstr(strstr(page, "The settings that were checked"), "check --");
    assert_non_null(shown);
    g_autofree char *command = g_strndup(shown, strcspn(shown, "<"));
    g_autoptr(finished) again = poolbench(0, command);
    assert_string_equal(again->out, first->out);
}

/* The incident allows 125/s, where steady latency is flat. The downstream ends at 400/s. */
static void figures_show_a_limit_that_the_incident_sets(void **state) {
    (void)state;
    finished_free(
        poolbench(1, "check " STORM "--core 20 --capacity 5000 --slo p99=200ms --out storm"));
    g_autofree char *through = read_file("storm/plots/02-lines-unanswered-by-rate.svg");
    assert_contains(through, "through the incident");
    assert_contains(through, "limit");
    g_autofree char *steady = read_file("storm/plots/03-lines-p99-by-rate.svg");
    assert_contains(steady, "limit with no incident");
}

static void bad_input_is_refused(void **state) {
    (void)state;
    assert_says(2, "check --cpu 1ms", "--rate");
    assert_says(2, "check --rate 100/s", "--cpu");
    assert_says(2, "check --rate 100/s --cpu 1ms --core 2,4", "core");
    assert_says(2, "check --rate 100/s --cpu 1ms --slo nobody:p99=1s", "nobody");
}

/* A p99 needs hundreds of requests, and `report` is 8% of 150 a second. */
static void a_default_run_is_long_enough_for_a_rare_target(void **state) {
    (void)state;
    json_auto_t *json = poolbench_json("simulate --json --repeat 1 " SHOP);
    assert_true(number_at(json, "classes.report.requests") > 4000);
    assert_says(0, "simulate " SHOP "--duration 3s", "report:p99=800ms rests on only");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_follow_the_tail_of_mmc),
        cmocka_unit_test(a_pool_with_no_queue_follows_erlang_b),
        cmocka_unit_test(limits_follow_ceilings),
        cmocka_unit_test(clients_are_counted_whole),
        cmocka_unit_test(a_slow_overload_misses_however_short_the_run),
        cmocka_unit_test(tasks_that_are_too_slow_are_blamed),
        cmocka_unit_test(a_scenario_gets_the_same_answer_twice),
        cmocka_unit_test(a_retry_storm_misses_and_a_short_queue_recovers),
        cmocka_unit_test(a_deadlock_misses),
        cmocka_unit_test(every_pool_is_taken),
        cmocka_unit_test(a_closed_loop_shows_no_higher_load),
        cmocka_unit_test(a_limit_behind_the_pool_is_named),
        cmocka_unit_test(an_incident_may_outlast_the_log_and_its_cost_is_counted),
        cmocka_unit_test(the_page_has_the_verdict_and_figures),
        cmocka_unit_test(the_page_has_round_ticks_and_repeats_the_check),
        cmocka_unit_test(figures_show_a_limit_that_the_incident_sets),
        cmocka_unit_test(bad_input_is_refused),
        cmocka_unit_test(a_default_run_is_long_enough_for_a_rare_target),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
