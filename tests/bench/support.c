#include "tests/bench/support.h"

#include <sys/wait.h>

void finished_free(finished *self) {
    g_free(self->out);
    g_free(self->err);
    g_free(self);
}

finished *shell(const char *command) {
    char *argv[] = {"/bin/sh", "-c", (char *)command, NULL};
    finished *ended = g_new0(finished, 1);
    int status = 0;
    assert_true(g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &ended->out,
                             &ended->err, &status, NULL));
    ended->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return ended;
}

finished *poolbench(int status, const char *arguments) {
    g_autofree char *command = g_strconcat("exec \"$POOLBENCH\" ", arguments, NULL);
    finished *ended = shell(command);
    if (ended->status != status)
        fail_msg("poolbench %s: exit %d, not %d\n%s", arguments, ended->status, status, ended->err);
    return ended;
}

void assert_says(int status, const char *arguments, const char *message) {
    g_autoptr(finished) ended = poolbench(status, arguments);
    assert_contains(ended->err, message);
}

json_t *poolbench_json(const char *arguments) {
    g_autoptr(finished) ended = poolbench(0, arguments);
    json_t *json = json_loads(ended->out, 0, NULL);
    assert_non_null(json);
    return json;
}

json_t *json_at(json_t *json, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key; key++)
        json = json_object_get(json, *key);
    if (!json)
        fail_msg("the JSON has no %s", path);
    return json;
}

double number_at(json_t *json, const char *path) {
    return json_number_value(json_at(json, path));
}

const char *text_at(json_t *json, const char *path) {
    return json_string_value(json_at(json, path));
}
