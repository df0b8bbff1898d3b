/* What the directives of Tomcat and Apache, and the variables of nginx, write into a line. */
#include "workloads/log/access/pattern.h"

#include "workloads/log/parse.h"

#include <string.h>

#define STAMP(place) .holds = HOLDS_STAMP, .rank = (place)
#define DURATION(place, unit) .holds = HOLDS_DURATION, .rank = (place), .unit_ns = (unit)
#define WORDS(marks) .has_spaces = true, .inside = (marks)

static const pattern_field known_fields[] = {
    {"%t", STAMP(1), WORDS(" ")},
    {"%D", DURATION(2, 0)},
    {"%T", DURATION(1, SECOND_NS)},
    {"%s", .holds = HOLDS_STATUS},
    {"%r", .holds = HOLDS_REQUEST, WORDS("  ")},
    {"%U", .holds = HOLDS_PATH},
    {"%m", .holds = HOLDS_METHOD},
    {"%u", .has_spaces = true},

    /* nginx looks at its clock when it writes the line. */
    {"$time_local", STAMP(1), WORDS(" "), .stamps_end = true},
    {"$time_iso8601", STAMP(1), .stamps_end = true},
    {"$msec", STAMP(2), .stamps_end = true},
    {"$request_time", DURATION(2, SECOND_NS)},
    {"$upstream_response_time", DURATION(1, SECOND_NS)},
    {"$status", .holds = HOLDS_STATUS},
    {"$request", .holds = HOLDS_REQUEST, WORDS("  ")},
    {"$uri", .holds = HOLDS_PATH},
    {"$document_uri", .holds = HOLDS_PATH},
    {"$request_uri", .holds = HOLDS_PATH, .rank = 1},
    {"$request_method", .holds = HOLDS_METHOD},
    {"$remote_user", .has_spaces = true},

    /* The built-in patterns borrow nginx's syntax for the fields of other proxies. */
    {"$text", .has_spaces = true},
    {"$accept_date", STAMP(1)},
    {"$Ta", DURATION(1, MILLISECOND_NS)},
    {"$Tr", .holds = HOLDS_ANSWER_TIME, .unit_ns = MILLISECOND_NS},
    {"$START_TIME", STAMP(1)},
    {"$DURATION", DURATION(1, MILLISECOND_NS)},
    {"$time", STAMP(1), .stamps_end = true},
    {"$request_creation_time", STAMP(2)},
    {"$target_processing_time", .holds = HOLDS_ANSWER_TIME, .unit_ns = SECOND_NS},
};

static pattern_field field_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(known_fields); i++)
        if (g_str_equal(name, known_fields[i].name))
            return known_fields[i];
    return (pattern_field){.has_spaces = g_str_has_prefix(name, "$http_")};
}

/* %{FORMAT}t, where the format is that of strftime, of SimpleDateFormat, or a word. */
static pattern_field stamp_field(const char *format) {
    pattern_field field = {STAMP(2), .stamps_end = g_regex_match_simple("^end(:|$)", format, 0, 0)};
    if (g_regex_match_simple("^(begin|end)$", format, 0, 0))
        return (pattern_field){STAMP(1), WORDS(" "), .stamps_end = field.stamps_end};
    if (field.stamps_end || g_str_has_prefix(format, "begin:"))
        format = strchr(format, ':') + 1;
    if (g_regex_match_simple("^[mu]?sec$", format, 0, 0)) {
        field.rank += *format != 's';
        return field;
    }
    if (!g_regex_match_simple("yy|%[YyFDs]", format, 0, 0))
        field.holds = HOLDS_STAMP_PART;
    field.rank += strstr(format, "SSS") != NULL;
    field.has_spaces = true;
    field.inside = format;
    return field;
}

static pattern_field directive_field(char letter, const char *argument) {
    if (!*argument)
        return field_named((char[]){'%', letter, '\0'});
    if (letter == 't')
        return stamp_field(argument);
    if (letter != 'T')
        return (pattern_field){.has_spaces = true};
    int64_t unit_ns = g_str_equal(argument, "fracsec") ? SECOND_NS : parse_unit_ns(argument);
    return (pattern_field){DURATION(unit_ns == SECOND_NS ? 1 : 3, unit_ns)};
}

static const char *fetch(access_pattern *self, const GMatchInfo *match, int group) {
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_string_chunk_insert(self->texts, text ? text : "");
}

static pattern_field field_of(access_pattern *self, const GMatchInfo *match) {
    const char *first = fetch(self, match, 1), *second = fetch(self, match, 2);
    g_autofree char *variable = g_strconcat("$", first, second, NULL);
    pattern_field field = self->of_nginx ? field_named(variable) : directive_field(*second, first);
    field.name = fetch(self, match, 0);
    return field;
}

/* Of all stamps, only the default one brings its own brackets. */
static bool is_bracketed(const access_pattern *self, const pattern_field *field) {
    return !self->of_nginx && field->holds == HOLDS_STAMP && field->rank == 1;
}

static bool may_touch(const pattern_field *field) {
    return field->holds == HOLDS_OTHER || field->holds == HOLDS_PATH;
}

/* Fields with nothing between them cannot be told apart, and the parts of a stamp need not be. */
static bool join_fields(access_pattern *self, pattern_field *last, const char *between,
                        const pattern_field *next, GError **error) {
    if (last->holds == HOLDS_STAMP && next->holds == HOLDS_STAMP_PART) {
        g_autofree char *inside =
            g_strconcat(last->inside ? last->inside : "", between, next->inside, NULL);
        last->inside = g_string_chunk_insert(self->texts, inside);
        last->has_spaces = true;
        last->rank++;
        return true;
    }
    if (!may_touch(last) || !may_touch(next))
        return workload_refuse(error, "log-pattern: nothing parts '%s' from '%s'", last->name,
                               next->name);
    if (next->holds == HOLDS_PATH)
        *last = *next;
    return true;
}

static void end_literal(access_pattern *self, GString *literal) {
    const char *text = g_string_chunk_insert(self->texts, literal->str);
    g_string_truncate(literal, 0);
    if (!self->count) {
        self->before = text;
        return;
    }
    pattern_field *last = &self->fields[self->count - 1];
    last->after = text;
    for (const char *mark = last->inside; mark && *mark; mark++)
        last->skips += *mark == *text;
}

static bool add_field(access_pattern *self, pattern_field field, GString *literal, GError **error) {
    if (is_bracketed(self, &field))
        g_string_append_c(literal, '[');
    pattern_field *last = self->count ? &self->fields[self->count - 1] : NULL;
    bool continues = last && last->holds == HOLDS_STAMP && !is_bracketed(self, last) &&
                     field.holds == HOLDS_STAMP_PART;
    if (continues || (last && !literal->len)) {
        bool joined = join_fields(self, last, literal->str, &field, error);
        g_string_truncate(literal, 0);
        return joined;
    }
    if (self->count == PATTERN_MOST_FIELDS)
        return workload_refuse(error, "log-pattern: is past the limit of %d fields",
                               PATTERN_MOST_FIELDS);
    end_literal(self, literal);
    self->fields[self->count++] = field;
    if (is_bracketed(self, &field))
        g_string_append_c(literal, ']');
    return true;
}

static bool read_fields(access_pattern *self, const char *text, GError **error) {
    g_autoptr(GRegex) syntax =
        g_regex_new(self->of_nginx ? "\\$(?:\\{(\\w+)\\}|(\\w+))"
                                   : "%[<>!,\\d]*(?:\\{([^}]*)\\})?[<>]?(\\^..|[a-zA-Z%])",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) literal = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0;
    for (g_regex_match(syntax, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int from = done, start = 0;
        g_match_info_fetch_pos(match, 0, &start, &done);
        g_string_append_len(literal, text + from, start - from);
        if (text[done - 1] == '%')
            g_string_append_c(literal, '%');
        else if (!add_field(self, field_of(self, match), literal, error))
            return false;
    }
    end_literal(self, g_string_append(literal, text + done));
    return pattern_find(self, HOLDS_STAMP) >= 0 ||
           workload_refuse(error, "log-pattern: has no date and time, such as %%t or $time_local");
}

/* A pattern is pasted from a configuration file, with that file's quoting. */
static char *as_the_server_sees_it(const char *text) {
    static const char *const spellings[][2] = {{"&quot;", "\""}, {"\\\"", "\""}, {"\\t", "\t"}};
    if (g_str_equal(text, "common"))
        text = "%h %l %u %t \"%r\" %s %b";
    if (g_str_equal(text, "combined"))
        text = "%h %l %u %t \"%r\" %s %b \"%{Referer}i\" \"%{User-Agent}i\"";
    g_auto(GStrv) pieces = NULL;
    bool quoted = (*text == '\'' || (*text == '"' && strstr(text, "\\\""))) &&
                  g_shell_parse_argv(text, NULL, &pieces, NULL);
    g_autofree char *joined = quoted ? g_strjoinv("", pieces) : g_strdup(text);
    GString *plain = g_string_new(joined);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_string_replace(plain, spellings[i][0], spellings[i][1], 0);
    return g_strstrip(g_string_free(plain, FALSE));
}

access_pattern *pattern_new(const char *text, GError **error) {
    g_autofree char *plain = as_the_server_sees_it(text);
    g_autoptr(access_pattern) self = g_new0(access_pattern, 1);
    self->texts = g_string_chunk_new(1024);
    self->of_nginx = strchr(plain, '$') && !g_regex_match_simple("%(\\{.*\\})?t", plain, 0, 0);
    return read_fields(self, plain, error) ? g_steal_pointer(&self) : NULL;
}

void pattern_free(access_pattern *self) {
    if (!self)
        return;
    g_string_chunk_free(self->texts);
    g_free(self);
}
