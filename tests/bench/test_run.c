/* `poolbench run`, and the program around it, from outside. */
#include "bench/commands/command.h"
#include "bench/settings/table.h"
#include "bench/trial/allocator.h"
#include "bench/trial/supervisor.h"
#include "tests/bench/support.h"

#define BRIEF "run --repeat 1 --warmup 0 --duration 40ms "
/* A client's first task always runs, where a flood's producer may get no turn in a brief run. */
#define MISBEHAVE BRIEF "--clients 1 --plugin \"$PLUGIN\" --plugin-arg "

/* The last task is due at 196 ms, and 50 sleeps of 8 ms cannot end before 400 ms. */
static void latency_counts_the_wait_of_an_overload(void **state) {
    (void)state;
    json_auto_t *run = poolbench_json(
        "run --core 1 --max 1 --queue linked --capacity unbounded --block 8ms --rate 250/s "
        "--arrival even --duration 200ms --warmup 0s --repeat 1 --json");
    assert_int_equal(number_at(run, "offered"), 50);
    assert_int_equal(number_at(run, "completed"), 50);
    assert_int_equal(number_at(run, "largest_pool"), 1);
    assert_true(number_at(run, "latency_ns.p99") > 190e6);
    assert_true(number_at(run, "service_ns.p50") > 7.9e6);
    assert_true(number_at(run, "throughput_per_s") <= 125);
}

/* The run grows until its producer has had a turn. */
static json_t *flood(const char *pool) {
    for (int ms = 40; ms < 20000; ms *= 2) {
        g_autofree char *arguments =
            g_strdup_printf("run --repeat 1 --warmup 0 --duration %dms --json --pool %s", ms, pool);
        json_auto_t *run = poolbench_json(arguments);
        if (number_at(run, "offered") > 0)
            return json_incref(run);
    }
    fail_msg("%s was offered no task", pool);
    return NULL;
}

static void every_pool_keeps_its_books_in_a_flood(void **state) {
    (void)state;
    static const char *const pools[] = {"faithful", "fast", "numa", "thread-per-task",
                                        "fast --preset cached --max 8 --counts locked"};
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++) {
        json_auto_t *run = flood(pools[i]);
        assert_true(number_at(run, "completed") == number_at(run, "offered"));
        assert_null(json_object_get(run, "latency_ns"));
    }
}

static void each_policy_reaches_the_pool(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"abort", "rejected"},
                                           {"discard", "dropped"},
                                           {"discard-oldest", "dropped"},
                                           {"caller-runs", "caller_ran"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *arguments =
            g_strconcat(BRIEF "--json --core 1 --max 2 --capacity 1 --rate 500/s --arrival even "
                              "--block 60ms --reject ",
                        cases[i][0], NULL);
        json_auto_t *run = poolbench_json(arguments);
        assert_true(number_at(run, cases[i][1]) > 0);
        assert_int_equal(number_at(run, "largest_pool"), 2);
    }
}

static void records_the_allocator_in_force(void **state) {
    (void)state;
    json_auto_t *usual = poolbench_json(BRIEF "--json");
    json_auto_t *system = poolbench_json(BRIEF "--json --allocator system");
    assert_string_equal(json_string_value(json_at(usual, "in_force.allocator")),
                        allocator_is_sanitized() ? "system" : "jemalloc");
    assert_string_equal(json_string_value(json_at(system, "in_force.allocator")), "system");
}

static void replays_a_log_once_and_whole(void **state) {
    (void)state;
    write_file("log.csv", "arrival_ms,duration_ms\n0,1\n5,2\n9,1\n");
    json_auto_t *run = poolbench_json("run --log log.csv --cpu-share 50% --repeat 1 --json");
    assert_int_equal(number_at(run, "completed"), 3);
    assert_says(2, "run --log log.csv --block 1ms", "--block: the log already gives");

    write_file("log.csv.1", "arrival_ms,duration_ms\n12,1\n");
    json_auto_t *rotated = poolbench_json("run --log log.csv log.csv.1 --repeat 1 --json");
    assert_int_equal(number_at(rotated, "completed"), 4);
}

static void a_missed_target_fails(void **state) {
    (void)state;
    assert_says(1, BRIEF "--clients 1 --block 2ms --slo p50=1ms", "p50=1ms is not met");
    assert_says(0, BRIEF "--clients 1 --block 2ms --slo p50=1h", "");
}

/* Which of the two depends on who runs the tests, and where. */
static void a_fraction_of_a_cpu_is_a_quota_or_says_why_not(void **state) {
    (void)state;
    g_autoptr(finished) ended = poolbench(0, BRIEF "--cpus 250m --rate 500/s --json");
    json_auto_t *run = json_loads(ended->out, 0, NULL);
    if (json_is_true(json_at(run, "simulated")))
        assert_contains(ended->err, "a CPU quota cannot be set here");
    else
        assert_true(number_at(run, "in_force.quota_cpus") == 0.25);
}

static void a_run_without_a_task_says_so(void **state) {
    (void)state;
    assert_says(0, BRIEF "--rate 1/s --arrival even --warmup 1ms", "No task arrived");
}

static void a_long_run_says_so_first(void **state) {
    (void)state;
    assert_says(1, "run --core 2 --rate 1/s --block 24h --duration 1h --time-limit 100ms",
                "days\n  most of it after the arrivals end");
    g_autoptr(finished) brief = poolbench(0, BRIEF);
    assert_null(strstr(brief->err, "trial ("));
}

static void a_trial_that_goes_wrong_gives_its_cause(void **state) {
    (void)state;
    assert_says(1, MISBEHAVE "crash", "Abort");
    assert_says(1, MISBEHAVE "exit", "exited early");
    assert_says(1, MISBEHAVE "hang --time-limit 300ms", "(hung)");
    assert_says(1, MISBEHAVE "hog --core 1 --memory-limit 200MiB", "memory-limit");
    assert_says(1, BRIEF "--preset cached --rate 2000/s --block 10s --thread-limit 30",
                "thread-limit of 30");
    write_file("text.so", "not a shared object");
    assert_says(2, BRIEF "--plugin text.so", "text.so");
}

static void a_refused_thread_is_no_rejection(void **state) {
    (void)state;
    if (allocator_is_sanitized())
        skip(); /* a sanitizer cannot start with so little address space */
    g_autoptr(finished) ended = shell("ulimit -s 8192; ulimit -v 600000; \"$POOLBENCH\" " BRIEF
                                      "--core 200 --rate 10000/s --block 1ms --allocator system");
    assert_int_equal(ended->status, 1);
    assert_contains(ended->err, "refused a thread");
}

static void a_slow_plugin_lengthens_only_what_was_not_given(void **state) {
    (void)state;
    json_auto_t *run = poolbench_json("simulate --repeat 1 --json --clients 2 --duration 1s "
                                      "--plugin \"$PLUGIN\" --plugin-arg dawdle");
    assert_true(number_at(run, "in_force.warmup_ns") >= 300e6);
    assert_true(number_at(run, "in_force.duration_ns") == 1e9);
}

/* Cut short, the warm-up leaves the pool still growing, and so refusing tasks. */
static void a_pool_that_sizes_itself_settles_in_the_default_warmup(void **state) {
    (void)state;
#define GROWING                                                                                    \
    "simulate --repeat 1 --json --overheads none --pool auto --capacity 64 "                       \
    "--rate 8000/s --block 50ms"
    json_auto_t *usual = poolbench_json(GROWING);
    json_auto_t *hurried = poolbench_json(GROWING " --warmup 200ms");
    assert_true(number_at(usual, "rejected") == 0);
    assert_true(number_at(hurried, "rejected") > 0);
}

/* A limit that holds children back fills every thread with their parents, and the queue with more.
 */
static void a_pool_that_sizes_itself_keeps_up_with_calls_to_itself(void **state) {
    (void)state;
    write_file("calls.yaml", "{pool: auto, capacity: 256, rate: 500/s, repeat: 1, warmup: 0,"
                             " classes: {page: {share: 100%, steps: [{call: part, count: 3}]},"
                             "  part: {steps: [{call: leaf, count: 2}]},"
                             "  leaf: {steps: [{block: 8ms}]}}}");
    json_auto_t *run = poolbench_json("simulate calls.yaml --json --overheads none");
    assert_true(number_at(run, "completed") > 400);
    assert_true(number_at(run, "failed_share") == 0);
}

/* The pool in the middle has idle threads, which are no help. */
static void a_deadlock_through_another_pool_is_found(void **state) {
    (void)state;
    write_file("stuck.yaml", "{rate: 50/s, duration: 1h, repeat: 1,"
                             " pools: {web: {core: 1}, mid: {core: 4, prestart: yes}},"
                             " classes: {page: {share: 100%, steps: [{call: part}]},"
                             "  part: {pool: mid, steps: [{call: back}]},"
                             "  back: {steps: [{block: 1ms}]}}}");
    assert_says(1, "run stuck.yaml", "web -> mid -> web");
    assert_says(1, "simulate stuck.yaml", "web -> mid -> web");
}

static void what_a_plugin_prints_stays_out_of_the_results(void **state) {
    (void)state;
    json_auto_t *run = poolbench_json(MISBEHAVE "chatter --json");
    assert_true(number_at(run, "completed") > 0);
}

static void leave_mark(void *name) {
    write_file(name, "");
}

static void the_supervisor_ticks_while_its_child_runs(void **state) {
    (void)state;
    process_order order = {
        .argv = (char *[]){"/bin/sh", "sh", "-c", "until [ -e ticked ]; do sleep 0.1; done", NULL},
        .input = -1,
        .limits = {.time_ns = 60000000000, .memory_bytes = UINT64_MAX, .threads = UINT64_MAX},
        .tick = leave_mark,
        .tick_context = "ticked",
    };
    process_outcome outcome;
    assert_true(supervise(&order, &outcome, NULL));
    g_free(outcome.answer);
    assert_int_equal(outcome.end, PROCESS_EXITED);
}

/* The cat ends only when every process that holds the pipe has gone. */
static void nothing_outlives_kill_9(void **state) {
    (void)state;
    g_autoptr(finished) ended =
        shell("mkfifo said; \"$POOLBENCH\" run --plugin \"$PLUGIN\" --plugin-arg fork-and-hang "
              "--time-limit 60s 2>said & { head -n 1; kill -9 $!; timeout 60 cat; } <said");
    assert_string_equal(ended->out, "hanging\n");
    assert_int_equal(ended->status, 0);
}

static void bad_usage_names_the_fix(void **state) {
    (void)state;
    assert_says(2, "run --queue linkd", "did you mean 'linked'?");
    assert_says(2, "swep", "did you mean 'sweep'?");
    assert_says(2, "run --cores 2", "did you mean 'core'?");
    assert_says(2, "run --core", "--core");
    assert_says(2, "run --core 1,2", "--core: takes one value");
    assert_says(2, "run --pool thread-per-task --core 2", "thread-per-task cannot honour");
    assert_says(2, "run quick extra", "'extra'");
    assert_says(2, "sweep quik", "did you mean 'quick'?");
    assert_says(2, "sweep /dev/zero", "limit of 1 MiB");
    assert_says(2, "sweep quick --part 3/2", "--part");
    assert_says(2, "trial", "run --help");
    assert_says(1, "list >/dev/full", "cannot write");
}

static void a_flag_of_no_use_is_refused_but_not_a_scripts_key(void **state) {
    (void)state;
    assert_says(2, "run --figures dots",
                "--figures: run has no use for it; it is for sweep, check and tune");
    assert_says(2, "sweep quick --headroom 5%", "it is for tune");
    assert_says(2, "sweep quick --slo p99=1s", "it is for run, simulate, check and tune");
    assert_says(2, "simulate --pin compact", "it is for run, sweep and tune");
    assert_says(2, "check --rate 9/s --repeat 2", "--repeat: check has no use");
    assert_says(2, "check --rate 9/s --title Shop", "needs --out");
    assert_says(2, "tune --rate 9/s --precision 5%", "--precision: tune has no use");
    write_file("shared.yaml", "{rate: 9/s, cpu: 1ms, title: Shop, headroom: 5%, overheads: none}");
    g_autoptr(finished) script = poolbench(0, "simulate shared.yaml");
    assert_null(strstr(script->err, "headroom"));
}

static void help_starts_with_examples_and_the_common_flags(void **state) {
    (void)state;
    for (const command *const *row = command_table; *row; row++) {
        if (!(*row)->common)
            continue;
        g_autofree char *arguments = g_strconcat((*row)->name, " --help", NULL);
        g_autoptr(finished) help = poolbench(0, arguments);
        g_auto(GStrv) lines = g_strsplit(help->out, "\n", -1);
        assert_in_range(g_strv_length(lines), 10, 30);
        const char *flags = strstr(strstr(help->out, "Example:"), "Common flags:");
        g_auto(GStrv) names = g_strsplit((*row)->common, " ", -1);
        for (char **name = names; *name; name++) {
            g_autofree char *flag = g_strconcat(" --", *name, NULL);
            assert_contains(flags, flag);
        }
    }
}

static void help_and_list_show_what_is_on_offer(void **state) {
    (void)state;
    g_autoptr(finished) run = poolbench(0, "run --help-all");
    g_autoptr(finished) sweep = poolbench(0, "sweep --help-all");
    g_autoptr(finished) tune = poolbench(0, "tune --help-all");
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        g_autofree char *flag = g_strconcat("  --", setting_table[id].name, "=", NULL);
        assert_contains(setting_table[id].group == GROUP_TARGET ? tune->out : sweep->out, flag);
    }
    assert_contains(run->out, "How many tasks may wait (1024)");
    assert_null(strstr(run->out, "--headroom"));
    assert_contains(tune->out, "How many tasks may wait (chosen by tune)");
    assert_contains(tune->out, "How long a spare thread waits (60s)");
    assert_null(strstr(tune->out, "--measure-all"));
    g_autoptr(finished) list = poolbench(0, "list");
    assert_contains(list->out, "thread-per-task");
    assert_contains(list->out, "quick");
}

static process_end end_of_slow_child(char *seconds, int64_t grace_ns) {
    char *argv[] = {"/bin/sh", "sh", "-c", "printf ' ' >&3; sleep $0", seconds, NULL};
    process_order order = {.argv = argv, .input = -1, .limits = {3e9, grace_ns, 1 << 30, 100}};
    process_outcome outcome;
    assert_true(supervise(&order, &outcome, NULL));
    g_free(outcome.answer);
    return outcome.end;
}

static void progress_moves_an_automatic_time_limit_back(void **state) {
    (void)state;
    assert_int_equal(end_of_slow_child("3.5", 60e9), PROCESS_EXITED);
    assert_int_equal(end_of_slow_child("60", 0), PROCESS_OVER_TIME);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(progress_moves_an_automatic_time_limit_back),
        scratch_test(latency_counts_the_wait_of_an_overload),
        scratch_test(every_pool_keeps_its_books_in_a_flood),
        scratch_test(each_policy_reaches_the_pool),
        scratch_test(records_the_allocator_in_force),
        scratch_test(replays_a_log_once_and_whole),
        scratch_test(a_missed_target_fails),
        scratch_test(a_fraction_of_a_cpu_is_a_quota_or_says_why_not),
        scratch_test(a_run_without_a_task_says_so),
        scratch_test(a_long_run_says_so_first),
        scratch_test(a_trial_that_goes_wrong_gives_its_cause),
        scratch_test(a_refused_thread_is_no_rejection),
        scratch_test(a_slow_plugin_lengthens_only_what_was_not_given),
        scratch_test(a_pool_that_sizes_itself_settles_in_the_default_warmup),
        scratch_test(a_pool_that_sizes_itself_keeps_up_with_calls_to_itself),
        scratch_test(a_deadlock_through_another_pool_is_found),
        scratch_test(what_a_plugin_prints_stays_out_of_the_results),
        scratch_test(the_supervisor_ticks_while_its_child_runs),
        scratch_test(nothing_outlives_kill_9),
        scratch_test(bad_usage_names_the_fix),
        scratch_test(a_flag_of_no_use_is_refused_but_not_a_scripts_key),
        scratch_test(help_starts_with_examples_and_the_common_flags),
        scratch_test(help_and_list_show_what_is_on_offer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
