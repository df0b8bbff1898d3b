/* What a log was read as, in a form that a test can spell. */
#ifndef TESTS_WORKLOADS_LOG_SPELLING_H
#define TESTS_WORKLOADS_LOG_SPELLING_H

#include "tests/scratch.h"
#include "workloads/log/log.h"

/* "FORMAT: ARRIVAL+DURATION CLASS, ..." in milliseconds, with ! if failed and ? if the cost is
 * unknown, and then the notes. Or the message that refused it. */
static inline char *reading_of(const char *name, log_options options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(log_file) file = log_file_read(name, &options, &error);
    if (!file)
        return g_strconcat("refused: ", error->message, NULL);
    GString *text = g_string_new(file->format);
    for (size_t i = 0; i < file->whole.count; i++) {
        const log_request *one = &file->whole.requests[i];
        log_tag tag = file->tags[i];
        g_string_append_printf(text, "%s %.6g+%.6g%s%s %s", i ? "," : ":", one->arrival_ns / 1e6,
                               one->block_ns / 1e6, tag.failed ? "!" : "",
                               tag.cost_unknown ? "?" : "", file->class_names[tag.class_index]);
    }
    g_string_append_printf(text, ".%s", file->notes->str);
    return g_string_free(text, FALSE);
}

static inline void assert_name_gives(const char *name, log_options options, const char *part) {
    g_autofree char *reading = reading_of(name, options);
    assert_contains(reading, part);
}

static inline void assert_gives(const char *text, log_options options, const char *part) {
    write_file("log", text);
    assert_name_gives("log", options, part);
}

#endif
