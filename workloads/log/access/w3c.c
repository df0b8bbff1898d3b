/* The W3C extended format of IIS, CloudFront and Tomcat, whose #Fields line names the fields. */
#include "workloads/log/access/access.h"
#include "workloads/log/access/request.h"
#include "workloads/log/access/sample.h"
#include "workloads/log/parse.h"

enum { MOST_STAMP_BYTES = 64 };
static const char FIELDS[] = "#Fields:", SOFTWARE[] = "#Software:", BLANKS[] = " \t";

static const pattern_field known_fields[] = {
    {"date", .holds = HOLDS_STAMP, .stamps_end = true},
    {"time", .holds = HOLDS_STAMP_PART},
    {"time-taken", .holds = HOLDS_DURATION},
    {"sc-status", .holds = HOLDS_STATUS},
    {"cs-method", .holds = HOLDS_METHOD},
    {"cs-uri", .holds = HOLDS_PATH},
    {"cs-uri-stem", .holds = HOLDS_PATH},
};

typedef struct {
    const log_options *options;
    normaliser *out;
    GPtrArray *sample;
    char *names; /* the #Fields line in force */
    access_pattern *pattern;
    request_plan plan;
    GString *notes;
} reader;

static const char *directive(const GPtrArray *lines, const char *name) {
    for (unsigned i = 0; i < lines->len; i++)
        if (g_str_has_prefix(lines->pdata[i], name))
            return lines->pdata[i];
    return NULL;
}

/* Only Tomcat writes values with spaces in them, and it quotes those. */
static bool cut(const access_pattern *pattern, char *text, char **values) {
    size_t count = 0;
    for (; *text && count < pattern->count; text += strspn(text, BLANKS)) {
        values[count++] = text;
        for (bool quoted = false; *text && (quoted || (*text != ' ' && *text != '\t')); text++)
            quoted ^= *text == '"' && *values[count - 1] == '"';
        if (*text)
            *text++ = '\0';
    }
    return count == pattern->count && !*text;
}

static GPtrArray *rows_of(const reader *self) {
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (unsigned i = 0; i < self->sample->len; i++) {
        g_autofree char *line = g_strdup(self->sample->pdata[i]);
        char *values[PATTERN_MOST_FIELDS + 1] = {0};
        if (*line != '#' && cut(self->pattern, line, values))
            g_ptr_array_add(rows, g_strdupv(values));
    }
    return rows;
}

/* The standard says seconds, but IIS writes whole milliseconds. */
static int64_t time_taken_ns(const reader *self, const GPtrArray *rows, int place) {
    const char *software = directive(self->sample, SOFTWARE);
    if (software && strstr(software, "Microsoft"))
        return MILLISECOND_NS;
    for (unsigned i = 0; i < rows->len; i++)
        if (strchr(((char **)rows->pdata[i])[place], '.'))
            return SECOND_NS;
    return software && strstr(software, "Tomcat") ? SECOND_NS : 0;
}

static access_pattern *pattern_of_names(const char *names) {
    access_pattern *pattern = g_new0(access_pattern, 1);
    pattern->texts = g_string_chunk_new(1024);
    char *rest = NULL, *own = g_string_chunk_insert(pattern->texts, names + strlen(FIELDS));
    for (char *name = strtok_r(own, BLANKS, &rest); name && pattern->count < PATTERN_MOST_FIELDS;
         name = strtok_r(NULL, BLANKS, &rest)) {
        pattern_field *field = &pattern->fields[pattern->count++];
        for (size_t i = 0; i < G_N_ELEMENTS(known_fields); i++)
            if (!g_ascii_strcasecmp(name, known_fields[i].name))
                *field = known_fields[i];
        field->name = name;
    }
    return pattern;
}

/* A server writes the line again when it restarts, perhaps with other fields. */
static bool take_names(reader *self, const char *names, size_t line, GError **error) {
    if (!g_strcmp0(names, self->names))
        return true;
    log_field earlier = self->plan.entry.fields[FIELD_DURATION];
    bool first = !self->names;
    g_free(self->names);
    self->names = g_strdup(names);
    pattern_free(self->pattern);
    self->pattern = pattern_of_names(names);
    if (pattern_find(self->pattern, HOLDS_STAMP) < 0 ||
        pattern_find(self->pattern, HOLDS_STAMP_PART) < 0)
        return workload_refuse(error, "line %zu: #Fields must name both date and time", line);
    g_autoptr(GPtrArray) rows = rows_of(self);
    int timed = pattern_find(self->pattern, HOLDS_DURATION);
    if (timed >= 0)
        self->pattern->fields[timed].unit_ns = time_taken_ns(self, rows, timed);
    if (!request_plan_make(&self->plan, self->pattern, rows, self->options, self->notes, error))
        return false;
    bool of_cloudfront = strstr(names, "x-edge-");
    self->plan.entry.vantage = of_cloudfront ? TIMED_BY_CLIENT : TIMED_IN_SERVER;
    return first || !earlier.name == !self->plan.entry.fields[FIELD_DURATION].name ||
           workload_refuse(error, "line %zu: only a part of the log has time-taken", line);
}

static bool read_line(char *text, G_GNUC_UNUSED size_t size, size_t line, void *data,
                      GError **error) {
    reader *self = data;
    if (*text == '#')
        return !g_str_has_prefix(text, FIELDS) || take_names(self, text, line, error);
    char *values[PATTERN_MOST_FIELDS] = {0}, stamp[MOST_STAMP_BYTES];
    if (!self->pattern || !cut(self->pattern, text, values))
        return request_unusable(text, line, "starts a line that does not fit #Fields", self->out,
                                error);
    char **date = &values[self->plan.places[HOLDS_STAMP]];
    g_strlcpy(stamp, *date, sizeof stamp);
    g_strlcat(stamp, " ", sizeof stamp);
    g_strlcat(stamp, values[self->plan.places[HOLDS_STAMP_PART]], sizeof stamp);
    *date = stamp;
    return request_add(&self->plan, values, line, self->out, error);
}

size_t w3c_recognise(G_GNUC_UNUSED const void *layout, log_source *source,
                     G_GNUC_UNUSED const log_options *options, G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) lines = sample_lines(source, NULL);
    return directive(lines, FIELDS) ? SCORE_CERTAIN : 0;
}

bool w3c_read(G_GNUC_UNUSED const void *layout, log_source *source, const log_options *options,
              normaliser *out, GString *notes, GError **error) {
    g_autoptr(GPtrArray) sample = sample_lines(source, NULL);
    reader self = {.options = options, .out = out, .sample = sample, .notes = notes};
    bool whole = source_lines(source, read_line, &self, error);
    g_free(self.names);
    pattern_free(self.pattern);
    return whole;
}
