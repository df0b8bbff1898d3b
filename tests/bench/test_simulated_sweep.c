/* Simulated trials, which share one process and one calibration, from outside. */
#include "tests/bench/support.h"

#define SWEEP "\"$POOLBENCH\" sweep --simulate --cpus 2 --cpu 50us --block exp:2ms --rate 900/s "
#define GRID SWEEP "--core 1..6 --capacity 1..5 --duration 100ms,2s --repeat 3 "
#define ON_ONE_CPU "taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') "

static void assert_shell_prints(const char *command, const char *expected) {
    g_autoptr(finished) ended = shell(command);
    if (ended->status != 0)
        fail_msg("status %d: %s", ended->status, ended->err);
    assert_string_equal(ended->out, expected);
}

static void the_records_are_the_same_on_one_cpu(void **state) {
    (void)state;
    assert_shell_prints(GRID "--overheads none --out all >said && " ON_ONE_CPU GRID
                             "--overheads none --out one >said && "
                             "cmp all/trials.jsonl one/trials.jsonl && wc -l <one/trials.jsonl",
                        "180\n");
}

/* These clients race their workers, and the allocation is profiled. */
static void a_resumed_sweep_keeps_its_calibration(void **state) {
    (void)state;
    assert_shell_prints("set -- sweep --simulate --clients 4 --core 2,4 --capacity 1,2 --block 1ms "
                        "--alloc 64KiB --repeat 3 --out r; \"$POOLBENCH\" \"$@\" >said && "
                        "mv r/trials.jsonl whole && head -n 5 whole >r/trials.jsonl && "
                        "\"$POOLBENCH\" \"$@\" >said && cmp whole r/trials.jsonl && "
                        "grep 'wake_ns.*overtaken_share.*extra_cpu_ns' whole | wc -l",
                        "12\n");
}

static void more_repeats_add_to_a_finished_sweep(void **state) {
    (void)state;
#define TWO_POINTS SWEEP "--overheads none --core 2,4 >said "
    assert_shell_prints(TWO_POINTS "--repeat 5 --out whole && " TWO_POINTS
                                   "--repeat 2 --out r && " TWO_POINTS "--repeat 5 --out r && "
                                   "cmp whole/trials.jsonl r/trials.jsonl && "
                                   "grep -c -e '\"repeat\": 5' -e 'repeat 5' r/manifest.json",
                        "2\n");
    assert_shell_prints(TWO_POINTS "--repeat 3 --out r 2>why; echo $?; grep -c 'with 5 repeats' why"
                                   " && cmp whole/trials.jsonl r/trials.jsonl",
                        "2\n1\n");
}

/* The seed puts a short trial first. */
static void a_signal_ends_a_long_trial_and_keeps_the_rest(void **state) {
    (void)state;
    assert_shell_prints(SWEEP "--core 4 --duration 1s,2s,3s,4s,250h --repeat 1 --out r 2>said & "
                              "until [ -s r/trials.jsonl ] || ! kill -0 $!; do sleep 0.01; done; "
                              "kill $!; wait $!; echo $?; ! grep -e 250h -e hung r/trials.jsonl",
                        "143\n");
}

static void limits_hold_for_each_trial(void **state) {
    (void)state;
    assert_shell_prints(SWEEP "--core 4 --duration 250h --time-limit 50ms --repeat 3 --out r "
                              ">said; grep -c '\"hung\".*time-limit of 50' r/trials.jsonl",
                        "3\n");
    /* Some of these backlogs fit the limit only if they have the whole of it. */
#define STORMS                                                                                     \
    SWEEP "--overheads none --core 1 --capacity 1000000 --duration 10s,20s,40s,80s,160s,320s "     \
          "--memory-limit 2MiB --repeat 2 "
    assert_shell_prints(STORMS "--out all >said && " ON_ONE_CPU STORMS "--out one >said && "
                               "cmp all/trials.jsonl one/trials.jsonl && "
                               "grep -o '\"status\":\"[a-z-]*' all/trials.jsonl | sort -u",
                        "\"status\":\"ok\n\"status\":\"over-memory\n");
}

static void added_figures_outlast_every_later_drawing(void **state) {
    (void)state;
#define SMALL SWEEP "--overheads none --core 2,4 --repeat 2 --figures 'lines y=p99' --out r >said"
#define PLOT " && \"$POOLBENCH\" plot >said "
    assert_shell_prints(SMALL PLOT
                        "r --figure 'dots y=p50' --pdf" PLOT "r --figure 'dots y=p90'" PLOT
                        "r --figure 'dots y=p50' && " SMALL PLOT "r && "
                        "ls r/plots | grep -e svg -e pdf && grep -c '<figure' r/report.html",
                        "01-lines-p99-by-core.pdf\n01-lines-p99-by-core.svg\n02-dots-p50.pdf\n"
                        "02-dots-p50.svg\n03-dots-p90.svg\n3\n");
    assert_shell_prints("true" PLOT "r --out c --figure 'dots y=p50'" PLOT
                        "r --out c --figure 'dots y=p90' && ls c/plots | grep svg" PLOT
                        "r --out c && ls c/plots | grep -c svg",
                        "01-dots-p50.svg\n02-dots-p90.svg\n3\n");
    assert_says(2, "plot r --figure 'dots y=recovery'", "would be empty: no point measured");
    assert_shell_prints("cat r/plots/added.txt", "dots y=p50\ndots y=p90\n");
}

static void each_point_plays_its_own_part_of_a_log(void **state) {
    (void)state;
    write_file("log.csv", "arrival_ms,duration_ms\n0,1\n5,2\n9,1\n");
    assert_shell_prints("\"$POOLBENCH\" sweep --simulate --log log.csv --log-to 6ms,1s --repeat 3 "
                        "--out r >said && grep -o '\"completed\":[0-9]*' r/trials.jsonl | "
                        "tr -dc '0-9\\n' | sort | xargs",
                        "2 2 2 3 3 3\n");
}

static void simulated_and_real_trials_take_turns(void **state) {
    (void)state;
    assert_shell_prints("\"$POOLBENCH\" sweep --simulate=yes,no --core 1,2 --rate 900/s --warmup 0 "
                        "--duration 5ms --repeat 2 --out r >said && "
                        "awk '{ print /\"simulated\"/ }' r/trials.jsonl | xargs",
                        "0 0 1 1 0 0 1 1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_records_are_the_same_on_one_cpu),
        scratch_test(a_resumed_sweep_keeps_its_calibration),
        scratch_test(more_repeats_add_to_a_finished_sweep),
        scratch_test(a_signal_ends_a_long_trial_and_keeps_the_rest),
        scratch_test(limits_hold_for_each_trial),
        scratch_test(each_point_plays_its_own_part_of_a_log),
        scratch_test(added_figures_outlast_every_later_drawing),
        scratch_test(simulated_and_real_trials_take_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
