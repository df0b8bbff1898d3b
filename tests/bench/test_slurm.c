/* `sweep --slurm` against a stand-in for sbatch. tests/slurm/run has the real one. */
#include "tests/bench/support.h"

/* Like sbatch, it keeps the id back when told to be quiet. */
static const char mock[] = "#!/bin/sh\n"
                           "echo \"$*\" >>calls\n"
                           "for word; do case $word in --qu*|-Q*|-[HOsvW]*Q*) exit;; esac; done\n"
                           "printf \"$ANSWER\\n\" $((40 + $(wc -l <calls)))\n"
                           "exit \"${STATUS:-0}\"\n";

static finished *submit(const char *environment, const char *options) {
    write_file("sbatch", mock);
    write_file("calls", "");
    g_autofree char *command =
        g_strdup_printf("chmod +x sbatch; PATH=$PWD:$PATH %s \"$POOLBENCH\" sweep --core 1,2 "
                        "--slurm 2 --json --sbatch='%s'",
                        environment, options);
    return shell(command);
}

static void the_merge_waits_for_the_parts_however_sbatch_answers(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"ANSWER=%d", "--quiet", "--job-name=poolbench-merge --parsable"},
        {"ANSWER=%d", "-Q --time=5 --qui", "merge --time=5 --parsable"},
        {"ANSWER=%d", "-QHQv -JQ --qos=Q", "merge -Hv -JQ --qos=Q --parsable"},
        {"ANSWER='%d;east'", "--clusters=east", "--clusters=east"},
        {"ANSWER='12 hours are left\\n%d'", "--time=5", "--time=5"},
        {"ANSWER='Submitted batch job %d'", "--time=5", "--time=5"},
        {"ANSWER=%d STATUS=1", "--wait", "--wait"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(finished) done = submit(cases[i][0], cases[i][1]);
        assert_string_equal(done->out, "{\"array_job\": 41, \"merge_job\": 42}\n");
        g_autofree char *calls = read_file("calls");
        assert_contains(calls, "--dependency=afterany:41 ");
        assert_contains(calls, cases[i][2]);
    }
}

static void a_refusal_is_told_from_a_missing_id(void **state) {
    (void)state;
    g_autoptr(finished) refused = submit("STATUS=1", "--time=5");
    g_autoptr(finished) silent = submit("ANSWER='slurm 22.%d'", "--version");
    assert_int_equal(refused->status, 1);
    assert_contains(refused->err, "did not take the job");
    assert_int_equal(silent->status, 1);
    assert_contains(silent->err, "no job id");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_merge_waits_for_the_parts_however_sbatch_answers),
        scratch_test(a_refusal_is_told_from_a_missing_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
