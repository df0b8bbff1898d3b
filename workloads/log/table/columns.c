#include "workloads/log/table/columns.h"

#include "workloads/log/choice.h"
#include "workloads/log/parse.h"

enum { MOST_NAME_BYTES = 256, MOST_NUMBER_DIGITS = 5, ANY_UNIT = -1 };

typedef struct {
    char stem[MOST_NAME_BYTES];
    int64_t unit_ns;
} column_name;

static bool is_word_byte(char c) {
    return g_ascii_isalnum(c) || (unsigned char)c >= 0x80;
}

static column_name read_name(const char *text) {
    column_name name = {0};
    size_t length = 0, last_word = 0;
    for (const char *at = text; *at && length < sizeof name.stem - 1; at++) {
        /* Joining files with cat leaves byte order marks in the middle. */
        if ((unsigned char)*at >= 0x80 &&
            (g_str_has_prefix(at, "\uFEFF") || g_str_has_prefix(at, "\u00A0"))) {
            at = g_utf8_next_char(at) - 1;
            last_word = length;
        } else if (is_word_byte(*at)) {
            if (at > text &&
                (!is_word_byte(at[-1]) || (g_ascii_islower(at[-1]) && g_ascii_isupper(*at))))
                last_word = length;
            name.stem[length++] = g_ascii_tolower(*at);
        }
    }
    name.unit_ns = last_word ? parse_unit_ns(name.stem + last_word) : 0;
    if (name.unit_ns)
        name.stem[last_word] = '\0';
    return name;
}

size_t column_number(const char *choice) {
    g_autofree char *name = read_choice(choice).name;
    size_t digits = name ? strspn(name, "0123456789") : 0;
    return digits && digits <= MOST_NUMBER_DIGITS && !name[digits]
               ? (size_t)g_ascii_strtoull(name, NULL, 10)
               : 0;
}

typedef struct {
    char **texts;
    column_name *names;
    size_t count, line;
    table_columns found;
} finder;

static finder finder_of(char **texts) {
    finder self = {.texts = texts, .count = g_strv_length(texts)};
    self.names = g_new(column_name, self.count);
    for (size_t i = 0; i < self.count; i++)
        self.names[i] = read_name(texts[i]);
    return self;
}

static const char *setting_of(int role) {
    return role < FIELD_COUNT ? field_settings[role] : "class";
}

static log_field column_at(const finder *self, size_t i) {
    return (log_field){.name = self->texts[i], .column = i, .unit_ns = self->names[i].unit_ns};
}

/* With a `setting`, a second match is a problem. */
static log_field find_name(finder *self, const char *name, int64_t unit_ns, const char *setting) {
    log_field found = {0};
    for (size_t i = 0; i < self->count; i++) {
        if (*name == '='
                ? strcmp(self->texts[i], name + 1) != 0
                : *self->names[i].stem != *name || strcmp(self->names[i].stem, name) != 0 ||
                      (unit_ns != ANY_UNIT && self->names[i].unit_ns != unit_ns))
            continue;
        if (!found.name)
            found = column_at(self, i);
        else if (setting && !self->found.problem)
            workload_refuse(
                &self->found.problem,
                "line %zu: both '%s' and '%s' could be the %s; rename one, or choose with --log-%s",
                self->line, excerpt(found.name).text, excerpt(self->texts[i]).text, setting,
                setting);
    }
    return found;
}

static log_field find_listed(finder *self, const char *list, int64_t unit_ns, const char *setting) {
    log_field found = {0};
    for (const char *at = list; at && *at && !found.name; at += *at == ' ') {
        char name[MOST_NAME_BYTES];
        size_t size = strcspn(at, " ");
        g_strlcpy(name, at, MIN(size + 1, sizeof name));
        found = find_name(self, name, unit_ns, setting);
        at += size;
    }
    return found;
}

bool columns_fit(const table_layout *layout, char **names) {
    finder self = finder_of(names);
    const char *const *list = layout->signature;
    while (*list && find_listed(&self, *list, 0, NULL).name)
        list++;
    g_free(self.names);
    return !*list;
}

static log_excerpt all_names(const finder *self) {
    g_autofree char *names = g_strjoinv(", ", self->texts);
    return excerpt(names);
}

static log_field find_chosen(finder *self, int role, const char *text) {
    column_choice choice = read_choice(text);
    g_autofree char *chosen = choice.name;
    if (choice.none)
        return (log_field){0};
    column_name name = read_name(chosen);
    size_t number = column_number(text);
    log_field field = find_name(self, name.stem, name.unit_ns, setting_of(role));
    if (!field.name && number && number <= self->count)
        field = column_at(self, number - 1);
    if (!field.name && !self->found.problem)
        workload_refuse(&self->found.problem, "line %zu: no column '%s' for log-%s among: %s%s",
                        self->line, excerpt(chosen).text, setting_of(role), all_names(self).text,
                        role < FIELD_COUNT ? " (write NAME or NAME:UNIT, in s, ms, us or ns)" : "");
    field.unit_ns = field.unit_ns ? field.unit_ns : self->found.layout->chosen_unit_ns;
    field.unit_ns = choice.unit_ns ? choice.unit_ns : field.unit_ns;
    return field;
}

static log_field find_usual(finder *self, int role, const log_options *options) {
    const table_layout *layout = self->found.layout;
    log_field field = find_listed(self, layout->names[role],
                                  role >= FIELD_COUNT || layout->duration_unit_ns ? 0 : ANY_UNIT,
                                  role < FIELD_COUNT ? setting_of(role) : NULL);
    if (role == FIELD_ARRIVAL && !field.unit_ns)
        field.unit_ns = layout->arrival_unit_ns;
    if (role == FIELD_DURATION && !field.unit_ns && !(layout->unit_may_differ && options->unit_ns))
        field.unit_ns = layout->duration_unit_ns;
    return field;
}

static bool may_hold_costs(const column_name *name) {
    static const char *const endings[] = {"duration",     "latency",     "elapsed",
                                          "responsetime", "servicetime", "processingtime"};
    bool found = name->unit_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        found |= g_str_has_suffix(name->stem, endings[i]);
    return found;
}

/* Passing over latency_ms, or a mistyped block_ms, would replay tasks that cost nothing. */
static void check_unused_times(finder *self, bool has_costs) {
    for (size_t i = 0; i < self->count && !self->found.problem; i++) {
        const column_name *name = &self->names[i];
        bool used = false;
        for (int role = 0; role < FIELD_COUNT; role++)
            used |= self->found.roles[role].name && self->found.roles[role].column == i;
        if (!used && (has_costs ? name->unit_ns != 0 : may_hold_costs(name)))
            workload_refuse(&self->found.problem,
                            "line %zu, column %zu: '%s' holds times; if they are costs name it "
                            "with --log-duration, --log-cpu or --log-block%s, and if not give "
                            "--log-duration none",
                            self->line, i + 1, excerpt(self->texts[i]).text,
                            name->unit_ns ? "" : " and their unit with --log-unit");
    }
}

static void check_kind_of_table(finder *self) {
    const char *first = self->count ? self->texts[0] : "";
    const char *advice = "a header must name one arrival_s, _ms, _us or _ns, or timestamp; give "
                         "any other with --log-arrival NAME:UNIT, or by its number";
    if (*first == '<')
        advice = "of XML, only JMeter's results can be read";
    else if (*first != '{' && strstr(first, " /") &&
             g_regex_match_simple("\\d\\d:\\d\\d:\\d\\d.* /", first, G_REGEX_RAW, 0))
        advice = "for an access log, give the server's format string with --log-pattern";
    else if (*first == '{' || *first == '[')
        advice = "JSON must have one object on each line, as jq -c writes it";
    if (find_listed(self, "medianresponsetime totalmedianresponsetime", ANY_UNIT, NULL).name &&
        find_listed(self, "requestcount totalrequestcount requests", 0, NULL).name) {
        g_clear_error(&self->found.problem);
        workload_refuse(&self->found.problem,
                        "these are Locust's aggregates, which hold no single request; have "
                        "locust.contrib.csv_request_logger write a request log");
    } else if (!self->found.roles[FIELD_ARRIVAL].name && !self->found.problem) {
        workload_refuse(&self->found.problem, "line %zu: no column of arrivals among: %s (%s)",
                        self->line, all_names(self).text, advice);
    }
}

table_columns columns_find(const table_layout *layout, const log_options *options, char **names,
                           size_t line) {
    const char *const choices[ROLE_COUNT] = {options->arrival, options->duration, options->cpu,
                                             options->block, options->class_column};
    finder self = finder_of(names);
    self.line = line;
    self.found.layout = layout;
    log_field *roles = self.found.roles;
    bool passes_over = false, has_costs = false;
    for (int role = 0; role < ROLE_COUNT; role++) {
        const char *choice = choices[role] && *choices[role] ? choices[role] : NULL;
        roles[role] = choice ? find_chosen(&self, role, choice) : find_usual(&self, role, options);
        if (role != FIELD_ARRIVAL && role < FIELD_COUNT) {
            passes_over |= choice && !roles[role].name;
            has_costs |= roles[role].name != NULL;
        }
    }
    if (!has_costs && !passes_over)
        roles[FIELD_DURATION] = find_listed(&self, layout->other_durations, ANY_UNIT, "duration");
    check_kind_of_table(&self);
    const log_field *duration = &roles[FIELD_DURATION];
    if (layout->unit_advice && duration->name && !duration->unit_ns && !options->unit_ns &&
        !self.found.problem)
        workload_refuse(&self.found.problem, "give the unit of '%s' with --log-unit; %s",
                        excerpt(duration->name).text, layout->unit_advice);
    if (!passes_over && !roles[FIELD_DURATION].name &&
        !(roles[FIELD_CPU].name && roles[FIELD_BLOCK].name))
        check_unused_times(&self, has_costs);
    for (int role = 0; role < FIELD_COUNT; role++)
        self.found.fields_found += roles[role].name != NULL;
    g_free(self.names);
    return self.found;
}

bool columns_check(table_columns *columns, GError **error) {
    if (!columns->problem)
        return true;
    g_propagate_error(error, g_steal_pointer(&columns->problem));
    return false;
}
