#include "tests/scratch.h"
#include "tests/workloads/log/reading.h"
#include "workloads/log/paths.h"
#include "workloads/log/source.h"

#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define HEADER "arrival_s,duration_ms\n"

static void append_member(const char *path, const char *text) {
    gzFile file = gzopen(path, "ab1");
    assert_int_equal(gzputs(file, text), strlen(text));
    assert_int_equal(gzclose(file), Z_OK);
}

static void gzip_is_known_by_content(void **state) {
    (void)state;
    append_member("log", "\uFEFF" HEADER "0,1");
    append_member("log", "5\n1,2\n");
    expect_of_name("log", NO_OPTIONS, "plain: 0+15 (all), 1000+2 (all).");
    FILE *file = fopen("log", "a");
    fputs("2,3\n", file);
    fclose(file);
    expect_of_name("log", NO_OPTIONS, "has other data joined to it");
    assert_int_equal(truncate("log", 30), 0);
    expect_of_name("log", NO_OPTIONS, "the gzip data is cut short");
}

static void limits_hold_after_unpacking(void **state) {
    (void)state;
    g_autofree char *lines = g_strnfill(SOURCE_MOST_LINES + 1, '\n');
    append_member("log", lines);
    expect_of_name("log", NO_OPTIONS, "limit of 50 million lines");
}

static void rotated_files_are_one_log(void **state) {
    (void)state;
    write_file("log", HEADER "2,3");
    write_file("log.1", "");
    append_member("log.2.gz", HEADER "0,1\n1,2\n");
    expect_of_name("log*", NO_OPTIONS, ": 0+1 (all), 1000+2 (all), 2000+3 (all).");
    expect_of_name("log.2.gz + log", NO_OPTIONS, ": 0+1 (all), 1000+2 (all), 2000+3 (all).");
    write_file("log.3", HEADER "soon,1\n");
    expect_of_name("log*", NO_OPTIONS, "line 2 of log.3, column 1");
    write_file("log.3", HEADER "0,1\n1,2\n");
    expect_of_name("log*", NO_OPTIONS, "log.3: holds the same as log.2.gz");
    expect_of_name("log + other*", NO_OPTIONS, "there is no file 'other*'");
    assert_true(log_paths_are_rotations("a/access.log", "a/access.log-20240305.gz"));
    assert_false(log_paths_are_rotations("shop.csv", "shop.yaml"));
}

static void a_pipe_can_be_read_twice(void **state) {
    (void)state;
    const char text[] = HEADER "0,7\n";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    expect_of_name("-", NO_OPTIONS, "plain: 0+7 (all).");
    expect_of_name("-", (log_options){.duration = "none"}, "plain: 0+0 (all).");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(gzip_is_known_by_content),
        scratch_test(limits_hold_after_unpacking),
        scratch_test(rotated_files_are_one_log),
        scratch_test(a_pipe_can_be_read_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
