#include "workloads/log/access/request.h"

#include "workloads/log/choice.h"
#include "workloads/log/parse.h"

enum { MOST_CLASS_BYTES = 512 };

/* "$uri" may be given as "uri", which needs no quoting in a shell. */
static int find_named(const access_pattern *pattern, const char *name, const char *setting,
                      GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < (int)pattern->count; i++) {
        const char *own = pattern->fields[i].name;
        if (g_str_equal(name, own) || (*own == '$' && g_str_equal(name, own + 1)))
            return i;
        g_string_append_printf(names, " %s", own);
    }
    workload_refuse(error, "no field '%s' for log-%s among:%s", excerpt(name).text, setting,
                    excerpt(names->str).text);
    return -1;
}

static bool choose_field(request_plan *self, const access_pattern *pattern, field_id id,
                         const char *text, int place, GError **error) {
    column_choice choice = read_choice(text);
    g_autofree char *name = choice.name;
    if (name)
        place = find_named(pattern, name, field_settings[id], error);
    if (place < 0 || (choice.none && id != FIELD_ARRIVAL))
        return !name;
    const pattern_field *field = &pattern->fields[place];
    self->entry.fields[id] =
        (log_field){.name = field->name,
                    .column = (size_t)place,
                    .unit_ns = choice.unit_ns ? choice.unit_ns : field->unit_ns};
    if (id == FIELD_ARRIVAL)
        self->entry.stamps_end = field->stamps_end;
    return true;
}

/* Whole seconds round most requests to nothing, and the few that remain mislead. */
static bool is_rounded_away(const log_field *duration, const GPtrArray *rows, int64_t unit_ns) {
    unsigned zeroes = 0;
    for (unsigned i = 0; i < rows->len; i++)
        zeroes += g_str_equal(((char **)rows->pdata[i])[duration->column], "0");
    return unit_ns == SECOND_NS && zeroes * 2 > rows->len;
}

static bool check_unit(const log_field *duration, const GPtrArray *rows, GError **error) {
    for (unsigned i = 0; i < rows->len; i++) {
        parsed_number number;
        if (parse_number(((char **)rows->pdata[i])[duration->column], 0, &number) && number.unit_ns)
            return true;
    }
    const char *known = g_str_equal(duration->name, "%D")
                            ? "; it is ms in Tomcat 9, and us in Tomcat 10 and Apache"
                            : "";
    return workload_refuse(error,
                           "the log does not show the unit of its durations (%s): give "
                           "--log-unit%s",
                           excerpt(duration->name).text, known);
}

bool request_plan_make(request_plan *self, const access_pattern *pattern, const GPtrArray *rows,
                       const log_options *options, GString *notes, GError **error) {
    *self = (request_plan){.entry.epoch_unit_ns = SECOND_NS, .class_place = -1};
    for (field_content holds = 0; holds < HOLDS_COUNT; holds++)
        self->places[holds] = pattern_find(pattern, holds);
    int timed = self->places[self->places[HOLDS_DURATION] < 0 ? HOLDS_ANSWER_TIME : HOLDS_DURATION];
    if (!choose_field(self, pattern, FIELD_ARRIVAL, options->arrival, self->places[HOLDS_STAMP],
                      error) ||
        !choose_field(self, pattern, FIELD_DURATION, options->duration, timed, error) ||
        !choose_field(self, pattern, FIELD_CPU, options->cpu, -1, error) ||
        !choose_field(self, pattern, FIELD_BLOCK, options->block, -1, error))
        return false;
    if (options->class_column && *options->class_column) {
        self->class_place = find_named(pattern, options->class_column, "class", error);
        if (self->class_place < 0)
            return false;
    }
    log_field *duration = &self->entry.fields[FIELD_DURATION];
    int64_t unit_ns = duration->unit_ns ? duration->unit_ns : options->unit_ns;
    if (duration->name && is_rounded_away(duration, rows, unit_ns)) {
        g_string_append_printf(notes, "; %s is in whole seconds and mostly 0, so it is not usable",
                               excerpt(duration->name).text);
        duration->name = NULL;
    }
    return !duration->name || unit_ns || check_unit(duration, rows, error);
}

bool request_unusable(const char *text, size_t line, const char *problem, normaliser *out,
                      GError **error) {
    GError *fault = NULL;
    workload_refuse(&fault, "line %zu: '%s' %s", line, excerpt(text).text, problem);
    return normaliser_unusable(out, fault, error);
}

static const char *value_of(const request_plan *self, char **values, field_content holds) {
    return self->places[holds] < 0 ? NULL : values[self->places[holds]];
}

/* The path, after its method unless that is GET. A host name makes no class of its own. */
static const char *class_of(const request_plan *self, char **values, char text[MOST_CLASS_BYTES]) {
    const char *method = value_of(self, values, HOLDS_METHOD);
    const char *target = value_of(self, values, HOLDS_PATH);
    if (self->places[HOLDS_REQUEST] >= 0) {
        method = value_of(self, values, HOLDS_REQUEST);
        target = strchr(method, ' ');
    }
    const char *path = target ? strchr(target, '/') : NULL;
    if (path && path > target && path[-1] == ':' && path[1] == '/')
        path = strchr(path + 2, '/');
    if (!path)
        return NULL;
    size_t used = 0;
    if (method && strncmp(method, "GET", strlen("GET")) != 0) {
        used = MIN(strcspn(method, " "), MOST_CLASS_BYTES / 2);
        memcpy(text, method, used);
        text[used++] = ' ';
    }
    size_t size = MIN(strcspn(path, " ?"), MOST_CLASS_BYTES - 1 - used);
    memcpy(text + used, path, size);
    text[used + size] = '\0';
    return text;
}

static bool is_status(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return (digits == 3 && !text[digits]) || g_str_equal(text, "0") || g_str_equal(text, "-1") ||
           g_str_equal(text, "-");
}

/* What proxies write when the connection ended before any response. */
static bool is_dropped(const char *status) {
    return *status == '0' || g_str_equal(status, "-1") || g_str_equal(status, "460");
}

/* What each server writes where it has no request line. */
static bool is_no_request(const char *request) {
    return request && (!*request || *request == '-' || g_str_equal(request, "<BADREQ>"));
}

bool request_add(request_plan *self, char **values, size_t line, normaliser *out, GError **error) {
    log_entry *entry = &self->entry;
    const char *status = value_of(self, values, HOLDS_STATUS);
    const char *answer_time = value_of(self, values, HOLDS_ANSWER_TIME);
    bool unanswered = answer_time && *answer_time == '-';
    if (status && !is_status(status))
        return request_unusable(status, line, "is not a status", out, error);
    entry->line = line;
    entry_take_status(entry, status ? status : "");
    if (status && is_dropped(status))
        entry->failed = entry->cost_unknown = true;
    const char *kind = is_no_request(value_of(self, values, HOLDS_REQUEST))
                           ? "connections without a request"
                       : status && g_str_equal(status, "101") ? "upgraded connections"
                       : unanswered && !entry->failed         ? "answers from the proxy itself"
                                                              : NULL;
    if (kind) {
        normaliser_leave_out(out, kind);
        return true;
    }
    entry->cost_unknown |= unanswered;
    char class_text[MOST_CLASS_BYTES];
    entry->class_text =
        self->class_place < 0 ? class_of(self, values, class_text) : values[self->class_place];
    for (log_field *field = entry->fields; field < entry->fields + FIELD_COUNT; field++)
        if (field->name)
            field->text = bare_value(values[field->column]);
    bool added = normaliser_add(out, entry, error);
    entry->class_text = NULL;
    return added;
}
