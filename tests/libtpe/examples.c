/* Runs the programs of examples/, which were built into the current folder. */
#include "tests/libtpe/support/suite.h"

#include <arpa/inet.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The server's workers and its queue. */
enum { SERVER_HOLDS = 4 + 8 };

static pid_t child;

static FILE *launch(char *const *argv) {
    int ends[2];
    posix_spawn_file_actions_t actions;
    feed_watchdog();
    assert_ok(pipe(ends) | posix_spawn_file_actions_init(&actions));
    assert_ok(posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO));
    assert_ok(posix_spawn(&child, argv[0], &actions, NULL, argv, environ));
    assert_ok(posix_spawn_file_actions_destroy(&actions) | close(ends[1]));
    return fdopen(ends[0], "r");
}

/* Reads to the end, and closes the stream. The text lasts until the next call. */
static const char *rest_of(FILE *stream) {
    static char text[16384];
    assert_non_null(stream);
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    fclose(stream);
    return text;
}

static void assert_child_succeeds(void) {
    int status = -1;
    waitpid(child, &status, 0);
    child = 0;
    assert_ok(status);
}

static int end_child(void **state) {
    (void)state;
    return child > 0 && (kill(child, SIGKILL) != 0 || waitpid(child, NULL, 0) != child);
}

static void short_examples_print_their_results(void **state) {
    (void)state;
    char *const cases[][2] = {
        {"./example-bounded", "500500\n"},
        {"./example-futures", "near\nno answer in time\n"},
        {"./example-timers", "3\n2\n1\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(rest_of(launch((char *[]){cases[i][0], NULL})), cases[i][1]);
        assert_child_succeeds();
    }
}

static void manual_quotes_the_first_example_whole(void **state) {
    (void)state;
    char *example = strdup(rest_of(fopen(SOURCE_ROOT "/examples/bounded.c", "r")));
    const char *page = rest_of(fopen(SOURCE_ROOT "/docs/use-the-library.md", "r"));
    bool quoted = strstr(page, example) != NULL;
    free(example);
    assert_true(quoted);
}

static int connect_to(uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_ok(connect(client, (struct sockaddr *)&address, sizeof address));
    return client;
}

static void server_pushes_back_stops_cleanly_and_records(void **state) {
    (void)state;
    FILE *output = launch((char *[]){"./example-server", "0", "example-load.csv", NULL});
    char line[64] = "";
    assert_non_null(fgets(line, sizeof line, output));
    assert_memory_equal(line, "listening on 127.0.0.1:", 23);
    uint16_t port = (uint16_t)strtoul(line + 23, NULL, 10);

    int silent[SERVER_HOLDS];
    for (int i = 0; i < SERVER_HOLDS; i++)
        silent[i] = connect_to(port);
    assert_string_equal(rest_of(fdopen(connect_to(port), "r")), "busy\n");

    assert_ok(kill(child, SIGTERM));
    assert_non_null(fgets(line, sizeof line, output));
    assert_string_equal(line, "stopping\n");
    for (int i = 0; i < SERVER_HOLDS; i++) {
        assert_int_equal(write(silent[i], "hello\n", 6), 6);
        assert_string_equal(rest_of(fdopen(silent[i], "r")), "HELLO\n");
    }
    assert_string_equal(rest_of(output), "");
    assert_child_succeeds();

    int lines = 0;
    for (const char *text = rest_of(fopen("example-load.csv", "r")); *text; text++)
        lines += *text == '\n';
    assert_int_equal(lines, 1 + SERVER_HOLDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(short_examples_print_their_results, end_child),
        cmocka_unit_test(manual_quotes_the_first_example_whole),
        cmocka_unit_test_teardown(server_pushes_back_stops_cleanly_and_records, end_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
