/* A log's files as lines of text, in memory that does not grow with the file. */
#ifndef WORKLOADS_LOG_SOURCE_H
#define WORKLOADS_LOG_SOURCE_H

#include "workloads/error.h"

#include <stdint.h>

#define SOURCE_MOST_BYTES (G_GINT64_CONSTANT(4) << 30)
enum { SOURCE_MOST_LINES = 50000000, SOURCE_CHUNK_BYTES = 1 << 16, EXCERPT_BYTES = 120 };
enum { SOURCE_MOST_LINE_BYTES = 1 << 20 };

/* One of the files that are joined in a source. */
typedef struct {
    const char *name;
    size_t first_line;
    int64_t bytes;
    uint32_t checksum;
} source_part;

typedef struct {
    int file; /* can be read at any offset */
    char line_end;
    size_t lines;
    GArray *parts; /* of source_part; empty for a file that is read in place */
} log_source;

/* `name` is as for log_paths. Refuses a log that is past the limits once unpacked, or is not text,
 * in a message that does not name it. Close it either way. */
bool source_open(log_source *self, const char *name, GError **error);
void source_close(log_source *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(log_source, source_close)

/* Gets each line with its ending, in pieces where it crosses a chunk. False ends the scan. */
typedef bool line_visitor(const char *text, size_t size, size_t line, void *data, GError **error);

/* From the top. False if the scan did not reach the end. */
bool source_scan(log_source *self, line_visitor *visit, void *data, GError **error);

/* Gets a line that is not blank, with a NUL in place of its ending and outer spaces. It may write
 * to the line. False ends the scan. */
typedef bool whole_line_visitor(char *text, size_t size, size_t line, void *data, GError **error);

/* As source_scan, but refuses a line that is past the limit. */
bool source_lines(log_source *self, whole_line_visitor *visit, void *data, GError **error);

/* Lines are counted through all the files. This copies a message, with each "line N" in it told by
 * its own file. */
char *source_locate(const log_source *self, const char *message);

/* A log's text on one line, as valid UTF-8; all of it for a length of -1. Free with g_free. */
char *printable(const char *text, gssize length);

/* The same, short enough for a message. */
typedef struct {
    char text[EXCERPT_BYTES * sizeof "\uFFFD"];
} log_excerpt;
log_excerpt excerpt(const char *text);

#endif
