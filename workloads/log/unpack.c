#include "workloads/log/unpack.h"

#include "workloads/log/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16, MOST_CHARACTER_BYTES = 4, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

typedef struct {
    const char *bytes;
    const char *encoding; /* NULL: UTF-8 */
} byte_order_mark;

static const char GZIP_MAGIC[] = "\x1F\x8B";

static bool starts_with(const char *bytes, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static byte_order_mark mark_of(const char *bytes, size_t size) {
    static const byte_order_mark marks[] = {
        {"\xEF\xBB\xBF", NULL}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (starts_with(bytes, size, marks[i].bytes))
            return marks[i];
    return (byte_order_mark){"", NULL};
}

bool is_unpacked(int file) {
    char first[MOST_CHARACTER_BYTES];
    ssize_t got = pread(file, first, sizeof first, 0);
    return got >= 0 && !starts_with(first, (size_t)got, GZIP_MAGIC) &&
           !*mark_of(first, (size_t)got).bytes;
}

typedef struct {
    int file;
    char raw[CHUNK_BYTES];
    z_stream stream; /* its input is what is left of `raw`, for a plain file too */
    bool gzip, in_member;
    char text[CHUNK_BYTES];
    size_t text_used;
} unpacker;

/* A pipe may deliver a byte at a time, and the first bytes are needed together. */
static bool fill_raw(unpacker *self, GError **error) {
    size_t size = 0;
    for (ssize_t got = 1; got && size < sizeof self->raw; size += (size_t)MAX(got, 0)) {
        got = read(self->file, self->raw + size, sizeof self->raw - size);
        if (got < 0 && errno != EINTR)
            return workload_refuse(error, "%s", g_strerror(errno));
    }
    self->stream.next_in = (Bytef *)self->raw;
    self->stream.avail_in = (uInt)size;
    return true;
}

/* Not by gzread, which passes over whatever follows the last member in silence. */
static bool inflate_some(unpacker *self, GError **error) {
    int status = inflate(&self->stream, Z_NO_FLUSH);
    self->in_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(&self->stream);
    if (status == Z_MEM_ERROR)
        return log_out_of_memory(error);
    return status == Z_OK ||
           workload_refuse(error, "the gzip data is %s",
                           status == Z_BUF_ERROR ? "cut short"
                                                 : "damaged, or has other data joined to it");
}

static void copy_some(z_stream *stream) {
    uInt size = MIN(stream->avail_in, stream->avail_out);
    memcpy(stream->next_out, stream->next_in, size);
    stream->next_in += size;
    stream->avail_in -= size;
    stream->next_out += size;
    stream->avail_out -= size;
}

/* Leaves room in `text` only at the end of the file. */
static bool fill_text(unpacker *self, GError **error) {
    z_stream *stream = &self->stream;
    stream->next_out = (Bytef *)self->text + self->text_used;
    stream->avail_out = (uInt)(sizeof self->text - self->text_used);
    while (stream->avail_out) {
        if (!stream->avail_in && !fill_raw(self, error))
            return false;
        if (!stream->avail_in && !self->in_member)
            break;
        if (!self->gzip)
            copy_some(stream);
        else if (!inflate_some(self, error))
            return false;
    }
    self->text_used = sizeof self->text - stream->avail_out;
    return true;
}

static void drop_text(unpacker *self, size_t size) {
    self->text_used -= size;
    memmove(self->text, self->text + size, self->text_used);
}

static bool decode(unpacker *self, text_sink *sink, void *data, GError **error) {
    if (!fill_text(self, error))
        return false;
    byte_order_mark mark = mark_of(self->text, self->text_used);
    drop_text(self, strlen(mark.bytes));
    while (self->text_used) {
        size_t used = self->text_used, size = used;
        g_autofree char *converted = mark.encoding ? g_convert(self->text, (gssize)used, "UTF-8",
                                                               mark.encoding, &used, &size, NULL)
                                                   : NULL;
        if (mark.encoding && (!converted || !size))
            return workload_refuse(error, "not valid %s", mark.encoding);
        if (!sink(converted ? converted : self->text, size, data, error))
            return false;
        drop_text(self, used);
        if (!fill_text(self, error))
            return false;
    }
    return true;
}

bool unpack(int file, text_sink *sink, void *data, GError **error) {
    /* A stack that cannot grow by this much would end the process with no message. */
    g_autofree unpacker *self = log_allocate(sizeof *self, error);
    if (!self)
        return false;
    memset(self, 0, sizeof *self);
    self->file = file;
    if (inflateInit2(&self->stream, GZIP_WINDOW_BITS) != Z_OK)
        return log_out_of_memory(error);
    bool started = fill_raw(self, error);
    self->gzip = starts_with(self->raw, self->stream.avail_in, GZIP_MAGIC);
    bool whole = started && decode(self, sink, data, error);
    inflateEnd(&self->stream);
    return whole;
}
