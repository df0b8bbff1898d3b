/* Replays the fuzzer's seeds and findings. A file named bad-* must be refused, and any other
 * accepted. */
#include "tests/bench/support.h"
#include "tests/fuzz/targets.h"

static void replay(const fuzz_target *target) {
    g_autofree char *folder = g_build_filename(g_getenv("CORPUS"), target->name, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    assert_non_null(listing);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *bytes = NULL;
        size_t size = 0;
        assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        g_autoptr(GError) refusal = NULL;
        bool accepted = fuzz_feed(target, bytes, size, &refusal);
        if (accepted == g_str_has_prefix(name, "bad-"))
            fail_msg("%s: %s", path, accepted ? "accepted" : refusal->message);
    }
}

static void every_input_is_accepted_or_refused_as_its_name_says(void **state G_GNUC_UNUSED) {
    for (const fuzz_target *target = fuzz_targets; target->name; target++)
        replay(target);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_input_is_accepted_or_refused_as_its_name_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
