#include "workloads/log/csv/rows.h"
#include "workloads/log/log.h"

#include <string.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct {
    log_options columns;
    log_playback how;
} load_options;

static const load_options DEFAULTS = {0};

static request_log *load_bytes(const char *bytes, size_t size, off_t file_size,
                               load_options options, GError **error) {
    g_autofree char *path = NULL;
    int file = g_file_open_tmp(NULL, &path, NULL);
    assert_int_equal(write(file, bytes, size), size);
    assert_int_equal(ftruncate(file, file_size), 0);
    close(file);
    g_autoptr(log_file) whole = log_file_read(path, &options.columns, error);
    unlink(path);
    return whole ? log_replay(whole, &options.how, error) : NULL;
}

static request_log *load(const char *text, load_options options, GError **error) {
    return load_bytes(text, strlen(text), (off_t)strlen(text), options, error);
}

/* "arrival:cpu+block" for each request, in milliseconds. */
static char *spell(const request_log *log) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < log->count; i++)
        g_string_append_printf(text, "%s%.13g:%.6g+%.6g", i ? " " : "",
                               log->requests[i].arrival_ns / 1e6, log->requests[i].cpu_ns / 1e6,
                               log->requests[i].block_ns / 1e6);
    return g_string_free(text, FALSE);
}

static void assert_reads(const char *text, load_options options, const char *expected) {
    g_autoptr(GError) error = NULL;
    g_autoptr(request_log) log = load(text, options, &error);
    g_autofree char *got = log ? spell(log) : g_strdup(error->message);
    if (strcmp(got, expected) != 0)
        fail_msg("%s\ngave: %s\nnot:  %s", text, got, expected);
}

static void assert_refused(const char *text, load_options options, const char *reason) {
    g_autoptr(GError) error = NULL;
    g_autoptr(request_log) log = load(text, options, &error);
    if (log || !strstr(error->message, reason))
        fail_msg("%.200s\ngave: %s\nnot:  %s", text, log ? log->summary : error->message, reason);
}

static void spelling_changes_nothing(void **state) {
    (void)state;
    static const char *const spellings[] = {
        "arrival_s,duration_ms\n0,12.5\n0.25,1500\n2,3\n",
        "arrival_ms\tduration_us\r\n1000\t12500\r\n1250\t1.5e6\r\n3000\t3000",
        "arrival_s,duration_ms\r0,12.5\r0.25,1500\r2,3\r",
        "\uFEFFArrival (s);DURATION_MS\n0;12,5\n0,25;1.500\n2;3\n",
        "arrivalS|durationMs\n2|3\n0.25|1,500\n0|12.5\n",
        "arrival_s,duration_ms\n0,\"12,5\"\n\"0,25\",1 500\n2,3\n",
        "sep=,\nTimestamp,today\n\n,,\narrival_s,note,duration_ms,\n0,5\" "
        "disk,12.5\n\n0.25,\"a,\n\"\"b\"\"\",1500,\n,,\n2,, 3 \n",
        "arrival,duration\n0s,12.5 ms\n250ms,1.5s\n2 s,3000\u00B5s\n",
        "arrival_s,duration_ms\n0,12.5\n\uFEFFarrival_s,duration_ms\n0.25,1500\n2,3\n",
        "arrival_ns,duration_s\n1700000000000000001,0.0125\n1700000000250000001,1."
        "5\n1700000002000000001,.003\n",
        "timestamp,duration_ms\n2024-02-29T23:59:59Z,12.5\n2024-03-01T00:59:59.25+01:00,1500\n2024-"
        "02-29T19:00:01-0500,3\n",
        "arrival;duration_ms\n31.12.2023 23:59:59;12,5\n31.12.2023 23:59:59,250;1500\n01.01.2024 "
        "00:00:01;3\n",
        "timestamp,duration_ms\n12/1/2024 11:59:59 PM,12.5\n12/1/2024 11:59:59.25 "
        "PM,1500\n13/1/2024 12:00:01 AM,3\n",
        "timestamp,duration_ms\n\"Tue, 5 Mar 2024 10:00:00 GMT\",12.5\n05/Mar/2024:10:00:00.25 "
        "+0000,1500\n\"March 5, 2024 10:00:02 UTC\",3\n",
        "label;elapsed;timeStamp\nb;1500;1551783627250\na;12,5;1551783627000\nc;3;1551783629000\n",
        "timeStamp,elapsed\n2019/03/05 11:00:27.000,12.5\n2019/03/05 11:00:27.250,1500\n2019/03/05 "
        "11:00:29.000,3\n",
        "metric_name,timestamp,metric_value\nvus,1633706790000,1\nhttp_req_duration,1633706790012."
        "5,12.5\n"
        "http_req_duration,1633706791750,1500\nhttp_req_duration,1633706792003,3\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        assert_reads(spellings[i], DEFAULTS, "0:0+12.5 250:0+1500 2000:0+3");
    assert_reads("arrival_s\n0,5\n1,25\n", DEFAULTS, "0:0+0 750:0+0");
    assert_reads("timestamp\n2023-11-16 18:17:03.9799600\n2023-11-16 18:17:03.9799601\n", DEFAULTS,
                 "0:0+0 0.0001:0+0");
}

static void utf16_is_read_across_chunks(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("\uFEFFarrival_ms\tlabel\r\n");
    for (int i = 0; i < 30000; i++)
        g_string_append_printf(text, "%d\t\U0001F600\U0001F600\r\n", i);
    size_t size = 0;
    g_autofree char *wide = g_convert(text->str, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    g_autoptr(request_log) log = load_bytes(wide, size, (off_t)size, DEFAULTS, NULL);
    assert_non_null(log);
    assert_int_equal(log->count, 30000);
    assert_int_equal(log->span_ns, 29999000000);
}

static void the_order_of_tied_rows_changes_nothing(void **state) {
    (void)state;
    g_autoptr(request_log) one = load("arrival_s,cpu_ms\n1,1\n1,2\n1,3\n", DEFAULTS, NULL);
    g_autoptr(request_log) same = load("arrival_s,cpu_ms\n1,3\n1,1\n1,2\n", DEFAULTS, NULL);
    g_autoptr(request_log) other = load("arrival_s,cpu_ms\n1,3\n1,1\n1,4\n", DEFAULTS, NULL);
    assert_int_equal(one->span_ns, 0);
    assert_int_equal(one->fingerprint, same->fingerprint);
    assert_int_not_equal(one->fingerprint, other->fingerprint);
}

static void whole_seconds_are_spread_within_their_second(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("metric_name,timestamp,metric_value\n");
    for (int i = 0; i < 2000; i++)
        g_string_append_printf(text, "http_req_duration,%d,10\n", 1633706790 + i / 1000);
    g_autoptr(request_log) log = load(text->str, DEFAULTS, NULL);
    assert_true(g_str_has_prefix(log->summary, "k6 log"));
    for (size_t i = 0; i < log->count; i++)
        assert_float_equal(log->requests[i].arrival_ns / 1e6, (double)i, 60);
}

static void a_log_that_starts_and_ends_within_a_second_keeps_its_rate(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("metric_name,timestamp,metric_value\n");
    for (int ms = 850; ms < 4300; ms++)
        g_string_append_printf(text, "http_req_duration,%d,10\n", 1633706790 + ms / 1000);
    g_autoptr(request_log) log = load(text->str, DEFAULTS, NULL);
    assert_float_equal(log->count * 1e9 / log->span_ns, 1000, 10);
}

static void costs_come_from_the_log_or_are_left_to_the_settings(void **state) {
    (void)state;
    const load_options quarter = {.how.has_cpu_share = true, .how.cpu_share = 0.25};
    assert_reads("arrival_ns,cpu_ns,block_ns\n5,1000000,2000000\n", DEFAULTS, "0:1+2");
    assert_reads("arrival_s,duration_ms\n0,8\n", quarter, "0:2+6");
    assert_reads("arrival_s,duration_ms,cpu_ms\n0,8,3\n", DEFAULTS, "0:3+5");
    assert_refused("arrival_s\n0\n", quarter, "cpu-share splits durations");
    assert_refused("arrival_s,cpu_ms\n0,1\n", quarter, "cpu-share splits durations");

    g_autoptr(request_log) bare = load("arrival_s,tokens\n0,5\n", DEFAULTS, NULL);
    assert_false(bare->has_cpu || bare->has_block);
    g_autoptr(request_log) whole = load("arrival_s,duration_ms\n0,5\n", DEFAULTS, NULL);
    assert_true(!whole->has_cpu && whole->has_block);
}

static void columns_can_be_named(void **state) {
    (void)state;
    const char *text = "Export\nStart Time,took,wait_us\n10,0.5,7\n12,1,9\n";
    assert_reads(text,
                 (load_options){.columns.arrival = "start time:s", .columns.duration = "took:s"},
                 "0:0+500 2000:0+1000");
    assert_reads(text,
                 (load_options){.columns.arrival = "Start Time:ms", .columns.block = "wait_us"},
                 "0:0+0.007 2:0+0.009");
    assert_reads("timeStamp,elapsed,Latency\n1,9,4\n",
                 (load_options){.columns.duration = "Latency"}, "0:0+4");
    assert_reads("timeStamp,elapsed\n1,9\n", (load_options){.columns.duration = "none"}, "0:0+0");
    assert_refused(text, (load_options){.columns.arrival = "Start Time:s", .columns.cpu = "took:h"},
                   "no column 'took:h' for log-cpu");
}

static void the_likeliest_header_decides_the_format(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"timestamp,duration_ms\n1s,5\n", "plain log"},
        {"timeStamp,elapsed,duration_ms,cpu_ms\n1,5,5,1\n", "JMeter log"},
        {"timestamp,elapsed,metric_name,metric_value\n1,9,http_req_duration,5\n", "k6 log"},
        {"metric_name,timestamp,metric_value\ntimeStamp,elapsed,label,success\n1,5\n",
         "JMeter log"},
        {"timestamp,elapsed\narrival_s,cpu_ms,block_ms\n1,5,5\n", "plain log"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(request_log) log = load(cases[i][0], DEFAULTS, NULL);
        if (!log || !g_str_has_prefix(log->summary, cases[i][1]))
            fail_msg("%s is not a %s", cases[i][0], cases[i][1]);
    }
}

static void a_window_is_cut_before_the_speed_applies(void **state) {
    (void)state;
    const char *text = "arrival_s,cpu_ms\n100,1\n101,2\n102,3\n103,4\n";
    assert_reads(text,
                 (load_options){.how.from_ns = 1000000000, .how.to_ns = 3000000000, .how.speed = 4},
                 "0:2+0 250:3+0");
    assert_refused(text, (load_options){.how.from_ns = 4000000000}, "spans 3.000 s");
    assert_refused(text, (load_options){.how.from_ns = 2, .how.to_ns = 1},
                   "log-to must come after");
    assert_refused(text, (load_options){.how.speed = 1e-30}, "limit of 145 years");
}

static void what_cannot_be_read_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "no header"},
        {"arrival_s\n", "no requests"},
        {"Type,Name,Request Count\nGET,/,5\n", "no column of arrivals among: Type, Name"},
        {"<?xml version=\"1.0\"?>\n<results/>\n", "only JMeter's"},
        {"arrival_s,duration\n0,5\n", "line 2, column 2 (duration): '5' has no unit"},
        {"arrivals\n5\n", "no column of arrivals"},
        {"t\n\narrival_s,n,cpu_ms\n0,\"a\nb\",1\n1,c,fast\n",
         "line 6, column 3 (cpu_ms): 'fast' is not a number"},
        {"arrival_s,cpu_ms\n0,\n", "line 2, column 2 (cpu_ms): the cell is empty"},
        {"arrival_s,cpu_ms\n0,-1\n", "is negative"},
        {"arrival_s,cpu_ms\n0,1.2.3\n", "not a number"},
        {"arrival_s,cpu_ms\n0,1 s|sec\n", "not a number"},
        {"arrival_s,cpu_ms\n0,1 m\n", "not a number"},
        {"arrival_s,cpu_s\n0,1e9\n", "limit of 7 days"},
        {"arrival_s\n1700000000000\n", "is the unit right?"},
        {"arrival_s,cpu_ms\n0,5,1,5\n", "line 2, column 4: '5' lies beyond"},
        {"arrival_s,cpu_ms\n0,\"1,234\"\n", "'1,234' may have decimals or thousands"},
        {"timestamp\n01/02/2024 10:00:00\n01/03/2024 10:00:00\n", "day or the month first"},
        {"timestamp\n2023-02-29 10:00:00\n", "neither a number nor a date"},
        {"timestamp\n2024-01-01 10:00:00Z\n2024-01-01 10:00:01\n", "line 3"},
        {"timestamp\n2024-01-01 10:00\n2024-01-01 10:00\n2024-01-01 10:01\n", "no seconds"},
        {"timeStamp,elapsed\n1.55178E+12,5\n1.55178E+12,6\n", "lost its last digits"},
        {"timeStamp,elapsed,label\n1,500,a\n2,5",
         "line 3, column 2 (elapsed): '5' may be cut short"},
        {"arrival_s,label\n0,\"open\n1,b\n2,c\n", "line 2, column 2: a quoted cell"},
        {"arrival_s,label\n0,\"open\n1,\"b\"\n2,c\n", "line 2, column 2: a quoted cell"},
        {"arrival_s,cpu_ms,cpu_us\n0,1,1\n", "both 'cpu_ms' and 'cpu_us'"},
        {"arrival_s,latency_ms\n0,1\n", "'latency_ms' holds times"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], DEFAULTS, cases[i][1]);
    assert_null(log_file_read("/", &DEFAULTS.columns, NULL));
    assert_null(load_bytes("arrival_s\n1\0002\n", 14, 14, DEFAULTS, NULL));
}

static void input_past_a_limit_is_refused(void **state) {
    (void)state;
    g_autofree char *commas = g_strnfill(CSV_MOST_ROW_BYTES, ',');
    g_autofree char *wide = g_strconcat("arrival_s,label\n0", commas, NULL);
    assert_refused(wide, DEFAULTS, "limit of 1 MiB");
    g_autofree char *tall = g_strnfill(SOURCE_MOST_LINES + 1, '\n');
    assert_refused(tall, DEFAULTS, "limit of 50 million lines");
    g_autoptr(GError) error = NULL;
    assert_null(load_bytes("", 0, SOURCE_MOST_BYTES + 1, DEFAULTS, &error));
    assert_non_null(strstr(error->message, "limit of 4 GiB"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spelling_changes_nothing),
        cmocka_unit_test(utf16_is_read_across_chunks),
        cmocka_unit_test(the_order_of_tied_rows_changes_nothing),
        cmocka_unit_test(whole_seconds_are_spread_within_their_second),
        cmocka_unit_test(a_log_that_starts_and_ends_within_a_second_keeps_its_rate),
        cmocka_unit_test(costs_come_from_the_log_or_are_left_to_the_settings),
        cmocka_unit_test(columns_can_be_named),
        cmocka_unit_test(the_likeliest_header_decides_the_format),
        cmocka_unit_test(a_window_is_cut_before_the_speed_applies),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(input_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
