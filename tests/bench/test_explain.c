/* `poolbench explain`. $TRANSCRIPTS holds scripts with the answers that OpenJDK's own
 * ThreadPoolExecutor gave. */
#include "bench/explain/transcript.h"
#include "tests/bench/support.h"

#include <stdlib.h>

#define SMALL_POOL "pool core=1 max=2 queue=array:1\n"

static void assert_replays(const char *path, const tpe_variant *variant) {
    g_autofree char *expected = read_file(path);
    g_autoptr(GError) error = NULL;
    g_autoptr(explain_script) script = explain_parse(path, expected, strlen(expected), &error);
    char *actual = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&actual, &length);
    bool played = script && explain_transcribe(path, script, variant, out, &error);
    fclose(out);
    if (!played)
        fail_msg("%s", error->message);

    size_t line = 0;
    for (size_t i = 0; expected[i] && expected[i] == actual[i]; i++)
        line = expected[i] == '\n' ? i + 1 : line;
    if (strcmp(expected, actual) != 0)
        fail_msg("%s\n  JDK: %.*s\n ours: %.*s", path, (int)strcspn(expected + line, "\n"),
                 expected + line, (int)strcspn(actual + line, "\n"), actual + line);
    free(actual);
}

static void replays_the_jdk(void **state) {
    const char *folder = g_getenv("TRANSCRIPTS");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(listing)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        assert_replays(path, *state);
    }
    assert_true(count > 0);
}

static int replay_on_every_queue_first_variant(void) {
    const struct tpe_wait *const waits[] = {NULL, &tpe_wait_spin, &tpe_wait_adaptive};
    const char *const wait_names[] = {"park", "spin", "adaptive"};
    tpe_variant variants[2 * 2 * 2 * G_N_ELEMENTS(waits)];
    char names[G_N_ELEMENTS(variants)][64];
    struct CMUnitTest tests[G_N_ELEMENTS(variants)];
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        variants[i] = (tpe_variant){.sync = i & 1 ? &tpe_sync_lock_free : NULL,
                                    .counts = i & 2 ? &tpe_counts_locked : NULL,
                                    .shard = i & 4 ? &tpe_shard_worker : NULL,
                                    .wait = waits[i / 8]};
        g_snprintf(names[i], sizeof names[i], "replays_the_jdk/%s/%s/%s%s",
                   i & 1 ? "lock-free" : "mutex", i & 2 ? "locked" : "cas", wait_names[i / 8],
                   i & 4 ? ", stealing" : "");
        tests[i] = (struct CMUnitTest){names[i], replays_the_jdk, NULL, NULL, &variants[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}

static void command_prints_a_transcript_back(void **state) {
    (void)state;
    g_autoptr(finished) result =
        shell("t=$TRANSCRIPTS/grow-reject-shrink.txt; for pool in faithful fast numa stealing; do "
              "\"$POOLBENCH\" explain --pool $pool \"$t\" | diff - \"$t\" || exit; done; "
              "sed 's/->.*//' \"$t\" | \"$POOLBENCH\" explain - | diff - \"$t\"");
    assert_string_equal(result->out, "");
    assert_int_equal(result->status, 0);
}

static void flags_choose_the_variant(void **state) {
    (void)state;
    write_file("s", SMALL_POOL "execute a\nexecute b\n");
    g_autoptr(finished) jdk = poolbench(0, "explain s");
    g_autoptr(finished) tomcat = poolbench(0, "explain s --growth threads-first");
    assert_contains(jdk->out, "running=a queued=b\n");
    assert_contains(tomcat->out, "running=a,b queued=-\n");
    g_autoptr(finished) peer = poolbench(2, "explain s --pool thread-per-task");
    assert_contains(peer->err, "only libtpe");
    g_autoptr(finished) typo = poolbench(2, "explain s --wait spni");
    assert_contains(typo->err, "spin");
}

static void layout_and_letter_case_change_nothing(void **state) {
    (void)state;
    write_file("s", "\xEF\xBB\xBF# title\r\n\r\n POOL\tCore=1  max=2147483647 queue=Linked\r\n"
                    "Execute a STUBBORN # caf\xE9\rfinish a -> anything");
    g_autoptr(finished) result = poolbench(0, "explain s");
    assert_contains(result->out, "POOL Core=1 max=2147483647 queue=Linked -> ok | RUNNING pool=0");
    assert_contains(result->out, "\nfinish a -> ok | RUNNING pool=1 active=0");
}

static void words_may_be_spelled_as_in_code(void **state) {
    (void)state;
    write_file("s", "pool core = 1, max =1, queue= synchronous reject=CALLER_RUNS\n"
                    "execute a\nexecute b\nshutdownNow\n");
    g_autoptr(finished) result = poolbench(0, "explain s");
    assert_contains(result->out, "pool core=1 max=1 queue=synchronous reject=CALLER_RUNS -> ok");
    assert_contains(result->out, "execute b -> caller-ran");
    assert_contains(result->out, "shutdownNow -> - | TERMINATED");
}

static void unfinished_tasks_do_not_hang_it(void **state) {
    (void)state;
    write_file("s", SMALL_POOL "execute a stubborn\nexecute b\nfail b\nfinish a\nfinish a\n"
                               "execute c stubborn\nsubmit d stubborn\n");
    g_autoptr(finished) result = poolbench(0, "explain s");
    assert_contains(result->out, "started=2 completed=2 running=c queued=d\n");
}

static void bad_scripts_name_their_line(void **state) {
    (void)state;
    const struct {
        const char *script, *message;
    } cases[] = {
        {"# nothing\n", "s has no commands"},
        {"\nexecute a\n", "s:2: a script has one pool command"},
        {SMALL_POOL SMALL_POOL, "s:2: a script has one pool command"},
        {"pool core=1 max=1\n", "s:1: pool takes core=N max=N queue=Q"},
        {"pool core=2 max=1 queue=linked\n", "s:1: max must be at least core"},
        {"pool core=99999 max=99999 queue=linked\n", "to 32768, not '99999'"},
        {"pool core=1 max=1 queue=array\n", "s:1: an array queue needs a capacity"},
        {"pool core=1 max=1 queue=array:0\n", "s:1: the capacity must be"},
        {"pool core=1 max=1 queue=priority:3\n", "s:1: a priority queue takes no capacity"},
        {"pool core=1 max=1 queue=\n", "s:1: unknown queue ''"},
        {"pool core=1 max=1 queue=linked reject=abrot\n", "did you mean 'abort'"},
        {SMALL_POOL "exceute a\n", "s:2: unknown command 'exceute'"},
        {SMALL_POOL "execute\n", "s:2: execute takes NAME"},
        {SMALL_POOL "execute a interrupt\n", "s:2: execute takes NAME"},
        {SMALL_POOL "execute a priority=1.5\n", "s:2: priority must be a whole number"},
        {SMALL_POOL "execute a\r\n\r\nfinish b\r\n", "s:4: unknown task 'b'"},
        {SMALL_POOL "execute a\nsubmit a\n", "s:3: line 2 already has a task 'a'"},
        {SMALL_POOL "execute a\ncancel a\n", "s:3: 'a' has no future"},
        {SMALL_POOL "execute a stubborn\nshutdown\nsubmit b\nstatus b\n", "s:5: 'b' was rejected"},
        {SMALL_POOL "set\n", "s:2: set takes core=N"},
        {SMALL_POOL "set core=1 core=2\n", "s:2: core is given twice"},
        {SMALL_POOL "set core-timeout=maybe\n", "s:2: unknown core-timeout 'maybe'"},
        {SMALL_POOL "shutdown now\n", "s:2: shutdown takes nothing more"},
        {SMALL_POOL "execute \xFF\n", "s:2: this is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("s", cases[i].script);
        g_autoptr(finished) result = poolbench(2, "explain s");
        assert_contains(result->err, cases[i].message);
    }
    g_autoptr(finished) missing = poolbench(2, "explain nowhere");
    assert_contains(missing->err, "cannot read nowhere");
    g_autoptr(finished) endless = poolbench(2, "explain /dev/zero");
    assert_contains(endless->err, "past the limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(command_prints_a_transcript_back),
        scratch_test(flags_choose_the_variant),
        scratch_test(layout_and_letter_case_change_nothing),
        scratch_test(words_may_be_spelled_as_in_code),
        scratch_test(unfinished_tasks_do_not_hang_it),
        scratch_test(bad_scripts_name_their_line),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures + replay_on_every_queue_first_variant();
}
