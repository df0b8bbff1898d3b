#include "tests/workloads/log/reading.h"

/* `counts` are of the buckets up to 10 ms, to 100 ms and beyond, each with those below. */
static void add_series(GString *text, const char *metric, const char *labels,
                       const double counts[3], double sum) {
    static const char *const bounds[] = {"0.01", "1e-1", "+Inf"};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        g_string_append_printf(text, "%s_bucket{%sle=\"%s\",} %.1f\n", metric, labels, bounds[i],
                               counts[i]);
    g_string_append_printf(text, "%s_sum{%s} %f\n", metric, labels, sum);
}

/* A service that takes 10 fast and 1 slow requests a second, and refuses 1. */
static char *scrape_at(double seconds) {
    static const char METRIC[] = "http_server_requests_seconds";
    GString *text = g_string_new("# TYPE http_client_requests_seconds histogram\n");
    double s = seconds;
    add_series(text, "http_client_requests_seconds", "", (double[]){0, 0, s}, s);
    add_series(text, METRIC, "status=\"200\",uri=\"/a/{id}\",", (double[]){6 * s, 10 * s, 10 * s},
               0.12 * s);
    add_series(text, METRIC, "status=\"200\",uri=\"/b\",", (double[]){0, s / 2, s}, 0.9 * s);
    add_series(text, METRIC, "status=\"503\",uri=\"/c\",", (double[]){s, s, s}, 0.001 * s);
    g_string_append_printf(text, "process_uptime_seconds %f\n", seconds);
    return g_string_free(text, FALSE);
}

typedef struct {
    size_t count, by_10_ms, by_100_ms;
    double mean_ms;
} tally;

static tally tally_of(const log_file *file, const char *class_name) {
    tally self = {0};
    for (size_t i = 0; i < file->whole.count; i++) {
        double ms = file->whole.requests[i].block_ns / 1e6;
        if (strcmp(file->class_names[file->tags[i].class_index], class_name) != 0)
            continue;
        self.count++;
        self.by_10_ms += ms < 10;
        self.by_100_ms += ms < 100;
        self.mean_ms += (ms - self.mean_ms) / (double)self.count;
    }
    return self;
}

static void expect_service(const char *text, size_t seconds) {
    g_autoptr(log_file) file = read_text(text, NO_OPTIONS);
    assert_string_equal(file->format, "Prometheus");
    assert_int_equal(file->whole.count, 12 * seconds);
    assert_int_equal(file->costs_unknown, seconds);
    assert_float_equal(file->whole.span_ns / 1e9, seconds, 0.5);
    tally fast = tally_of(file, "/a/{id}"), slow = tally_of(file, "/b");
    assert_int_equal(fast.count, 10 * seconds);
    assert_float_equal(fast.by_10_ms, 6 * seconds, 0.05 * seconds);
    assert_float_equal(fast.mean_ms, 12, 0.001);
    assert_int_equal(slow.by_100_ms, seconds / 2);
    assert_float_equal(slow.mean_ms, 900, 0.01);
}

static void one_scrape_keeps_its_count_rate_and_mean(void **state) {
    (void)state;
    g_autofree char *text = scrape_at(100);
    expect_service(text, 100);
    expect_note(text, NO_OPTIONS, 0, "cannot show bursts");
    expect_note(text, NO_OPTIONS, 0, "of 50 past the last bucket");
    g_autoptr(log_file) by_status = read_text(text, (log_options){.class_column = "status"});
    assert_int_equal(tally_of(by_status, "200").count, 1100);
    g_autoptr(log_file) calls =
        read_text(text, (log_options){.duration = "http_client_requests_seconds"});
    assert_int_equal(calls->whole.count, 100);
}

static void arrivals_are_a_poisson_stream(void **state) {
    (void)state;
    g_autofree char *text = scrape_at(1000);
    g_autoptr(log_file) file = read_text(text, NO_OPTIONS);
    const log_request *requests = file->whole.requests;
    double long_gaps = 0, slow_in_first_half = 0;
    for (size_t i = 1; i < file->whole.count; i++) {
        long_gaps += requests[i].arrival_ns - requests[i - 1].arrival_ns > 1000000000 / 12;
        slow_in_first_half += requests[i].block_ns > 1e8 && i < file->whole.count / 2;
    }
    assert_float_equal(long_gaps / 12000, 1 / G_E, 0.02);
    assert_float_equal(slow_in_first_half, 250, 40);
}

static void two_scrapes_give_what_lies_between(void **state) {
    (void)state;
    g_autofree char *early = scrape_at(1000), *middle = scrape_at(1020), *late = scrape_at(1060);
    g_autofree char *forwards = g_strconcat(early, middle, late, NULL);
    g_autofree char *backwards = g_strconcat(late, early, NULL);
    expect_service(forwards, 60);
    expect_service(backwards, 60);
    g_autoptr(log_file) stamped = read_text("request_ms_bucket{le=\"+Inf\"} 10 1600000000000\n"
                                            "request_ms_sum 50 1600000000000\n"
                                            "request_ms_bucket{le=\"+Inf\"} 210 1600000002000\n"
                                            "request_ms_sum 650 1600000002000\n",
                                            NO_OPTIONS);
    assert_int_equal(stamped->whole.count, 200);
    assert_float_equal(stamped->whole.span_ns / 1e9, 2, 0.1);
    assert_float_equal(tally_of(stamped, "(all)").mean_ms, 3, 0.001);
}

static void a_long_uptime_is_drawn_in_part(void **state) {
    (void)state;
    g_autofree char *text = scrape_at(1e8);
    g_autoptr(log_file) file = read_text(text, NO_OPTIONS);
    assert_int_equal(file->whole.count, 500000);
    assert_float_equal(500000 / (file->whole.span_ns / 1e9), 12, 0.01);
    assert_float_equal(tally_of(file, "/a/{id}").mean_ms, 12, 0.01);
}

#define UP(seconds) "process_uptime_seconds " #seconds "\n"
#define ALL(metric, count, sum) metric "_bucket{le=\"+Inf\"} " #count "\n" metric "_sum " #sum "\n"

static void what_a_scrape_lacks_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {ALL("request_seconds", 5, 1), "process_uptime_seconds"},
        {ALL("request_seconds", 5, 1) ALL("request_seconds", 9, 2), "how far apart"},
        {ALL("request_seconds", 5, 1) UP(9) ALL("request_seconds", 2, 1) UP(20), "restart"},
        {"process_start_time_seconds 5\n" UP(9) "process_start_time_seconds 50\n" UP(20),
         "different processes"},
        {ALL("request_time", 5, 1) UP(9), "log-unit"},
        {ALL("request_seconds", 0, 0) UP(9), "counted no requests"},
        {ALL("a_request_seconds", 5, 1) ALL("b_request_seconds", 5, 1) UP(9), "--log-duration"},
        {ALL("gc_seconds", 5, 1) UP(9), "among: gc_seconds"},
        {"http_server_requests_seconds_sum 4\n" ALL("request_seconds", 5, 1) UP(9), "no buckets"},
        {"request_seconds_bucket{le=\"1\"} 5\nrequest_seconds_sum 1\n" UP(9), "+Inf"},
        {"request_seconds_bucket{le=\"1\"} 5\n" ALL("request_seconds", 5, 60) UP(9), "its _sum"},
        {ALL("request_seconds", 5, 1) UP(9) "request_seconds_bucket{le=\"", "line 4"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(cases[i][0], NO_OPTIONS, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_scrape_keeps_its_count_rate_and_mean),
        cmocka_unit_test(arrivals_are_a_poisson_stream),
        cmocka_unit_test(two_scrapes_give_what_lies_between),
        cmocka_unit_test(a_long_uptime_is_drawn_in_part),
        cmocka_unit_test(what_a_scrape_lacks_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
