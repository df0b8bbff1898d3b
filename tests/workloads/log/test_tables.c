/* The formats in CSV and JSON lines, but for JMeter's, and Gatling's. */
#include "tests/workloads/log/reading.h"

static const log_options IN_MS = {.unit_ns = 1000000}, IN_S = {.unit_ns = 1000000000};

static void a_duration_without_a_unit_is_asked_about(void **state) {
    (void)state;
    static const char *const names[] = {"elapsed", "response_time", "Elapsed Time", "duration",
                                        "request_time"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = g_strdup_printf(
            "timestamp,path,%s\n2024-05-01T10:00:00.5Z,/a,0.5\n2024-05-01T10:00:01Z,/b,2\n",
            names[i]);
        expect_refusal(text, NO_OPTIONS, "log-unit");
        expect_requests(text, IN_S, "plain: 0+500 /a, 500+2000 /b");
    }
    expect_refusal("timestamp,label,elapsed\n1600000000000,a,0.5\n", NO_OPTIONS, "log-unit");
    expect_refusal("arrival_s,upstream_latency\n0,5\n", NO_OPTIONS, "log-unit");
    expect_requests("arrival_s,cpu_ms,elapsed\n0,5,9\n", NO_OPTIONS, "plain: 0+5 (all)");
    expect_requests("timestamp,elapsed\n1600000000000,5\n", (log_options){.format = "JMeter"},
                    "JMeter: 0+5 (all)");
}

static void only_a_stamp_since_1970_needs_no_unit(void **state) {
    (void)state;
    expect_requests("timestamp,duration_ms\n1600000000.5,1\n1600000001,2\n", NO_OPTIONS,
                    "plain: 0+1 (all), 500+2 (all)");
    expect_refusal("timestamp,duration_ms\n500,1\n", NO_OPTIONS, "'500' has no unit");
    expect_refusal("timestamp,duration_ms\n90000000000,1\n", NO_OPTIONS, "has no unit");
}

static void columns_can_be_given_by_number(void **state) {
    (void)state;
    const log_options numbered = {
        .arrival = "1", .duration = "2:s", .class_column = "3", .stamp = STAMP_END};
#define ROWS "1600000000.100,0.100,/a/7\n1600000000.250,0.050,/b\n"
    static const char *const files[] = {ROWS, "Export\n" ROWS, "when,took,what\n" ROWS};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        expect_requests(files[i], numbered, "plain: 0+100 /a/{id}, 200+50 /b");
    expect_refusal(ROWS, NO_OPTIONS, "by its number");
    expect_refusal(ROWS, (log_options){.arrival = "1", .duration = "2"}, "log-unit");
    expect_refusal(ROWS, (log_options){.arrival = "1", .duration = "4:s"}, "no column '4'");
    expect_refusal("arrival_s\n1\n", (log_options){.class_column = "page"}, "for log-class");
}

static void a_joined_table_must_keep_its_columns(void **state) {
    (void)state;
    expect_refusal("arrival_s,cpu_ms,block_ms\n0,1,2\narrival_s,block_ms,cpu_ms\n1,2,1\n",
                   NO_OPTIONS, "line 3: a second header has 'block_ms' in place of 'cpu_ms'");
}

#define K6 "metric_name,timestamp,metric_value,expected_response,name,status\n"
#define POINT(metric, time, value, tags)                                                           \
    "{\"metric\":\"" metric "\",\"type\":\"Point\",\"data\":{\"time\":\"2024-05-01T10:00:" time    \
    "+02:00\",\"value\":" #value ",\"tags\":" tags "}}\n"

static void k6_counts_what_was_dropped_or_refused(void **state) {
    (void)state;
    const char *expected = "k6: 0+100 /a, 200+0 /a failed unknown, 300+0 (other) failed unknown, "
                           "400+50 /a failed";
    expect_requests(K6 "http_req_duration,1600000000100,100.000000,true,/a,200\n"
                       "http_req_waiting,1600000000100,99.000000,true,/a,200\n"
                       "http_req_duration,1600000000200,0.000000,false,/a,0\n"
                       "dropped_iterations,1600000000300,1.000000,,,\n"
                       "http_req_duration,1600000000450,50.000000,false,/a,404\n",
                    NO_OPTIONS, expected);
    g_autoptr(GString) json = g_string_new(
        "{\"type\":\"Metric\",\"data\":{\"type\":\"trend\"},\"metric\":\"http_req_duration\"}\n");
    for (int i = 0; i < 2000; i++)
        g_string_append(json, POINT("vus", "00", 1, "null"));
    static const char *const points[] = {
        POINT("http_req_duration", "00.1", 100, "{\"name\":\"/a\",\"status\":\"200\"}"),
        POINT("http_req_duration", "00.2", 0, "{\"name\":\"/a\",\"status\":\"0\"}"),
        POINT("dropped_iterations", "00.3", 1, "{}"),
        POINT("http_req_duration", "00.45", 50,
              "{\"name\":\"/a\",\"expected_response\":\"false\"}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        g_string_append(json, points[i]);
    expect_requests(json->str, NO_OPTIONS, expected);
}

static void a_dropped_iteration_is_as_many_requests_as_the_others(void **state) {
    (void)state;
    expect_note(K6 "dropped_iterations,1600000000050,1,,,\n"
                   "http_req_duration,1600000000100,9,true,/a,200\n"
                   "http_req_duration,1600000000200,9,true,/b,200\n"
                   "http_req_duration,1600000000300,9,true,/c,200\n"
                   "iterations,1600000000300,1,,,\n"
                   "dropped_iterations,1600000000400,1,,,\n"
                   "dropped_iterations,1600000000500,9000,,,\n",
                NO_OPTIONS, 2, "2 dropped iterations count as 6 failed requests");
}

static void vegeta_is_read_in_each_text_encoding(void **state) {
    (void)state;
#define HITS                                                                                       \
    "1600000000000000001,200,2500000,0,5,,aGk=,,0,GET,/a,\n"                                       \
    "1600000000010000001,0,1000,0,0,\"dial tcp: refused, twice\",,,1,GET,/a,\n"
    static const char *const files[] = {
        HITS,
        "timestamp,code,latency,bytes_out,bytes_in,error,body,attack,seq,method,url,headers\n" HITS,
        "{\"code\":200,\"timestamp\":\"2024-05-01T10:00:00.000000001Z\",\"latency\":2500000,"
        "\"bytes_out\":0,\"error\":\"\",\"url\":\"/a\",\"headers\":{\"Age\":[\"1\"]}}\n"
        "{\"code\":0,\"timestamp\":\"2024-05-01T10:00:00.010000001Z\",\"latency\":1000,"
        "\"bytes_out\":0,\"error\":\"refused\",\"url\":\"\\/a\",\"headers\":null}\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        expect_requests(files[i], NO_OPTIONS, "vegeta: 0+2.5 /a, 10+0.001 /a failed unknown");
    expect_refusal(HITS, IN_MS, "log-unit differs");
}

static void hey_and_locust_have_their_own_units(void **state) {
    (void)state;
    expect_requests("response-time,DNS+dialup,DNS,Response-delay,status-code,offset\n"
                    "0.0300,0.0010,0.0000,0.0280,200,0.0050\n0.0020,0,0,0.0010,503,0.0150\n",
                    NO_OPTIONS, "hey: 0+30 (all), 10+2 (all) failed unknown");
    expect_requests("timestamp,request_type,name,response_time_ms,response_length,status_code,"
                    "exception\n1600000000.25,GET,/a,7.5,9,200,\n1600000000.5,WS,send,3,9,0,\n"
                    "1600000000.75,GET,/a,1,0,0,ConnectionRefusedError()\n",
                    NO_OPTIONS, "Locust: 0+7.5 /a, 250+3 send, 500+1 /a failed unknown");
    expect_refusal("Type,Name,Request Count,Median Response Time\nGET,/,5,20\n", NO_OPTIONS,
                   "Locust's aggregates");
    expect_refusal("Timestamp,User Count,Total Request Count,Total Median Response Time\n"
                   "1600000000,5,100,20\n",
                   NO_OPTIONS, "Locust's aggregates");
}

static void gatling_is_read_in_each_text_version(void **state) {
    (void)state;
    static const char *const versions[][2] = {
        {"REQUEST\t\t", "\t"},
        {"REQUEST\t7\tshop\t", "\t"},
        {"REQUEST\tbrowse\t7\t\t", "\t"},
        {"browse\t7\tREQUEST\t\t", "\t1600000000001\t1600000000002\t"},
    };
    static const char *const requests[][3] = {
        {"1600000000000", "1600000000030", "OK\t "},
        {"1600000000100", "1600000000120", "KO\t\"css\".find.exists, found nothing"},
        {"1600000000200", "1600000000202", "KO\tstatus.find.is(200), but actually found 503"},
        {"1600000000300", "1600000000301", "KO\tj.n.ConnectException: Connection refused"},
    };
    for (size_t v = 0; v < G_N_ELEMENTS(versions); v++) {
        g_autoptr(GString) text = g_string_new("USER\tbrowse\tSTART\t1600000000000\n");
        for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
            g_string_append_printf(text, "%sa\t%s%s%s\t%s\n", versions[v][0], requests[i][0],
                                   versions[v][1], requests[i][1], requests[i][2]);
        g_string_append(text, "GROUP\tshop\t1600000000000\t1600000000301\t53\tKO\n");
        expect_requests(text->str, NO_OPTIONS,
                        "Gatling: 0+30 a, 100+20 a failed, 200+2 a failed unknown, "
                        "300+1 a failed unknown");
    }
}

static void binary_results_are_named(void **state) {
    (void)state;
    static const char gatling[] = "\0\0\0\0\0063.13.1\0\0\0\0\004Shop";
    static const char vegeta[] = "\xff\x9b\x7f\003\001\001\006Result\001\xff\x80\0\001\014";
    expect_bytes_refused(gatling, sizeof gatling, "Gatling's binary log");
    expect_bytes_refused(vegeta, sizeof vegeta, "vegeta encode");
}

static void servers_json_is_known_by_its_names(void **state) {
    (void)state;
#define TOMCAT(time, more)                                                                         \
    "{\"time\":\"[01/May/2024:10:00:" time " +0000]\",\"statusCode\":\"200\"," more "}\n"
    const char *tomcat = TOMCAT("00", "\"request\":\"GET /a/7 HTTP/1.1\",\"elapsedTime\":\"1500\"");
    expect_refusal(tomcat, NO_OPTIONS, "--log-unit; it is in ms up to Tomcat 9");
    expect_requests(tomcat, (log_options){.unit_ns = 1000}, "Tomcat: 0+1.5 GET /a/{id}");
    expect_requests(TOMCAT("00", "\"path\":\"/a\",\"elapsedTimeS-ms\":\"12\""), NO_OPTIONS,
                    "Tomcat: 0+12 /a");
#define CADDY(logger, ts, duration)                                                                \
    "{\"ts\":" #ts ",\"logger\":\"http.log." logger "\",\"request\":{\"headers\":{\"A\":[\"}\"]}," \
    "\"uri\":\"/a?q=1\"},\"duration\":" #duration ",\"status\":200}\n"
    const char *caddy =
        "{\"ts\":1600000000,\"msg\":\"serving\"}\n" CADDY("access.log0", 1600000000.5, 0.25)
            CADDY("error", 1600000000.75, 5e-3) CADDY("access", 1600000000.75, 5e-3);
    expect_requests(caddy, NO_OPTIONS, "Caddy: 0+250 /a, 495+5 /a");
    expect_requests(caddy, IN_MS, "Caddy: 0+0.25 /a, 250.245+0.005 /a");
    expect_requests("{\"msec\":\"1600000000.300\",\"request_time\":\"0.300\",\"uri\":\"/\xff\"}\n"
                    "{\"msec\":\"1600000000.400\",\"request_time\":\"0.010\",\"uri\":\"/b\"}\n",
                    NO_OPTIONS, "nginx: 0+300 /\uFFFD, 390+10 /b");
}

static void other_json_is_read_by_named_fields(void **state) {
    (void)state;
    const char *common = "{\"@timestamp\":1600000000000000001,\"path\":\"/a\",\"duration_ms\":4}\n"
                         "{\"@timestamp\":1600000000000000002,\"message\":\"cache warm\"}\n"
                         "{\"duration_ms\":6,\"status\":500,\"@timestamp\":1600000000000000101}\n";
    expect_requests(common, NO_OPTIONS, "JSON: 0+4 /a, 0.0001+6 (other) failed");
    expect_note(common, NO_OPTIONS, 1, "'@timestamp' is taken as the start");
    const char *nested = "{\"at\":{\"end\":10},\"http\":{\"spent\":2,\"op\":\"get\"}}\n"
                         "{\"at.end\":20,\"http\":{\"op\":\"put\",\"spent\":5}}\n";
    expect_requests(nested,
                    (log_options){.arrival = "at.end:ms",
                                  .duration = "http.spent",
                                  .class_column = "http.op",
                                  .unit_ns = 1000000,
                                  .stamp = STAMP_END},
                    "JSON: 0+2 get, 7+5 put");
    expect_refusal(nested, NO_OPTIONS, "no column of arrivals among: at.end, http.spent");
    expect_refusal("{\"time\":1600000000,\"latency\":4}\n", NO_OPTIONS, "log-unit");
    expect_refusal("{\"time\":1600000000,\"http\":{\"latency\":4}}\n", NO_OPTIONS, "holds times");
    expect_refusal("[\n {\n  \"time\": 1\n }\n]\n", NO_OPTIONS, "one object on each line");
}

static void a_torn_json_line_is_counted(void **state) {
    (void)state;
#define WHOLE "{\"ts\":1600000000.5,\"duration_ms\":25}"
    static const char *const torn[] = {
        "{\"ts\":1600000000.5,\"duration_ms\":2",
        "{\"ts\":1600000000.5,\"duration_ms\":2,\"a\":{\"b\":1}",
        "{\"ts\":16" WHOLE,
        WHOLE WHOLE,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(torn); i++) {
        g_autoptr(GString) text = g_string_new(torn[i]);
        for (int line = 0; line < 20; line++)
            g_string_append(text, "\r\n" WHOLE);
        expect_note(text->str, NO_OPTIONS, 1, "1 unusable row left out (line 1");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_duration_without_a_unit_is_asked_about),
        cmocka_unit_test(only_a_stamp_since_1970_needs_no_unit),
        cmocka_unit_test(columns_can_be_given_by_number),
        cmocka_unit_test(a_joined_table_must_keep_its_columns),
        cmocka_unit_test(k6_counts_what_was_dropped_or_refused),
        cmocka_unit_test(a_dropped_iteration_is_as_many_requests_as_the_others),
        cmocka_unit_test(vegeta_is_read_in_each_text_encoding),
        cmocka_unit_test(hey_and_locust_have_their_own_units),
        cmocka_unit_test(gatling_is_read_in_each_text_version),
        cmocka_unit_test(binary_results_are_named),
        cmocka_unit_test(servers_json_is_known_by_its_names),
        cmocka_unit_test(other_json_is_read_by_named_fields),
        cmocka_unit_test(a_torn_json_line_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
