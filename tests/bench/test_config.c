/* The preset `tomcat` and `config`, as a user gives them. */
#include "tests/bench/support.h"

#define SIMULATE "simulate --json --overheads none --repeat 1 --warmup 0 "
#define TUNE                                                                                       \
    "tune --simulate --overheads none --budget 2s --rate 1000/s --block exp:10ms --slo p99=100ms "
#define SERVER(elements) "<Server>\n<Service>\n" elements "\n</Service></Server>"

/* `expected` is core, max, capacity and keep-alive. */
static void assert_pool(const char *flags, const char *expected) {
    g_autofree char *arguments = g_strconcat(SIMULATE "--rate 10/s ", flags, NULL);
    json_auto_t *result = poolbench_json(arguments);
    json_t *settings = json_at(result, "settings");
    g_autofree char *seen =
        g_strjoin(" ", text_at(settings, "core"), text_at(settings, "max"),
                  text_at(settings, "capacity"), text_at(settings, "keep-alive"), NULL);
    assert_string_equal(seen, expected);
    assert_string_equal(text_at(settings, "growth"), "threads-first");
}

static void the_preset_adds_threads_before_it_queues(void **state G_GNUC_UNUSED) {
    assert_pool("--preset tomcat", "10 200 unbounded 60s");
    assert_pool("--preset tomcat --max 6", "6 6 unbounded 60s");
    /* 250 tasks arrive before the first one ends. */
    json_auto_t *result = poolbench_json(
        SIMULATE "--preset tomcat --rate 250/s --arrival even --duration 1s --block 10s");
    assert_int_equal(number_at(result, "largest_pool"), 200);
    assert_int_equal(number_at(result, "completed"), 250);
    assert_true(number_at(result, "queue_wait_ns.p50") == 0);
    assert_says(2, "simulate --preset tomcat --pool jdk", "cannot honour 'threads-first'");
}

static void each_file_gives_its_pool(void **state G_GNUC_UNUSED) {
    static const char *const files[][3] = {
        {"server.xml", SERVER("<!-- <Executor name='e'/> --><Connector/>"), "10 200 unbounded 60s"},
        {"server.xml",
         SERVER("<Connector maxThreads='6' maxQueueSize='1' threadsMaxIdleTime='500'/>"),
         "6 6 1 500ms"},
        {"server.xml",
         SERVER("<Executor name='e' maxThreads='150' maxIdleTime='5000'/><Connector executor='e' "
                "maxThreads='7'/>"),
         "25 150 unbounded 5s"},
        /* Tomcat ignores an Executor that is not named, or is declared too late. */
        {"server.xml", SERVER("<Executor name='e' maxThreads='150'/><Connector maxThreads='70'/>"),
         "10 70 unbounded 60s"},
        {"server.xml", SERVER("<Connector executor='e'/><Executor name='e' maxThreads='150'/>"),
         "10 200 unbounded 60s"},
        {"server.xml", "\xEF\xBB\xBF<!-- caf\xE9 -->" SERVER("<Connector maxThreads='30'/>"),
         "10 30 unbounded 60s"},
        {"a.properties", "server.port=8080\n# server.tomcat.threads.max=5\n",
         "10 200 unbounded 60s"},
        {"a.properties",
         "server.tomcat.threads.max : 4\\\r\n  0\r\nserver.tomcat.threads.minSpare "
         "3\r\nserver.tomcat.threads.max_queue_capacity=\\u00390",
         "3 40 90 60s"},
        {"a.properties", "server.tomcat.threads.max=0\nspring.threads.virtual.enabled=false",
         "10 200 unbounded 60s"},
        {"a.properties",
         "spring.profiles.active=a\n#---\nspring.config.activate.on-profile=a\nserver.tomcat."
         "threads.max=31\n#---\nspring.config.activate.on-profile=b\nserver.tomcat.threads.max=32",
         "10 31 unbounded 60s"},
        {"a.yml",
         "spring.profiles: {active: a, include: [b], group.b: 'a, c'}\n"
         "spring.threads.virtual.enabled: off\n"
         "---\nspring.config.activate.on-profile: b\nserver.tomcat.threads.max: 33\n"
         "---\nspring.config.activate.on-profile: c\nserver.tomcat.threads.min-spare: 4\n",
         "4 33 unbounded 60s"},
        {"a.yml",
         "a: &x [1, {b: 2}]\nc: *x\nserver:\n  tomcat.threads:\n    max: '50'\n    "
         "max-queue-capacity: 2147483647\n---\nserver.tomcat.threads.min-spare: 5\n",
         "5 50 unbounded 60s"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        write_file(files[i][0], files[i][1]);
        g_autofree char *flags = g_strconcat("--config ", files[i][0], NULL);
        assert_pool(flags, files[i][2]);
    }
}

static void flags_win_and_choose_the_connector(void **state G_GNUC_UNUSED) {
    write_file(
        "server.xml",
        SERVER(
            "<Connector port='80'/>\n<Connector port='443' maxThreads='150' maxQueueSize='9'/>"));
    assert_says(2, "simulate --config server.xml", "lines 3 and 4");
    assert_says(2, "simulate --config server.xml --config-port 81", "no Connector on port 81");
    assert_pool("--config server.xml --config-port 443", "10 150 9 60s");
    assert_pool("--config server.xml --config-port 443 --max 20 --keep-alive 1s", "10 20 9 1s");
}

static void what_a_file_leaves_open_is_not_guessed(void **state G_GNUC_UNUSED) {
    static const char *const files[][3] = {
        {"server.xml", SERVER("<Connector maxThreads='${threads}'/>"),
         "server.xml:3: maxThreads: '${threads}' is set outside"},
        {"server.xml", SERVER("<Connector maxThreads='0'/>"), "at least 1"},
        {"server.xml", SERVER("<Connector maxThreads='1e3'/>"), "not a whole number"},
        {"server.xml", SERVER("<Connector useVirtualThreads='true'/>"), "virtual threads"},
        {"server.xml", SERVER("<Executor name='e' className='Mine'/><Connector executor='e'/>"),
         "Mine is not"},
        {"server.xml", SERVER("<Connector>"), "line 4"},
        {"server.xml", "<web-app/>", "no Connector"},
        {"server.xml",
         "<!DOCTYPE Server [<!ENTITY outside SYSTEM 'part.xml'>]>" SERVER("&outside;"), "outside"},
        {"nginx.conf", "worker_processes 4;", "is neither"},
        {"a.properties", "\nserver.tomcat.max-threads=50",
         "a.properties:2: server.tomcat.max-threads"},
        {"a.properties", "spring.threads.virtual.enabled=true", "virtual threads"},
        {"a.yml",
         "spring.config.activate.on-cloud-platform: kubernetes\nserver.tomcat.threads.max: 9",
         "only on kubernetes"},
        {"server.xml", "", "empty"},
        {"a.yml", "spring.config.activate.on-profile: prod\nserver.tomcat.threads.max: 9",
         "profile 'prod'"},
        {"a.yml", "x: &x {max: 9}\nserver.tomcat.threads:\n  <<: *x", "a.yml:3: aliases"},
        {"a.yml", "server.tomcat.threads.max=9", "expected `property: value`"},
    };
    write_file("part.xml", "<Connector/>");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        write_file(files[i][0], files[i][1]);
        g_autofree char *arguments = g_strconcat("simulate --config ", files[i][0], NULL);
        assert_says(2, arguments, files[i][2]);
    }
}

static void tune_chooses_sizes_and_shows_the_current_ones(void **state G_GNUC_UNUSED) {
    write_file("server.xml", SERVER("<Connector maxThreads='8'/>"));
    json_auto_t *answer = poolbench_json(TUNE "--json --config server.xml");
    assert_in_range(number_at(answer, "recommended.max"), 15, 20);
    assert_string_equal(text_at(answer, "recommended.preset"), "tomcat");
    assert_int_equal(number_at(answer, "current.settings.max"), 8);
    assert_string_equal(text_at(answer, "current.settings.capacity"), "unbounded");
    assert_true(json_is_false(json_at(answer, "current.meets")));
    assert_contains(text_at(answer, "refusal"), "closing its connection");
    g_autoptr(finished) shown = poolbench(0, TUNE "--config server.xml");
    assert_contains(shown->out, "grows without end");

    json_auto_t *fixed = poolbench_json(TUNE "--json --preset tomcat --max 30");
    assert_int_equal(number_at(fixed, "recommended.max"), 30);
    assert_int_equal(number_at(fixed, "current.settings.max"), 200);
    assert_true(json_is_true(json_at(fixed, "current.meets")));
}

#define VALVE(pattern)                                                                             \
    "<Valve className='org.apache.catalina.valves.AccessLogValve' pattern='" pattern "'/>"

static void a_pattern_reads_only_the_log_that_it_wrote(void **state G_GNUC_UNUSED) {
    write_file("server.xml",
               SERVER("<Connector/>" VALVE("%D|%{msec}t|%U") VALVE("%{msec}t,%D,%U,%s")));
    static const struct {
        const char *lines, *flags;
    } logs[] = {
        {"8000|1800000000000|/a\n8000|1800000001000|/a\n", "--log-unit us"},
        {"1800000000000,8000,/a,200\n1800000001000,8000,/a,200\n", "--log-unit us"},
        {"timeStamp,elapsed,label,responseCode,success\n1800000000000,8,/"
         "a,200,true\n1800000001000,8,/a,200,true\n",
         ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        write_file("requests", logs[i].lines);
        g_autofree char *arguments = g_strconcat(
            "simulate --json --overheads none --repeat 1 --config server.xml --log requests ",
            logs[i].flags, NULL);
        json_auto_t *result = poolbench_json(arguments);
        assert_int_equal(number_at(result, "completed"), 2);
        assert_in_range(number_at(result, "service_ns.mean"), 7.9e6, 8.1e6);
    }
}

/* One thread served these, 10 ms each, while they came every 5 ms. */
static void the_files_max_takes_the_waiting_out_of_a_log(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) log = g_string_new("arrival_ms,duration_ms\n");
    for (int i = 0; i < 400; i++)
        g_string_append_printf(log, "%d,%d\n", 5 * i, 10 + 5 * i);
    write_file("requests.csv", log->str);
    write_file("a.properties", "server.tomcat.threads.max=1");
    json_auto_t *found = poolbench_json("inspect --json requests.csv --config a.properties");
    assert_in_range(number_at(found, "mean_service_ns"), 9.9e6, 10.1e6);
    json_auto_t *larger = poolbench_json("simulate --json --overheads none --repeat 1 --log "
                                         "requests.csv --config a.properties --max 4");
    assert_in_range(number_at(larger, "latency_ns.max"), 9.9e6, 10.1e6);
}

#define SIZES "minSpareThreads=\"2\" maxThreads=\"30\" maxQueueSize=\"70\""

static void snippets_are_in_terms_of_the_users_file(void **state G_GNUC_UNUSED) {
    static const char *const files[][4] = {
        {"server.xml",
         SERVER("<Executor name='pool'/><Connector port='81' maxThreads='8' server='a&amp;b'/>"),
         "paste.tomcat",
         "<Executor name=\"pool2\" " SIZES
         "/>\n<Connector port=\"81\" server=\"a&amp;b\" executor=\"pool2\"/> <!-- replaces your "
         "Connector on line 3 -->"},
        {"server.xml",
         SERVER("<Executor name='web' namePrefix='w' maxThreads='90' maxIdleTime='9'/>\n<Connector "
                "executor='web'/>"),
         "paste.tomcat",
         "<Executor name=\"web\" namePrefix=\"w\" " SIZES
         " maxIdleTime=\"9\"/> <!-- replaces your Executor on line 3 -->"},
        {"server.xml", SERVER("<Connector maxConnections='50'><SSLHostConfig/></Connector>"),
         "paste.tomcat",
         "<Executor name=\"pool\" " SIZES
         "/>\n<Connector executor=\"pool\" maxConnections=\"200\"> <!-- replaces the opening tag "
         "of your Connector on line 3 -->"},
        {"server.xml", SERVER("<Connector port='443' keystorePass='sesame'/>"), "paste.tomcat",
         "<Executor name=\"pool\" " SIZES
         "/>\n<Connector port=\"443\" executor=\"pool\"/> <!-- merge with your own Connector -->"},
        {"a.yml", "server.port: 80", "paste.spring_web",
         "server.tomcat.threads.min-spare: 2\nserver.tomcat.threads.max: "
         "30\nserver.tomcat.threads.max-queue-capacity: 70"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        write_file(files[i][0], files[i][1]);
        g_autofree char *arguments =
            g_strconcat(TUNE "--json --core 2 --max 30 --capacity 70 --config ", files[i][0], NULL);
        json_auto_t *answer = poolbench_json(arguments);
        assert_string_equal(text_at(answer, files[i][2]), files[i][3]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_preset_adds_threads_before_it_queues),
        scratch_test(each_file_gives_its_pool),
        scratch_test(flags_win_and_choose_the_connector),
        scratch_test(what_a_file_leaves_open_is_not_guessed),
        scratch_test(tune_chooses_sizes_and_shows_the_current_ones),
        scratch_test(a_pattern_reads_only_the_log_that_it_wrote),
        scratch_test(the_files_max_takes_the_waiting_out_of_a_log),
        scratch_test(snippets_are_in_terms_of_the_users_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
