#include "tests/workloads/log/reading.h"

#include <unistd.h>

static log_file *read_bytes(const char *bytes, size_t size, log_options options, GError **error) {
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp(NULL, &path, NULL);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    log_file *file = log_file_read(path, &options, error);
    unlink(path);
    return file;
}

log_file *read_text(const char *text, log_options options) {
    g_autoptr(GError) error = NULL;
    log_file *file = read_bytes(text, strlen(text), options, &error);
    if (!file)
        fail_msg("%.600s\nwas refused: %s", text, error->message);
    return file;
}

static GString *spell_requests(const log_file *file) {
    GString *got = g_string_new(file->format);
    for (size_t i = 0; i < file->whole.count; i++) {
        const log_request *one = &file->whole.requests[i];
        log_tag tag = file->tags[i];
        g_string_append_printf(got, "%s %.6g+%.6g %s%s%s", i ? "," : ":", one->arrival_ns / 1e6,
                               (one->cpu_ns + one->block_ns) / 1e6,
                               file->class_names[tag.class_index], tag.failed ? " failed" : "",
                               tag.cost_unknown ? " unknown" : "");
    }
    return got;
}

void expect_of_name(const char *name, log_options options, const char *part) {
    g_autoptr(GError) error = NULL;
    g_autoptr(log_file) file = log_file_read(name, &options, &error);
    g_autoptr(GString) got = file ? spell_requests(file) : g_string_new("refused: ");
    g_string_append_printf(got, "%s%s", file ? "." : error->message, file ? file->notes->str : "");
    if (!strstr(got->str, part))
        fail_msg("'%s' is not in: %s", part, got->str);
}

void expect_requests(const char *text, log_options options, const char *expected) {
    g_autoptr(log_file) file = read_text(text, options);
    g_autoptr(GString) got = spell_requests(file);
    if (strcmp(got->str, expected) != 0)
        fail_msg("%.600s\ngave: %s\nnot:  %s", text, got->str, expected);
}

void expect_note(const char *text, log_options options, size_t left_out, const char *note) {
    g_autoptr(log_file) file = read_text(text, options);
    if (file->left_out != left_out || !strstr(file->notes->str, note))
        fail_msg("%.600s\nleft out %zu%s", text, file->left_out, file->notes->str);
}

static void check_refusal(const char *bytes, size_t size, log_options options, const char *reason) {
    g_autoptr(GError) error = NULL;
    g_autoptr(log_file) file = read_bytes(bytes, size, options, &error);
    if (file || !strstr(error->message, reason))
        fail_msg("%.600s\ngave: %s\nnot:  %s", bytes, file ? file->format : error->message, reason);
}

void expect_refusal(const char *text, log_options options, const char *reason) {
    check_refusal(text, strlen(text), options, reason);
}

void expect_bytes_refused(const char *bytes, size_t size, const char *reason) {
    check_refusal(bytes, size, NO_OPTIONS, reason);
}
