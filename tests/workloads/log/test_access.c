#include "tests/scratch.h"
#include "tests/workloads/log/reading.h"

#define AT(second) "10.0.0.1 - - [05/Mar/2024:10:00:0" #second " +0100] "
#define AGENT "\"-\" \"curl \\\"8\\\" 0.999\" "

static const log_options MICROSECONDS = {.unit_ns = 1000};

static void expect(const char *text, log_options options, const char *part) {
    write_file("log", text);
    expect_of_name("log", options, part);
}

static void a_bare_number_needs_its_unit(void **state) {
    (void)state;
    const char *text = AT(0) "\"GET /a/17?x=1 HTTP/1.1\" 200 3 2500\n" //
        AT(1) "\"POST /b HTTP/1.1\" 500 - 700000\n";
    expect(text, NO_OPTIONS, "give --log-unit");
    expect(text, MICROSECONDS, "access: 0+2.5 /a/{id}, 1000+700 POST /b failed.");
    expect(text, (log_options){.format = "tomcat"}, "give --log-unit");
    expect(text, (log_options){.format = "apache"},
           "Apache: 0+2.5 /a/{id}, 1000+700 POST /b failed.");
    expect(text, (log_options){.unit_ns = 1000, .stamp = STAMP_END}, "302.5+700 POST /b failed.");
    expect(text, (log_options){.duration = "none"}, "0+0 /a/{id}, 1000+0 POST /b failed.");
}

static void nginx_stamps_the_end_of_its_longest_time(void **state) {
    (void)state;
    static const char *const tails[][2] = {
        {"0.100", "0.300"},
        {"0.100 0.099", "0.300 0.100, 0.150"},
        {"0.100 0.101", "0.300 0.300"},
        {"0.090 0.100", "- 0.300"},
        {"\"10.0.0.2, 10.0.0.3\" rt=0.100 urt=\"0.090\"", "\"-\" rt=0.300 urt=\"0.1, 0.1\""},
        {"512 0.100 [shop-80] 10.0.0.9:80 0.090 200", "77 0.300 [] - - -"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tails); i++) {
        g_autofree char *text = g_strdup_printf(AT(0) "\"GET /a HTTP/1.1\" 200 3 " AGENT "%s\n" //
                                                AT(1) "\"GET /a HTTP/1.1\" 499 0 " AGENT "%s\n",
                                                tails[i][0], tails[i][1]);
        expect(text, NO_OPTIONS, "nginx: 0+100 /a, 800+300 /a failed unknown.");
        expect(text, MICROSECONDS, "log-unit differs");
    }
}

static void a_duration_is_never_guessed(void **state) {
    (void)state;
    expect(AT(0) "\"GET / HTTP/1.1\" 200 3 410 977 2500\n", MICROSECONDS, "--log-pattern");
    expect(AT(0) "\"GET / HTTP/1.1\" 200 3 " AGENT "10.0.0.2\n", NO_OPTIONS, "access: 0+0 /.");
    expect(AT(0) "\"GET / HTTP/1.1\" 200 3 " AGENT "41 7ms\n", NO_OPTIONS, "access: 0+7 /.");
    expect(AT(0) "\"GET / HTTP/1.1\" 200 3\n" AT(1) "\"GET / HTTP/1.1\" 200 3\n" //
           AT(2) "\"GET / HTTP/1.1\" 200 3 55\n",
           NO_OPTIONS, "line 3: '10.0.0.1");
    expect(AT(0) "0\n", (log_options){.pattern = "%h %l %u %t %T"}, "mostly 0");
}

static void a_pattern_names_the_fields(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"%t %{ms}T &quot;%r&quot; %>s", "[05/Mar/2024:10:00:00 +0000] 250 \"GET /a HTTP/2\" 200\n"
                                         "[05/Mar/2024:10:00:02 +0000] 500 \"GET /a HTTP/2\" 200"},
        {"%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t %m %U%q %T %{us}T",
         "05/Mar/2024 10:00:00.500 +0000 GET /a?b 0 250000\n"
         "05/Mar/2024 10:00:02.500 +0000 GET /a 0 500000"},
        {"%{end:msec}t\\t%r\\t%{ms}T",
         "1709632800250\tGET /a HTTP/1.1\t250\n1709632802500\tGET /a HTTP/1.1\t500"},
        {"%{yyyy-MM-dd HH:mm:ss.SSS}t %r %T", "2024-03-05 10:00:00.100 GET /a HTTP/1.1 0.250\n"
                                              "2024-03-05 10:00:02.100 GET /a HTTP/1.1 0.500"},
        {"'$msec,${request_time},' '$host$request_uri,$status'",
         "1709632800.250,0.250,x.test/a,200\n1709632802.500,0.500,y.test/a?q,200"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect(cases[i][1], (log_options){.pattern = cases[i][0]}, "0+250 /a, 2000+500 /a.");
    expect("1709632800.250 0.250 0.200 shop",
           (log_options){.pattern = "$msec $request_time $upstream_response_time $host",
                         .duration = "upstream_response_time",
                         .class_column = "$host"},
           "nginx: 0+200 shop.");
}

static void a_pattern_must_fit(void **state) {
    (void)state;
    const char *text = AT(0) "\"GET /a HTTP/1.1\" 200 3 0.250\n";
    expect(text, (log_options){.pattern = "common"}, "log-pattern fits none");
    expect(text, (log_options){.pattern = "common", .pattern_may_differ = true},
           "nginx: 0+250 /a.; the configuration's pattern does not fit");
    expect(text, (log_options){.pattern = "%h %D"}, "has no date and time");
    expect(text, (log_options){.pattern = "%t %b%D"}, "nothing parts '%b' from '%D'");
    expect(text, (log_options){.class_column = "host"}, "no field 'host' for log-class");
    expect("[05/Mar/2024 10:00:00] GET /a 200 5\n", NO_OPTIONS, "with --log-pattern");
    expect(text, (log_options){.format = "envoy"}, "log-format fits none");
}

static void proxies_are_known(void **state) {
    (void)state;
#define HAPROXY(time) "Mar  5 10:00:00 lb haproxy[7]: 10.0.0.1:4 [05/Mar/2024:10:00:" time "] in "
    expect(
        "Mar  5 09:59:00 lb haproxy[7]: Proxy in started.\n" //
        HAPROXY("00.100") "app/s1 1/2/3/40/50 200 9 - - ---- 1/1/0/0/0 0/0 {a b} \"GET /a "
                          "HTTP/1.1\"\n" //
        HAPROXY("00.200") "app/<NOSRV> 0/-1/-1/-1/0 302 9 - - LR-- 1/1/0/0/0 0/0 \"GET / "
                          "HTTP/1.1\"\n" //
        HAPROXY("00.300") "app/s1 0/0/1/-1/900 -1 0 - - CH-- 1/1/0/0/0 0/0 \"GET /a HTTP/1.1\"\n",
        NO_OPTIONS,
        "HAProxy: 0+50 /a, 200+900 /a failed unknown.; 1 lines of other messages left out; 1 "
        "answers");
    expect("[2024-03-05T10:00:00.100Z] \"GET /a HTTP/2\" 200 - 11 22 33 30 \"-\" \"x\"\n"
           "[2024-03-05T10:00:00.150Z] \"GET /a HTTP/2\" 0 DC 11 0 5 - \"-\" \"x\"\n",
           NO_OPTIONS, "Envoy: 0+33 /a, 50+5 /a failed unknown.");
    expect("[2024-03-05T10:00:00.100Z] \"GET /a HTTP/2\" 200 - via_upstream - \"-\" 11 22 33 "
           "30 \"-\" \"x\"\n",
           NO_OPTIONS, "Envoy: 0+33 /a.");
#define ALB(end, times, start)                                                                     \
    "h2 2024-03-05T10:00:" end "Z app/x/1 10.0.0.1:4 10.0.0.2:80 " times " 5 6 \"GET "             \
    "https://x.test:443/a?b HTTP/2.0\" \"c d\" - - arn \"R\" \"-\" \"-\" 0 "                       \
    "2024-03-05T10:00:" start "Z \"forward\"\n"
    expect(ALB("00.300000", "0.001 0.200 0.000 200 200", "00.099000")
               ALB("30.500000", "-1 -1 -1 504 -", "00.499000"),
           NO_OPTIONS, "ALB: 0+200 /a, 400+0 /a failed unknown.");
}

static void containers_add_prefixes_and_messages(void **state) {
    (void)state;
    expect("edge-1  | [2024-03-05T10:00:00.100Z] \"GET /a HTTP/2\" 200 - 11 22 33 30 \"-\" \"x\"\n",
           NO_OPTIONS, "Envoy: 0+33 /a.");
#define ISTIO(prefix, time, path, code)                                                            \
    prefix "{\"start_time\":\"2024-03-05T10:00:" time "Z\",\"path\":" path ",\"duration\":12,"     \
           "\"response_code\":" code ",\"response_flags\":\"-\"}\n"
    expect(ISTIO("edge-1  | ", "00.100", "\"/a\"", "200")                   //
           ISTIO("2024-03-05T10:00:01Z stdout F ", "00.150", "\"/a\"", "0") //
           ISTIO("", "00.200", "null", "0"),
           NO_OPTIONS, "Envoy: 0+12 /a, 50+12 /a failed unknown.; 1 connections without");
    expect("I0305 10:00:00.1 7 controller.go:1] Reloaded\n"
           "2024/03/05 10:00:00 [error] 3#3: *9 upstream timed out\n"
           "10.0.0.1 - [10.0.0.1] - - [05/Mar/2024:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 6 \"-\" "
           "\"x\" 34 0.043 [app-80] [] 10.0.0.2:80 6 0.042 200 a0be52e8\n",
           NO_OPTIONS, "nginx: 0+43 /a.");
}

static void w3c_units_depend_on_the_server(void **state) {
    (void)state;
#define FIELDS "#Fields: date time cs-uri-stem time-taken\n"
    expect("#Software: Microsoft Internet Information Services 10.0\n" FIELDS
           "2024-03-05 10:00:00 /a 250\n#Fields: time-taken time date cs-uri-stem\n"
           "500 10:00:02 2024-03-05 /b\n",
           NO_OPTIONS, "W3C: 0+250 /a, 1750+500 /b.");
    expect(FIELDS "2024-03-05\t10:00:00\t/a\t0.250\n", NO_OPTIONS, "W3C: 0+250 /a.");
    expect(FIELDS "2024-03-05 10:00:00 /a 250\n", NO_OPTIONS, "give --log-unit");
    expect(FIELDS "#Software: Apache Tomcat/10.1\n2024-03-05 10:00:00 /a 0\n", NO_OPTIONS,
           "0+0 /a.; time-taken is in whole seconds and mostly 0");
}

static void a_few_torn_lines_are_left_out(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 200; i++)
        g_string_append(text, AT(0) "\"GET /a HTTP/1.1\" 200 3 0.010\n");
    g_string_append(text, AT(1) "\"GET /a" AT(1) "\"GET /a HTTP/1.1\" 200 3 0.010\n" AT(2) "\n");
    expect(text->str, NO_OPTIONS, "2 unusable rows left out (line 201: ");
    expect(g_string_append(text, "more\n")->str, NO_OPTIONS, "refused: log: line 201: ");
}

static void a_zero_stamp_is_left_out(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("timestamp_ms,duration_ms\n0,1\n");
    for (int i = 0; i < 10; i++)
        g_string_append_printf(text, "170963280000%d,2\n", i);
    expect(text->str, NO_OPTIONS, "9+2 (all).; 1 unusable row left out (line 2, column 1");
    expect(g_string_append(text, "0,1\n")->str, NO_OPTIONS, "refused: log: line 2, column 1");
}

static void ids_and_rare_paths_make_no_classes(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++)
        g_string_append_printf(text, "1709632800.100 0.001 /page/%c%c%c%c\n", 'g' + i % 20,
                               'g' + i / 20 % 20, 'g' + i / 400 % 20, 'g' + i / 8000);
    for (int i = 0; i < 100; i++)
        g_string_append_printf(text,
                               "1709632801.000 0.001 /v2/%d/0b9e%04d-aaaa-4bbb-8ccc-dddddddddddd/"
                               "deadbeef%d.js?q=%d\n",
                               i, i, i, i);
    write_file("log", g_string_append(text, "1709632809.000 5.000 /slow\n")->str);
    g_autoptr(log_file) file =
        log_file_read("log", &(log_options){.pattern = "$msec $request_time $uri"}, NULL);
    g_autofree char *names = g_strjoinv(" ", file->class_names);
    assert_string_equal(names, "/v2/{id}/{id}/{id}.js (other)");
    assert_int_equal(file->tags[0].class_index, 1);
    assert_int_equal(file->tags[20000].class_index, 0);
    assert_int_equal(file->stamp_resolution_ns, 100000000);
    assert_int_equal(file->vantage, TIMED_BY_CLIENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_bare_number_needs_its_unit),
        scratch_test(nginx_stamps_the_end_of_its_longest_time),
        scratch_test(a_duration_is_never_guessed),
        scratch_test(a_pattern_names_the_fields),
        scratch_test(a_pattern_must_fit),
        scratch_test(proxies_are_known),
        scratch_test(containers_add_prefixes_and_messages),
        scratch_test(w3c_units_depend_on_the_server),
        scratch_test(a_few_torn_lines_are_left_out),
        scratch_test(a_zero_stamp_is_left_out),
        scratch_test(ids_and_rare_paths_make_no_classes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
