#include "tests/workloads/log/reading.h"

#define HEADER "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success\n"
#define SUM(n) "\"Number of samples in transaction : " #n ", number of failing samples : 0\""
#define LOGIN "1600000000000,40,login,200,OK,T 1,true\n"
#define SEARCH "1600000000540,60,search,200,OK,T 1,true\n"
#define VISIT(ms) "1600000000000," #ms ",visit,200," SUM(2) ",T 1,true\n"
#define OUTER "1600000000000,100,outer,200," SUM(1) ",T 1,true\n"
#define BOTH "JMeter: 0+40 login, 540+60 search"

static void a_transaction_does_not_count_beside_its_requests(void **state) {
    (void)state;
    static const char *const files[] = {
        HEADER LOGIN SEARCH VISIT(600),
        HEADER LOGIN SEARCH VISIT(100),
        HEADER VISIT(100) LOGIN SEARCH,
        HEADER LOGIN VISIT(100) SEARCH,
        HEADER LOGIN SEARCH VISIT(100) OUTER,
        HEADER OUTER VISIT(100) LOGIN SEARCH,
        HEADER LOGIN SEARCH "1600000000700,0,skipped,200," SUM(0) ",T 1,true\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        expect_requests(files[i], NO_OPTIONS, BOTH);
    expect_requests("timeStamp,elapsed,label,dataType\n1600000000000,40,login,text\n"
                    "1600000000540,60,search,text\n1600000000000,100,visit,\n",
                    NO_OPTIONS, BOTH);
    expect_note(files[0], NO_OPTIONS, 1, "1 transactions left out");
}

static void a_transaction_saved_without_its_requests_stands_for_them(void **state) {
    (void)state;
    const char *alone = HEADER VISIT(100) "1600000000600,90,visit,200," SUM(2) ",T 1,true\n";
    expect_requests(alone, NO_OPTIONS, "JMeter: 0+100 visit, 600+90 visit");
    expect_note(alone, NO_OPTIONS, 0, "2 transactions with no requests beside them");
    expect_requests(
        "timeStamp,elapsed,label,responseMessage,threadName,IdleTime\n"
        "1600000000000,10,alone," SUM(1) ",T,0\n1600000000010,20,ping,OK,T,0\n"
                                         "1600000000100,30,paused," SUM(
                                             1) ",T,500\n1600000000600,30,part,OK,T,0\n",
        NO_OPTIONS, "JMeter: 0+10 alone, 10+20 ping, 600+30 part");
    expect_requests("timeStamp,elapsed,label,responseMessage\n1600000000005,20,a," SUM(
                        2) "\n"
                           "1600000000000,90,b," SUM(2) "\n1600000000010,90,a," SUM(2) "\n",
                    NO_OPTIONS, "JMeter: 0+90 b, 5+20 a, 10+90 a");
    expect_requests(HEADER "1600000000000,40,a,200," SUM(
                        2) ",T 1,true\n1600000000040,60,b,200," SUM(2) ",T 1,true\n" OUTER,
                    NO_OPTIONS, "JMeter: 0+40 a, 40+60 b");
}

static void sub_results_replace_the_sample_that_sums_them(void **state) {
    (void)state;
    const char *nested = HEADER "1600000000000,90,page,200,OK,T 1,true\n"
                                "1600000000005,7,ping,200,OK,T 2,true\n"
                                "1600000000000,50,page-0,200,OK,T 1,true\n"
                                "1600000000000,20,page-0-0,302,Found,T 1,true\n"
                                "1600000000020,30,page-0-1,200,OK,T 1,true\n"
                                "1600000000050,40,page-1,200,OK,T 1,true\n";
    expect_requests(nested, NO_OPTIONS,
                    "JMeter: 0+20 page-0-0, 5+7 ping, 20+30 page-0-1, 50+40 page-1");
    expect_note(nested, NO_OPTIONS, 2, "2 sums of sub-results left out");
    expect_requests(nested, (log_options){.class_column = "threadName"},
                    "JMeter: 0+20 T 1, 5+7 T 2, 20+30 T 1, 50+40 T 1");
    expect_requests(HEADER "1600000000000,20,page-0,302,Found,T 1,true\n"
                           "1600000000000,50,page,200,OK,T 1,true\n"
                           "1600000000020,30,page-1,200,OK,T 1,true\n",
                    NO_OPTIONS, "JMeter: 0+20 page-0, 20+30 page-1");
    expect_requests("timeStamp,elapsed,threadName\n1000,50,T\n1000,20,T\n1020,30,T\n", NO_OPTIONS,
                    "JMeter: 0+20 (all), 20+30 (all)");
    expect_requests(HEADER "1600000000050,50,page,200,OK,T 1,true\n"
                           "1600000000020,20,http://h/a,302,Found,T 1,true\n"
                           "1600000000050,30,http://h/b,200,OK,T 1,true\n",
                    (log_options){.stamp = STAMP_END}, "JMeter: 0+20 http://h/a, 20+30 http://h/b");
}

static void a_label_that_only_looks_like_a_sub_result_is_a_request(void **state) {
    (void)state;
    expect_requests(HEADER "1600000000000,50,step,200,OK,T 1,true\n"
                           "1600000000010,20,step-1,200,OK,T 2,true\n"
                           "1600000000050,0,step-1,200,OK,T 1,true\n",
                    NO_OPTIONS, "JMeter: 0+50 step, 10+20 step-1, 50+0 step-1");
    expect_note(HEADER "1600000000000,50,page,200,OK,T 1,true\n"
                       "1600000000100,50,page,200,OK,T 1,true\n"
                       "1600000000000,20,page-0,200,OK,T 1,true\n",
                NO_OPTIONS, 0, "if the rows were sorted");
}

static void refusals_are_told_from_other_failures(void **state) {
    (void)state;
    expect_requests(HEADER "1600000000000,9,a,200,OK,T 1,false\n"
                           "1600000000010,8,a,500,Error,T 1,false\n"
                           "1600000000020,1,a,503,Busy,T 1,false\n"
                           "1600000000030,2,a,Non HTTP response code: java.net.ConnectException,"
                           "refused,T 1,false\n"
                           "1600000000040,3,a,503,Expected,T 1,true\n",
                    NO_OPTIONS,
                    "JMeter: 0+9 a failed, 10+8 a failed, 20+1 a failed unknown, "
                    "30+2 a failed unknown, 40+3 a");
}

static void a_file_without_a_header_has_the_default_columns(void **state) {
    (void)state;
    const char *text = "1600000000000,40,login,200,OK,T 1,text,true,,9,9,3,7,http://h/,39,0,1\n"
                       "1600000000540,60,search,200,OK,T 1,text,true,,9,9,3,12,http://h/,59,0,1\n";
    expect_requests(text, NO_OPTIONS, BOTH);
    g_autoptr(log_file) file = read_text(text, NO_OPTIONS);
    assert_int_equal(file->callers, 12);
    expect_requests("2020/09/13 12:00:00.000\t40\tlogin\t200\tOK\tT 1\ttext\ttrue\n"
                    "2020/09/13 12:00:00.540\t60\tsearch\t200\tOK\tT 1\ttext\ttrue\n",
                    NO_OPTIONS, BOTH);
    expect_requests("arrival_ms,duration_us,a,b,c,d,e,f\n1600000000000,40,x,x,x,x,x,true\n",
                    NO_OPTIONS, "plain: 0+0.04 (all)");
}

#define XML "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testResults version=\"1.2\">\n"
#define XML_BOTH                                                                                   \
    "<httpSample t=\"40\" ts=\"1600000000000\" s=\"true\" lb=\"login\" tn=\"T 1\" na=\"5\">\n"     \
    "<responseData>&lt;sample t=\"1\"/&gt;&#x1b;</responseData></httpSample>"                      \
    "<httpSample lb='search' tn='T 1'\n ts='1600000000540' t='60'/>\n"
#define XML_VISIT "<sample t=\"100\" ts=\"1600000000000\" lb=\"visit\" tn=\"T 1\" rm=" SUM(2)

static void xml_counts_each_request_once(void **state) {
    (void)state;
    expect_requests(XML XML_BOTH "</testResults>\n", NO_OPTIONS, BOTH);
    expect_requests(XML XML_BOTH XML_VISIT "/></testResults>", NO_OPTIONS, BOTH);
    const char *nested = XML XML_VISIT "><httpSample t='100' ts='1600000000000' lb='page'>" XML_BOTH
                                       "</httpSample></sample></testResults>";
    expect_requests(nested, (log_options){.format = "jmeter"}, BOTH);
    expect_note(nested, NO_OPTIONS, 2, "2 samples that sum others");
    expect_note(XML XML_BOTH "<httpSample t=\"4", NO_OPTIONS, 0, "stops before its closing tag");
    expect_requests(XML "<sample t='1' ts='1600000000000' lb='a&amp;b' s='false' rc='503'/>",
                    NO_OPTIONS, "JMeter: 0+1 a&b failed unknown");
}

static void xml_expands_no_entity_and_has_limits(void **state) {
    (void)state;
    expect_refusal("<!DOCTYPE testResults [<!ENTITY other SYSTEM \"other.txt\">]>\n"
                   "<testResults><sample t='1' ts='1600000000000' lb='&other;'/></testResults>",
                   NO_OPTIONS, "not valid XML");
    g_autoptr(GString) deep = g_string_new(XML);
    for (int i = 0; i < 200; i++)
        g_string_append(deep, "<a>");
    expect_refusal(deep->str, NO_OPTIONS, "nest more than");
    g_autofree char *body = g_strnfill(17 << 20, 'x');
    g_autofree char *large = g_strconcat(XML "<sample>", body, NULL);
    expect_refusal(large, NO_OPTIONS, "limit of 16 MiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transaction_does_not_count_beside_its_requests),
        cmocka_unit_test(a_transaction_saved_without_its_requests_stands_for_them),
        cmocka_unit_test(sub_results_replace_the_sample_that_sums_them),
        cmocka_unit_test(a_label_that_only_looks_like_a_sub_result_is_a_request),
        cmocka_unit_test(refusals_are_told_from_other_failures),
        cmocka_unit_test(a_file_without_a_header_has_the_default_columns),
        cmocka_unit_test(xml_counts_each_request_once),
        cmocka_unit_test(xml_expands_no_entity_and_has_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
