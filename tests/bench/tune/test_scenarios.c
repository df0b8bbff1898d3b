/* `tune` on whole services. Its advice is held to `simulate` and `sweep`, which know nothing of the
 * search, on other seeds and in longer runs. `test_scenarios COUNT SEED` draws more services. */
#include "tests/bench/tune/answers.h"

#include <math.h>
#include <stdio.h>

#define QUICK MODEL_ONLY "--json "
#define AFRESH "simulate --json --overheads none --seed 4711 "

static unsigned services = 1, seed = 1;
static double highest_rate = 150, checked_requests = 1e5;

static double advised(json_t *answer, const char *key) {
    const json_t *size = json_object_get(json_object_get(answer, "recommended"), key);
    assert_non_null(size);
    return json_number_value(size);
}

/* Runs poolbench with the advice at the end of its command, whatever its exit status. */
static finished *with_advice(json_t *answer, const char *start) {
    g_autofree char *flags = advice_as_flags(answer);
    g_autofree char *command = g_strconcat("\"$POOLBENCH\" ", start, flags, NULL);
    return shell(command);
}

static void assert_advice_passes(json_t *answer, const char *start) {
    g_autoptr(finished) done = with_advice(answer, start);
    assert_int_equal(done->status, 0);
}

static json_t *refusal_of(const char *command) {
    json_t *answer = any_answer(command);
    assert_true(json_is_false(json_at(answer, "feasible")));
    return answer;
}

static const char two_pools[] =
    "rate: 400/s\n"
    "pools: {front: {}, back: {}}\n"
    "resources: {db: 6}\n"
    "classes:\n"
    "  quick: {share: 80%, slo: p90=400ms, steps: [{hold: db, for: 5ms}]}\n"
    "  slow: {share: 20%, slo: p90=900ms, steps: [{call: part, count: 2}]}\n"
    "  part: {pool: back, steps: [{block: 20ms}]}\n";

/* Each task of the run gets a new thread, so none queues however slow the machine is. */
static void confirms_several_pools_together(void **state) {
    (void)state;
    write_file("two.yaml", two_pools);
    json_auto_t *answer = any_answer("tune --json two.yaml --repeat 1 --duration 400ms --warmup 0 "
                                     "--slo quick:p90=60s --slo slow:p90=60s "
                                     "--pools.front.core 250 --pools.back.core 150 " UNHURRIED);
    assert_true(json_is_true(json_at(answer, "confirmed")));
    assert_true(number_at(answer, "measured.classes.slow.latency_ns.p90") >= 20e6);
}

static void sizes_every_pool(void **state) {
    (void)state;
    write_file("two.yaml", two_pools);
    json_auto_t *answer = poolbench_json(QUICK "two.yaml --out out");
    assert_true(advised(answer, "pools.back.max") >= 5);
    assert_non_null(json_at(answer, "paste.back.java"));
    json_t *range = json_object_get(json_at(answer, "range"), "pools.front.max");
    assert_in_range(advised(answer, "pools.front.max"), number_at(range, "from"),
                    number_at(range, "to"));
    assert_advice_passes(answer, AFRESH "two.yaml --duration 100s");
    g_autofree char *report = read_file("out/report.html");
    assert_contains(report, "Java, for back");
}

static void names_the_pool_or_resource_in_the_way(void **state) {
    (void)state;
    write_file("two.yaml", two_pools);
    json_auto_t *fixed = refusal_of(QUICK "two.yaml --pools.back.max 2");
    assert_contains(text_at(fixed, "reason"), "--pools.back.max");
    json_auto_t *one_of_two = refusal_of(QUICK "two.yaml --pools.back.max 2 --pools.front.max 50");
    assert_string_equal(text_at(one_of_two, "reason"), text_at(fixed, "reason"));
    json_auto_t *scarce = refusal_of(QUICK "two.yaml --resources.db 1");
    assert_string_equal(text_at(scarce, "bottleneck"), "db");
    json_auto_t *given =
        refusal_of(QUICK "two.yaml --pools.back.core 2 --pools.back.capacity unbounded");
    assert_string_equal(text_at(given, "bottleneck"), "back");
    json_auto_t *slow = refusal_of(QUICK "two.yaml --slo slow:p90=15ms");
    assert_contains(text_at(slow, "reason"), "slow p90 is 20");
    json_auto_t *impatient = refusal_of(QUICK "two.yaml --timeout 10ms");
    assert_string_equal(text_at(impatient, "bottleneck"), "timeout");
}

/* Five exports at once would leave the reads no connection. */
static void keeps_one_pool_small_for_the_sake_of_another(void **state) {
    (void)state;
    write_file(
        "bulkhead.yaml",
        "rate: 300/s\n"
        "pools: {fast: {}, batch: {}}\n"
        "resources: {db: 5}\n"
        "classes:\n"
        "  read: {share: 99%, slo: p99=25ms, steps: [{hold: db, for: 3ms}]}\n"
        "  export: {share: 1%, pool: batch, slo: p90=9s, steps: [{hold: db, for: 800ms}]}\n");
    json_auto_t *answer = poolbench_json(QUICK "bulkhead.yaml --headroom 0%");
    assert_in_range(advised(answer, "pools.batch.max"), 3, 4);
    json_t *range = json_object_get(json_at(answer, "range"), "pools.batch.max");
    assert_true(number_at(range, "to") < 5);
    assert_advice_passes(answer, AFRESH "bulkhead.yaml --duration 1000s --repeat 1");
}

/* As for flat settings: the long tasks in service are Poisson with mean 2, so there are more than
 * five of them 1.7% of the time, and the others need 3 threads. They hold their callers too. */
static void allows_for_tasks_that_no_run_would_meet(void **state) {
    (void)state;
#define LONG_TASKS QUICK "--rate 1000/s --headroom 0% --slo p99=30ms "
    write_file("class.yaml", "classes:\n"
                             "  usual: {share: 99.9999%, steps: [{block: 2.5ms}]}\n"
                             "  stuck: {share: 0.0001%, steps: [{block: 2000s}]}\n");
    json_auto_t *of_class = poolbench_json(LONG_TASKS "class.yaml");
    assert_in_range(advised(of_class, "max"), 9, 11);

    write_file("step.yaml",
               "pools: {front: {}, back: {}}\n"
               "classes:\n"
               "  ping: {share: 50%, steps: [{block: 1ms}]}\n"
               "  page: {share: 50%, steps: [{block: 1ms}, {call: part, count: 2}]}\n"
               "  part: {pool: back, steps: [{block: \"bimodal:2.5ms:20000s:0.00001%\"}]}\n");
    json_auto_t *of_step = poolbench_json(LONG_TASKS "step.yaml");
    assert_in_range(advised(of_step, "pools.back.max"), 9, 11);
    assert_in_range(advised(of_step, "pools.front.max"), 9, 11);
}

static void never_advises_a_deadlock(void **state) {
    (void)state;
    write_file("self.yaml", "rate: 100/s\n"
                            "classes:\n"
                            "  page: {share: 100%, slo: p99=1s, steps: [{call: part, count: 2}]}\n"
                            "  part: {steps: [{block: 20ms}]}\n");
    json_auto_t *unqueued = poolbench_json(QUICK "self.yaml");
    g_autoptr(finished) flooded = with_advice(unqueued, AFRESH "self.yaml --rate 9000/s");
    assert_contains(flooded->err, "overloaded");
    assert_advice_passes(unqueued, AFRESH "self.yaml --duration 1h --repeat 1");

    json_auto_t *queued = poolbench_json(QUICK "self.yaml --capacity 500");
    assert_contains(text_at(queued, "caveat"), "deadlocks it at any size");
    assert_advice_passes(queued, AFRESH "self.yaml --duration 1h --repeat 1 --rate 140/s");

    json_auto_t *small = refusal_of(QUICK "self.yaml --max 4 --capacity 500");
    assert_contains(text_at(small, "reason"), "deadlocks");
}

/* The p99 of an exponential time is 4.6 times its mean, which a handful of requests seldom show. */
static void a_rare_class_is_not_judged_on_a_handful(void **state) {
    (void)state;
    write_file("rare.yaml", "rate: 100/s\n"
                            "classes:\n"
                            "  usual: {share: 99.999%, steps: [{block: 5ms}]}\n"
                            "  rare: {share: 0.001%, steps: [{block: \"exp:100ms\"}]}\n");
    json_auto_t *answer = refusal_of(QUICK "rare.yaml --headroom 0% --slo rare:p99=440ms");
    assert_string_equal(text_at(answer, "bottleneck"), "task");
    assert_in_range(number_at(answer, "nearest.slo_ns"), 460e6, 550e6);
}

#define STORM                                                                                      \
    "--rate 200/s --block exp:40ms --downstream 15 --timeout 500ms --retries 2 --slo p99=2s "      \
    "--incident slow:4 --incident-for 5s "

static void advice_recovers_where_the_current_pool_does_not(void **state) {
    (void)state;
    json_auto_t *answer = poolbench_json(QUICK STORM "--preset tomcat");
    assert_true(json_is_false(json_at(answer, "current.incident.recovers")));
    assert_true(json_is_true(json_at(answer, "incident.recovers")));
    /* At most 15 / 192 ms of 240 requests a second are served for 5 s. */
    assert_in_range(number_at(answer, "incident.failed_requests"), 650, 1200);
    assert_true(number_at(answer, "predicted.recovery_ns") ==
                number_at(answer, "incident.recovery_ns"));
    g_autoptr(finished) again = with_advice(answer, AFRESH STORM);
    json_auto_t *record = json_loads(again->out, 0, NULL);
    assert_true(number_at(record, "recovery_ns") < 3e9);

    json_auto_t *stuck = refusal_of(QUICK STORM "--capacity 5000");
    assert_contains(text_at(stuck, "reason"), "does not recover");
}

/* A slow machine may spend the budget before the incident, or miss in a run. */
static void says_how_much_of_a_long_incident_was_run(void **state) {
    (void)state;
    json_auto_t *answer = any_answer(
        "tune --json --rate 500/s --block 2ms --slo p50=60s --incident pause --incident-for 60s "
        "--core 20 --max 20 --capacity 1000 --repeat 1 --budget 8s");
    json_t *incident = json_object_get(answer, "incident");
    bool ran = json_is_object(json_object_get(incident, "measured"));
    assert_true(ran || json_is_false(json_at(answer, "confirmed")));
    assert_true(!incident || json_is_true(json_at(incident, "whole")) == !ran);
    if (ran)
        assert_contains(text_at(answer, "confirmation"), "cut from 60 s");
}

/* One request in ten is of /slow, and they come five at once. */
static void a_logs_labels_have_targets_of_their_own(void **state) {
    (void)state;
    g_autoptr(GString) log = g_string_new("arrival_ms,duration_ms,label\n");
    for (int ms = 0; ms < 20000; ms += 10) {
        for (int i = 0; i < 5 && ms % 500 == 0; i++)
            g_string_append_printf(log, "%d,100,/slow\n", ms);
        g_string_append_printf(log, "%d,5,/quick\n", ms + 1);
    }
    write_file("mixed.csv", log->str);
#define MIXED QUICK "--log mixed.csv --log-class label --headroom 0% --slo /slow:p99=150ms "
    json_auto_t *one = poolbench_json(MIXED), *both = poolbench_json(MIXED "--slo /quick:p99=20ms");
    assert_int_equal(advised(one, "max"), 5);
    assert_int_equal(advised(both, "max"), 6);
}

/* ---- Services drawn at random ---- */

static double between(GRand *random, double low, double high) {
    return low * pow(high / low, g_rand_double(random));
}

/* Requests of one class fan out to a second pool, and all hold a database. Returns its rate. */
static double write_service(GRand *random) {
    double rate = round(between(random, 50, highest_rate)), share = round(between(random, 2, 50));
    double own_ms = between(random, 2, 40), part_ms = between(random, 5, 60);
    double query_ms = between(random, 1, 15), slack = between(random, 1.2, 3);
    g_autofree char *script = g_strdup_printf(
        "rate: %.0f/s\ntimeout: %.0fms\nretries: %d\n"
        "pools: {front: {growth: %s}, back: {}}\nresources: {db: %.0f}\nclasses:\n"
        "  plain:\n    share: %.0f%%\n    slo: p99=%.0fms\n"
        "    steps: [{hold: db, for: \"exp:%.2fms\"}, {block: \"lognormal:%.2fms:0.6\"}]\n"
        "  wide:\n    share: %.0f%%\n    slo: p95=%.0fms\n"
        "    steps: [{hold: db, for: %.2fms}, {call: part, count: %d}]\n"
        "  part: {pool: back, steps: [{block: \"exp:%.2fms\"}]}\n",
        rate, 20 * (own_ms + part_ms + query_ms), g_rand_int_range(random, 0, 4),
        g_rand_boolean(random) ? "threads-first" : "queue-first",
        ceil(rate * query_ms / 1e3 * between(random, 1.4, 3)) + 1, 100 - share,
        slack * (5 * query_ms + 3.5 * own_ms), query_ms, own_ms, share,
        slack * (2 * query_ms + 5 * part_ms), query_ms, g_rand_int_range(random, 1, 9), part_ms);
    write_file("service.yaml", script);
    return rate;
}

static bool passes(const char *start, unsigned front, unsigned back) {
    g_autofree char *command = g_strdup_printf(
        "\"$POOLBENCH\" %s --pools.front.core %u --pools.back.core %u --capacity 100000", start,
        front, back);
    g_autoptr(finished) done = shell(command);
    assert_in_range(done->status, 0, 1);
    return done->status == 0;
}

/* Walks the edge of the sizes that pass, from a large front pool and a small back one. */
static unsigned least_threads(const char *start, unsigned front, unsigned back) {
    unsigned least = front + back, most_back = 1.25 * back + 3;
    front = 1.25 * front + 3;
    for (back = MAX(0.7 * back, 1); back <= most_back && front > 0;) {
        front = MIN(front, least - MIN(back + 1, least));
        if (front > 0 && passes(start, front, back))
            least = front + back;
        else
            back++;
    }
    return least;
}

static unsigned recoveries(json_t *answer, unsigned runs) {
    unsigned recovered = 0;
    for (unsigned i = 0; i < runs; i++) {
        g_autofree char *start = g_strdup_printf(
            "simulate --json --overheads none service.yaml --incident slow:4 --repeat 1 --seed %u",
            5000 + i);
        g_autoptr(finished) done = with_advice(answer, start);
        json_auto_t *record = json_loads(done->out, 0, NULL);
        recovered += json_is_number(json_object_get(record, "recovery_ns"));
    }
    return recovered;
}

static bool service_is_sized_well(GRand *random) {
    enum { INCIDENTS = 10 };
    double rate = write_service(random);
    g_autofree char *start =
        g_strdup_printf(AFRESH "service.yaml --repeat 1 --duration %.0fs", checked_requests / rate);
    json_auto_t *steady =
        poolbench_json("tune --json --headroom 0% " IDEAL UNHURRIED "service.yaml");
    g_autoptr(finished) checked = with_advice(steady, start);
    unsigned front = advised(steady, "pools.front.max"), back = advised(steady, "pools.back.max");
    unsigned least = least_threads(start, front, back);
    json_auto_t *troubled = poolbench_json("tune --json --budget 9s --headroom 0% " IDEAL
                                           "service.yaml --incident slow:4");
    unsigned recovered = recoveries(troubled, INCIDENTS);
    printf("%.0f,%u,%u,%s,%u,%u\n", rate, front, back, checked->status ? "no" : "yes", least,
           recovered);
    fflush(stdout);
    return checked->status == 0 && front + back <= 1.1 * least + 2 && recovered == INCIDENTS;
}

static void advice_holds_recovers_and_is_near_the_least(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    unsigned wrong = 0;
    puts("rate,front,back,met,least,recovered");
    for (unsigned i = 0; i < services; i++)
        wrong += !service_is_sized_well(random);
    assert_int_equal(wrong, 0);
}

int main(int argc, char **argv) {
    if (argc > 2) {
        services = g_ascii_strtoull(argv[1], NULL, 10);
        seed = g_ascii_strtoull(argv[2], NULL, 10);
        highest_rate = 800;
        checked_requests = 1e6;
        cmocka_set_test_filter("advice_holds*");
    }
    const struct CMUnitTest tests[] = {
        scratch_test(sizes_every_pool),
        scratch_test(confirms_several_pools_together),
        scratch_test(names_the_pool_or_resource_in_the_way),
        scratch_test(keeps_one_pool_small_for_the_sake_of_another),
        scratch_test(a_rare_class_is_not_judged_on_a_handful),
        scratch_test(allows_for_tasks_that_no_run_would_meet),
        scratch_test(never_advises_a_deadlock),
        scratch_test(advice_recovers_where_the_current_pool_does_not),
        scratch_test(says_how_much_of_a_long_incident_was_run),
        scratch_test(a_logs_labels_have_targets_of_their_own),
        scratch_test(advice_holds_recovers_and_is_near_the_least),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
