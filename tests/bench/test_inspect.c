/* `poolbench inspect`, and what `tune` makes of a log, as a user runs them. */
#include "tests/bench/support.h"
#include "tests/workloads/log/known_queue.h"

#define MODEL_ONLY "tune --simulate --overheads none --budget 1s --slo p99=1s "
/* Each request of the run gets a new thread, so none queues however slow the machine is. */
#define REAL_RUN "tune --json --budget 1h --slo p50=60s --repeat 1 --core 700 --max 700 --log "

static void write_known(const char *name, known_queue queue) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(7);
    double work;
    g_autofree char *text = known_queue_log(&queue, dice, &work);
    write_file(name, text);
}

/* 200 requests a second of 50 ms keep ten threads busy. */
static known_queue shop(unsigned threads) {
    return (known_queue){
        .requests = 4000, .threads = threads, .law = WORK_TWO_CLASSES, .work = 0.05, .rate = 200};
}

static void writes_a_page_that_plot_redraws(void **state) {
    (void)state;
    write_known("starved.jtl", shop(8));
    assert_says(0, "inspect starved.jtl --log-threads 8 --out told", "told/report.html");
    g_autofree char *page = read_file("told/report.html");
    assert_contains(page, "<h2>Verdict: queued.");
    assert_contains(page, "poolbench tune --log starved.jtl --log-threads 8 --slo p99=");
    assert_contains(page, "<td>/report</td>");
    finished_free(poolbench(0, "plot told"));
    g_autofree char *again = read_file("told/report.html");
    assert_string_equal(again, page);
    assert_says(2, "inspect starved.jtl --out told", "not empty");

    /* No command is offered that tune would refuse. */
    finished_free(poolbench(0, "inspect starved.jtl --out untold"));
    g_autofree char *untold = read_file("untold/report.html");
    assert_null(strstr(untold, "poolbench tune"));
    assert_contains(untold, "give --log-threads");
}

/* 50 callers start at once and wait 3 s, and then ask every second. Some fail late, some early. */
static void words_and_tables_count_alike(void **state) {
    (void)state;
    g_autoptr(GString) log = g_string_new("timeStamp,elapsed,label,success\n");
    for (int second = 0; second <= 8; second += second ? 1 : 3)
        for (int caller = 0; caller < 50; caller++)
            g_string_append_printf(log, "17000000%05d,%d,a,%s\n", 1000 * second + caller,
                                   !second      ? 3000
                                   : caller < 2 ? 5
                                                : 1000,
                                   second && caller < 5 ? "false" : "true");
    write_file("callers.jtl", log->str);
    json_auto_t *seen = poolbench_json("inspect --json callers.jtl --out page");
    json_t *periods = json_at(seen, "periods");
    assert_int_equal(json_array_size(periods), 8);
    double most_per_s = 0;
    for (size_t i = 0; i < json_array_size(periods); i++) {
        assert_float_equal(number_at(json_array_get(periods, i), "in_flight"), 49, 1.01);
        most_per_s = MAX(most_per_s, number_at(json_array_get(periods, i), "rate_per_s"));
    }
    g_autofree char *page = read_file("page/report.html");
    g_autofree char *busiest = g_strdup_printf("at %.1f/s in the busiest", most_per_s);
    assert_contains(page, busiest);
    assert_contains(page, "30 of 350 requests failed. Of those, 18 count as served, and 12 as");
}

static void waiting_is_not_work(void **state) {
    (void)state;
    write_known("starved.jtl", shop(8));
    json_auto_t *told = poolbench_json("inspect --json starved.jtl --log-threads 8");
    assert_string_equal(json_string_value(json_at(told, "verdict")), "queued");
    assert_true(number_at(told, "mean_duration_ns") > 1e9);
    assert_float_equal(number_at(told, "mean_service_ns") / 1e6, 50, 4);
    assert_float_equal(number_at(told, "classes./report.mean_service_ns") / 1e6, 230, 20);
    assert_says(2, MODEL_ONLY "--log starved.jtl", "--log-threads");
    assert_says(0, "simulate --repeat 1 --log starved.jtl", "log-threads");

    write_file("application.properties",
               "server.tomcat.threads.max=8\nserver.tomcat.threads.min-spare=2\n");
    json_auto_t *configured =
        poolbench_json("inspect --json starved.jtl --config application.properties");
    assert_true(json_equal(told, configured));
}

static void a_verdict_says_when_the_logged_pool_looks_smaller(void **state) {
    (void)state;
    write_known("starved.jtl", shop(8));
    static const char *const said[] = {"8", "14", "200"};
    for (size_t i = 0; i < G_N_ELEMENTS(said); i++) {
        g_autofree char *line = g_strconcat(
            "check --json --core 8 --cpus 2 --log starved.jtl --log-threads ", said[i], NULL);
        g_autoptr(finished) done = poolbench(1, line);
        json_auto_t *answer = json_loads(done->out, 0, NULL);
        if (i == 0)
            assert_null(strstr(text_at(answer, "summary"), "--log-threads"));
        else
            assert_contains(text_at(answer, "summary"), "as in --log-threads 8.");
    }
    g_autoptr(finished) tuned =
        poolbench(1, MODEL_ONLY "--json --log starved.jtl --log-threads 200");
    assert_contains(tuned->out, "as in --log-threads 8.");
}

static void refused_requests_are_demand(void **state) {
    (void)state;
    known_queue queue = shop(6);
    queue.capacity = 1;
    write_known("refusing.jtl", queue);
    json_auto_t *seen = poolbench_json("inspect --json refusing.jtl");
    assert_string_equal(json_string_value(json_at(seen, "verdict")), "refusing");
    json_auto_t *answer = poolbench_json(MODEL_ONLY "--json --headroom 0% --log refusing.jtl");
    write_known("healthy.jtl", shop(200));
    json_auto_t *unhindered = poolbench_json(MODEL_ONLY "--json --headroom 0% --log healthy.jtl");
    assert_float_equal(
        number_at(answer, "recommended.max") / number_at(unhindered, "recommended.max"), 1.1, 0.2);
}

static void a_limit_behind_the_pool_gets_no_threads(void **state) {
    (void)state;
    known_queue queue = shop(200);
    queue.callers = 100;
    queue.connections = 10;
    write_known("limited.jtl", queue);
    g_autoptr(finished) done =
        poolbench(1, MODEL_ONLY "--json --log limited.jtl --log-threads 200");
    json_auto_t *answer = json_loads(done->out, 0, NULL);
    assert_true(json_is_false(json_at(answer, "feasible")));
    assert_true(json_is_false(json_at(answer, "confirmed")));
    assert_float_equal(number_at(answer, "ceiling_per_s"), 400, 40);
    assert_says(1, "tune --log limited.jtl --log-threads 200", "whatever the pool");
}

static void a_closed_loop_confirms_no_more_than_it_carried(void **state) {
    (void)state;
    write_known(
        "closed.jtl",
        (known_queue){
            .requests = 300, .threads = 50, .work = 0.01, .law = WORK_EXPONENTIAL, .callers = 10});
    json_auto_t *same = poolbench_json(REAL_RUN "closed.jtl --headroom 0%");
    json_auto_t *more = poolbench_json(REAL_RUN "closed.jtl");
    assert_true(json_is_true(json_at(same, "confirmed")));
    assert_contains(json_string_value(json_at(same, "confirmation")), "stand-in");
    assert_true(json_is_false(json_at(more, "confirmed")));
    assert_contains(json_string_value(json_at(more, "confirmation")), "closed loop");
}

static void assert_unconfirmed(const char *log, const char *why) {
    g_autofree char *command = g_strconcat(REAL_RUN, log, NULL);
    json_auto_t *answer = poolbench_json(command);
    assert_true(json_is_false(json_at(answer, "confirmed")));
    assert_contains(json_string_value(json_at(answer, "confirmation")), why);
}

static void what_a_log_cannot_show_is_not_confirmed(void **state) {
    (void)state;
    known_queue queue = {
        .requests = 600, .threads = 4, .work = 0.01, .law = WORK_EXPONENTIAL, .rate = 600};
    write_known("starved.jtl", queue);
    assert_unconfirmed("starved.jtl --log-threads 2", "the right log-threads");
    queue.unlogged = 600;
    write_known("late.jtl", queue);
    assert_unconfirmed("late.jtl --log-threads 4", "behind its full pool");

    write_file("scrape.prom", "process_uptime_seconds 1\n"
                              "http_server_requests_seconds_bucket{le=\"0.02\"} 200\n"
                              "http_server_requests_seconds_bucket{le=\"+Inf\"} 200\n"
                              "http_server_requests_seconds_count 200\n"
                              "http_server_requests_seconds_sum 2\n");
    json_auto_t *seen = poolbench_json("inspect --json scrape.prom");
    assert_string_equal(json_string_value(json_at(seen, "verdict")), "unknown");
    assert_unconfirmed("scrape.prom", "histogram");
}

/* An access log of requests that take 1 to 2 times `least`, in some unit. */
static void write_access_log(int requests, int per_second, int least) {
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GRand) dice = g_rand_new_with_seed(7);
    for (int i = 0; i < requests; i++)
        g_string_append_printf(
            log, "::1 - - [02/Jan/2027:16:%02d:%02d +0000] \"GET /a HTTP/1.1\" 200 3 %d\n",
            i / per_second / 60, i / per_second % 60, g_rand_int_range(dice, least, 2 * least));
    write_file("access.log", log->str);
}

static void a_unit_that_the_log_belies_is_named(void **state) {
    (void)state;
    static const struct {
        int requests, per_second, least;
        const char *flags, *sign; /* NULL: the unit is plausible */
    } cases[] = {
        {500, 100, 5000, "ms", "in a log of only"},
        {3000, 100, 2000, "ms --log-threads 50", "on only 50 threads"},
        {1000, 1, 30000, "ms", "give --log-unit us"},
        {1000, 100, 30, "us", "give --log-unit ms"},
        {1000, 100, 5000, "us --log-threads 50", NULL},
        {1000, 100, 200, "us", NULL},
        {3000, 100, 2000, "ms", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_access_log(cases[i].requests, cases[i].per_second, cases[i].least);
        g_autofree char *command =
            g_strconcat("inspect --json access.log --log-unit ", cases[i].flags, NULL);
        g_autoptr(finished) done = poolbench(0, command);
        assert_int_equal(strstr(done->out, "the right log-unit") != NULL, cases[i].sign != NULL);
        if (cases[i].sign)
            assert_contains(done->out, cases[i].sign);
    }
}

/* Runs a day apart, each of 200 requests a second of 50 ms. */
static void write_runs(const char *name, int runs, int requests, int gap_ms) {
    g_autoptr(GString) log = g_string_new("arrival_ms,duration_ms\n");
    for (int run = 0; run < runs; run++)
        for (int i = 0; i < requests; i++)
            g_string_append_printf(log, "%d,50\n", run * 86400000 + gap_ms * i);
    write_file(name, log->str);
}

static void breaks_between_runs_do_not_dilute_the_load(void **state) {
    (void)state;
    write_runs("one.csv", 1, 1000, 5);
    write_runs("two.csv", 2, 1000, 5);
    json_auto_t *one = poolbench_json(MODEL_ONLY "--json --log one.csv"),
                *two = poolbench_json(MODEL_ONLY "--json --log two.csv");
    assert_int_equal(number_at(two, "recommended.max"), number_at(one, "recommended.max"));
    json_auto_t *second = poolbench_json("inspect --json two.csv --log-from 24h");
    assert_int_equal(number_at(second, "requests"), 1000);

    write_runs("batches.csv", 2, 1000, 0);
    json_auto_t *batches = poolbench_json("inspect --json batches.csv");
    assert_int_equal(number_at(batches, "idle_ns"), 0);
}

static void a_timetable_is_no_closed_loop(void **state) {
    (void)state;
    write_runs("paced.csv", 1, 200, 100);
    write_runs("one-caller.csv", 1, 200, 51);
    json_auto_t *paced = poolbench_json("inspect --json paced.csv"),
                *one_caller = poolbench_json("inspect --json one-caller.csv");
    assert_string_equal(json_string_value(json_at(paced, "verdict")), "healthy");
    assert_int_equal(number_at(one_caller, "callers"), 1);
}

static void cpus_busy_splits_durations(void **state) {
    (void)state;
    write_runs("two.csv", 2, 1000, 5);
#define SPLIT "simulate --json --repeat 1 --overheads none --core 20 --log two.csv "
    json_auto_t *run = poolbench_json(SPLIT "--cpus-busy 0.5");
    assert_float_equal(number_at(run, "cpu_ns_per_task") / 1e6, 2.5, 0.05);
    assert_says(2, SPLIT "--cpus-busy 60", "threads busy");
    assert_says(2, SPLIT "--cpus-busy 15%", "give 0.15 if it is from top");
    json_auto_t *in_millicores = poolbench_json(SPLIT "--cpus-busy 500m");
    assert_string_equal(text_at(in_millicores, "settings.cpus-busy"), "0.5");
    assert_says(2, SPLIT "--cpus-busy 0.5 --cpu-share 5%", "give one");
}

static void a_label_cannot_drive_the_terminal(void **state) {
    (void)state;
    write_file("odd.jtl", "timeStamp,elapsed,label\n1700000000001,5,\033[2Jred\xc2\x9b\xff\n"
                          "1700000000002,5,plain\n");
    g_autoptr(finished) done = poolbench(0, "inspect odd.jtl");
    assert_contains(done->out, "red");
    assert_null(strpbrk(done->out, "\033\x9b\xff"));
    json_decref(poolbench_json("inspect --json odd.jtl"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(writes_a_page_that_plot_redraws),
        scratch_test(words_and_tables_count_alike),
        scratch_test(waiting_is_not_work),
        scratch_test(a_verdict_says_when_the_logged_pool_looks_smaller),
        scratch_test(refused_requests_are_demand),
        scratch_test(a_limit_behind_the_pool_gets_no_threads),
        scratch_test(a_closed_loop_confirms_no_more_than_it_carried),
        scratch_test(what_a_log_cannot_show_is_not_confirmed),
        scratch_test(a_unit_that_the_log_belies_is_named),
        scratch_test(a_timetable_is_no_closed_loop),
        scratch_test(breaks_between_runs_do_not_dilute_the_load),
        scratch_test(cpus_busy_splits_durations),
        scratch_test(a_label_cannot_drive_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
