#include "workloads/log/access/sample.h"

#include "workloads/log/parse.h"

#include <string.h>

enum { MOST_LINES = 200, MOST_BYTES = 128 << 10, MOST_LINES_SEARCHED = 5000 };

typedef struct {
    const char *mark;
    GPtrArray *lines;
    size_t bytes;
} sampler;

static bool take_line(char *text, size_t size, size_t line, void *data,
                      G_GNUC_UNUSED GError **error) {
    sampler *self = data;
    if (size < MOST_BYTES && (!self->mark || strstr(text, self->mark))) {
        g_ptr_array_add(self->lines, g_strdup(text));
        self->bytes += size;
    }
    return self->lines->len < MOST_LINES && self->bytes < MOST_BYTES && line < MOST_LINES_SEARCHED;
}

GPtrArray *sample_lines(log_source *source, const char *mark) {
    sampler self = {.mark = mark, .lines = g_ptr_array_new_with_free_func(g_free)};
    source_lines(source, take_line, &self, NULL);
    return self.lines;
}

static bool is_plausible(field_content holds, const char *value) {
    parsed_number number;
    parsed_date date;
    switch (holds) {
    case HOLDS_STAMP:
        return parse_date(value, 0, &date) || parse_number(value, 0, &number);
    case HOLDS_ANSWER_TIME:
    case HOLDS_DURATION:
    case HOLDS_STATUS:
        return g_ascii_isdigit(value[*value == '+']) || *value == '-';
    default:
        return true;
    }
}

GPtrArray *sample_rows(const GPtrArray *lines, const access_pattern *pattern) {
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (unsigned i = 0; i < lines->len; i++) {
        g_autofree char *line = g_strdup(lines->pdata[i]);
        char *values[PATTERN_MOST_FIELDS + 1] = {0};
        bool fits = pattern_cut(pattern, line, values);
        for (size_t k = 0; fits && k < pattern->count; k++) {
            values[k] = bare_value(values[k]);
            fits = is_plausible(pattern->fields[k].holds, values[k]);
        }
        if (fits)
            g_ptr_array_add(rows, g_strdupv(values));
    }
    return rows;
}

size_t sample_fits(const GPtrArray *lines, const access_pattern *pattern) {
    g_autoptr(GPtrArray) rows = sample_rows(lines, pattern);
    return rows->len;
}
