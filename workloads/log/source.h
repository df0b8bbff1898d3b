/* A log's file as lines of text, in memory that does not grow with the file. */
#ifndef WORKLOADS_LOG_SOURCE_H
#define WORKLOADS_LOG_SOURCE_H

#include "workloads/error.h"

#define SOURCE_MOST_BYTES (G_GINT64_CONSTANT(4) << 30)
enum { SOURCE_MOST_LINES = 50000000, SOURCE_CHUNK_BYTES = 1 << 16, EXCERPT_BYTES = 120 };

typedef struct {
    int file;
    off_t start;          /* after the byte order mark */
    const char *encoding; /* NULL: the bytes are used as they are */
    char line_end;
    size_t lines;
} log_source;

/* Refuses a file that is past the limits, or is not text, in a message that does not name it. Close
 * it either way. */
bool source_open(log_source *self, const char *path, GError **error);
void source_close(log_source *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(log_source, source_close)

/* Gets each line with its ending, in pieces where it crosses a chunk. False ends the scan. */
typedef bool line_visitor(const char *text, size_t size, size_t line, void *data, GError **error);

/* From the top. False if the scan did not reach the end. */
bool source_scan(log_source *self, line_visitor *visit, void *data, GError **error);

/* A log's text made fit for a message: short, on one line, and valid UTF-8. */
typedef struct {
    char text[EXCERPT_BYTES * sizeof "\uFFFD"];
} log_excerpt;
log_excerpt excerpt(const char *text);

#endif
