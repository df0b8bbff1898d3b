/* A log under every limit on memory: each gives the log or a message, and none ends the process. */
#include "tests/scratch.h"
#include "workloads/log/log.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ = 10, NOT_READ, NOT_REPLAYED, WRONG };
enum { STEP_BYTES = 1 << 20, MOST_BYTES = 256 << 20, REPLAYS = 4 };

static size_t bytes_mapped(void) {
    g_autofree char *sizes = read_file("/proc/self/statm");
    return g_ascii_strtoull(sizes, NULL, 10) * (size_t)getpagesize();
}

static int outcome_of(const GError *error, int stage) {
    return g_str_has_prefix(error->message, "log.csv: not enough memory") ? stage : WRONG;
}

/* Keeps several replays, as the tuner does. */
static int read_and_replay(size_t requests) {
    GError *error = NULL;
    log_file *file = log_file_read("log.csv", &(log_options){0}, &error);
    if (!file)
        return outcome_of(error, NOT_READ);
    for (int i = 0; i < REPLAYS; i++) {
        request_log *log = log_replay(file, &(log_playback){0}, &error);
        if (!log)
            return outcome_of(error, NOT_REPLAYED);
        if (log->count != requests)
            return WRONG;
    }
    return READ;
}

static int outcome_with_room(size_t room, size_t requests) {
    rlim_t limit = bytes_mapped() + room;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
        _exit(read_and_replay(requests));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (!WIFEXITED(status) || WEXITSTATUS(status) < READ || WEXITSTATUS(status) == WRONG)
        fail_msg("with room for %zu bytes, the status was %#x", room, (unsigned)status);
    return WEXITSTATUS(status);
}

/* Raises the limit until the log fits, and returns how many limits stopped the replay alone. */
static int try_every_limit(const char *header, size_t requests) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* A sanitizer's allocator does not live within the limit. */
#endif
    FILE *file = fopen("log.csv", "w");
    fprintf(file, "%s\n", header);
    for (size_t i = requests; i > 0; i--)
        fprintf(file, "%zu\n", i);
    assert_int_equal(fclose(file), 0);

    int outcome = outcome_with_room(0, requests), not_replayed = 0;
    assert_int_equal(outcome, NOT_READ);
    for (size_t room = STEP_BYTES; outcome != READ && room < MOST_BYTES; room += STEP_BYTES) {
        outcome = outcome_with_room(room, requests);
        not_replayed += outcome == NOT_REPLAYED;
    }
    assert_int_equal(outcome, READ);
    return not_replayed;
}

static void a_long_log_fits_or_is_refused(void **state) {
    (void)state;
    assert_true(try_every_limit("arrival_ms", 400000) > 0);
}

static void a_wide_log_fits_or_is_refused(void **state) {
    (void)state;
    g_autoptr(GString) header = g_string_new("arrival_ms");
    for (int i = 0; i < 16000; i++)
        g_string_append_printf(header, ",column%040d", i);
    try_every_limit(header->str, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_long_log_fits_or_is_refused),
        scratch_test(a_wide_log_fits_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
