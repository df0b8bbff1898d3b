#include "tests/bench/support.h"

#include "bench/pools/pool.h"

#define BRIEFLY "--repeat 1 --warmup 0 --duration 50ms --json"

/* run fails unless the books balance, so any answer at all shows each task ran exactly once. */
static json_t *run_on(const char *pool, const char *flags) {
    g_autofree char *arguments = g_strdup_printf("run --pool %s %s " BRIEFLY, pool, flags);
    return poolbench_json(arguments);
}

static void need(const char *pool) {
    if (!pool_is_built(pool_find(pool)))
        skip();
#ifdef __SANITIZE_THREAD__
    skip(); /* it cannot see GLib's locks */
#elif defined __has_feature
#if __has_feature(thread_sanitizer)
    skip();
#endif
#endif
}

static void plays_every_shape(void **state) {
    const char *pool = *state;
    need(pool);
    static const struct {
        const char *flags;
        int multiple;
    } loads[] = {
        {"--producers 2 --cpu 1us", 1},
        {"--shape tree --batch 21", 21},
        {"--shape burst --batch 9", 9},
        {"--shape round-trip --alloc 100", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        g_autofree char *flags = g_strconcat("--core 3 --max 3 ", loads[i].flags, NULL);
        json_t *result = run_on(pool, flags);
        assert_int_equal((json_int_t)number_at(result, "completed") % loads[i].multiple, 0);
        assert_int_equal(number_at(result, "rejected"), 0);
        assert_in_range(number_at(result, "largest_pool"), number_at(result, "completed") > 0, 3);
        json_decref(result);
    }
    json_t *result = run_on(pool, "--core 1 --max 1 --rate 1000/s --arrival even --block 2ms");
    assert_int_equal(number_at(result, "completed"), 50);
    assert_true(number_at(result, "latency_ns.max") >= 50e6);
    json_decref(result);
}

/* A wrong count of leaves from the joins would fail the books. */
static void some_pools_fork_and_join_or_take_batches(void **state) {
    (void)state;
    static const struct {
        const char *pool, *flags;
        int multiple;
    } loads[] = {
        {"stealing", "--shape fork-join --batch 21", 21},
        {"faithful", "--shape fork-join --batch 21 --cpu 1us", 1},
        {"forkjoin", "--shape fork-join --batch 21", 21},
        {"tbb", "--shape fork-join --batch 21", 21},
        {"fast", "--shape batches --batch 7 --capacity 20 --producers 2", 1},
        {"faithful", "--shape batches --cpu 1us", 1},
    };
    need("faithful");
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        if (!pool_is_built(pool_find(loads[i].pool)))
            continue;
        json_t *result = run_on(loads[i].pool, loads[i].flags);
        assert_int_equal((json_int_t)number_at(result, "completed") % loads[i].multiple, 0);
        assert_int_equal(number_at(result, "rejected") + number_at(result, "dropped"), 0);
        json_decref(result);
    }
    g_autoptr(finished) run = shell("\"$POOLBENCH\" run --pool glib --shape fork-join");
    assert_int_equal(run->status, 2);
    assert_contains(run->err, "glib cannot play");
}

static void the_jdk_rejects_as_it_is_told(void **state) {
    (void)state;
    need("jdk");
    static const struct {
        const char *policy, *count;
    } policies[] = {{"abort", "rejected"}, {"discard-oldest", "dropped"}};
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
        g_autofree char *flags = g_strconcat(
            "--core 1 --max 2 --capacity 3 --rate 200/s --arrival even --block 1s --reject ",
            policies[i].policy, NULL);
        json_t *result = run_on("jdk", flags);
        assert_int_equal(number_at(result, "completed"), 5);
        assert_int_equal(number_at(result, policies[i].count), 5);
        assert_int_equal(number_at(result, "largest_pool"), 2);
        json_decref(result);
    }
}

/* A pool that queued first would stay at one thread. It has no core thread, which would take its
 * task through the queue, and might be late to make room there. */
static void tomcat_and_its_model_add_threads_first(void **state) {
    (void)state;
    need("tomcat");
    static const char *const ways[] = {"", "--simulate"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *load =
            g_strconcat("--core 0 --max 4 --rate 200/s --arrival even --block 1s ", ways[i], NULL);
        json_auto_t *unbounded = run_on("tomcat", load);
        assert_int_equal(number_at(unbounded, "largest_pool"), 4);
        assert_int_equal(number_at(unbounded, "completed"), 10);
        g_autofree char *with_bound = g_strconcat(load, " --capacity 3", NULL);
        json_auto_t *bounded = run_on("tomcat", with_bound);
        assert_int_equal(number_at(bounded, "rejected"), 3);
    }
}

/* Each request is one task of the first pool, two of the second and two of the third. */
static void share_a_scenario_with(const char *middle) {
    need("tomcat");
    need(middle);
    g_autofree char *script =
        g_strdup_printf("{rate: 200/s, arrival: even, resources: {db: 1},"
                        " pools: {web: {pool: tomcat}, mid: {pool: %s}, back: {pool: fast}},"
                        " classes: {page: {share: 100%%, steps: [{call: part, count: 2}]},"
                        "  part: {pool: mid, steps: [{hold: db, for: 5ms}, {call: leaf}]},"
                        "  leaf: {pool: back, steps: [{cpu: 1us}]}}}",
                        middle);
    write_file("scenario.yaml", script);
    json_auto_t *result = poolbench_json("run scenario.yaml " BRIEFLY);
    assert_int_equal(number_at(result, "pools.web.completed"), 10);
    assert_int_equal(number_at(result, "pools.mid.completed"), 20);
    assert_int_equal(number_at(result, "pools.back.completed"), 20);
    assert_true(number_at(result, "elapsed_ns") >= 100e6);
}

static void several_kinds_of_pool_share_a_scenario(void **state) {
    (void)state;
    share_a_scenario_with("jdk");
}

static void virtual_threads_call_and_are_called(void **state) {
    (void)state;
    share_a_scenario_with("virtual");
}

/* The first task keeps the one thread for longer than the others may wait. */
static void java_pools_expire_tasks(void **state) {
    (void)state;
    need("jdk");
    json_auto_t *result =
        run_on("jdk", "--core 1 --rate 200/s --arrival even --block 2s --expire 1s");
    assert_int_equal(number_at(result, "completed"), 1);
    assert_int_equal(number_at(result, "dropped"), 9);
}

/* If a sleep kept its carrier, the last of 500 tasks could not start within the time-out. */
static void virtual_threads_leave_their_carriers_to_wait(void **state) {
    (void)state;
    if (!pool_is_built(pool_find("virtual"))) {
        g_autoptr(finished) refused = poolbench(2, "run --pool virtual");
        assert_contains(refused->err, "JAVA_HOME");
        return;
    }
    json_auto_t *result =
        run_on("virtual", "--rate 10000/s --arrival even --block 1s --lock 10us --downstream 400 "
                          "--downstream-time 500ms --timeout 10s");
    assert_int_equal(number_at(result, "completed"), 500);
    assert_true(number_at(result, "failed_share") == 0);
    assert_true(number_at(result, "latency_ns.max") >= 1.9e9);
    json_auto_t *trees = run_on("virtual", "--shape tree --batch 21");
    assert_int_equal((json_int_t)number_at(trees, "completed") % 21, 0);
}

static void settings_that_a_peer_cannot_honour_are_refused(void **state) {
    (void)state;
    static const char *const refusals[][2] = {
        {"run --pool tbb --capacity 10", "capacity:"},
        {"run --pool asio --core 2 --max 4", "max:"},
        {"run --pool glib --core 0", "core:"},
        {"run --pool forkjoin --reject discard", "reject:"},
        {"run --pool tomcat --reject discard", "reject:"},
        {"run --pool tomcat --preset cached", "queue:"},
        {"run --pool jdk --sync lock-free", "sync:"},
        {"run --pool jdk --queue priority --capacity 10", "capacity:"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autoptr(finished) refused = poolbench(2, refusals[i][0]);
        assert_contains(refused->err, refusals[i][1]);
    }
}

static void a_missing_jvm_names_its_package(void **state) {
    (void)state;
    need("jdk");
    g_autoptr(finished) run =
        shell("JAVA_HOME=/nonexistent \"$POOLBENCH\" run --pool jdk " BRIEFLY);
    assert_int_equal(run->status, 1);
    assert_contains(run->err, "default-jre-headless");
}

#define shapes_on(pool)                                                                            \
    { pool "_plays_every_shape", plays_every_shape, NULL, NULL, pool }

int main(void) {
    const struct CMUnitTest tests[] = {
        shapes_on("jdk"),
        shapes_on("tomcat"),
        shapes_on("forkjoin"),
        shapes_on("tbb"),
        shapes_on("glib"),
        shapes_on("asio"),
        cmocka_unit_test(some_pools_fork_and_join_or_take_batches),
        cmocka_unit_test(the_jdk_rejects_as_it_is_told),
        cmocka_unit_test(tomcat_and_its_model_add_threads_first),
        scratch_test(several_kinds_of_pool_share_a_scenario),
        scratch_test(virtual_threads_call_and_are_called),
        cmocka_unit_test(java_pools_expire_tasks),
        cmocka_unit_test(virtual_threads_leave_their_carriers_to_wait),
        cmocka_unit_test(settings_that_a_peer_cannot_honour_are_refused),
        cmocka_unit_test(a_missing_jvm_names_its_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
