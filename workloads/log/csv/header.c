#include "workloads/log/csv/rows.h"
#include "workloads/log/csv/table.h"
#include "workloads/log/memory.h"
#include "workloads/log/parse.h"

enum { ROWS_SEARCHED = 100, MOST_NAME_BYTES = 256, MOST_COLUMNS = 16384, ANY_UNIT = -1 };

const csv_layout csv_plain = {.stems = {
                                  [FIELD_ARRIVAL] = {"arrival", "arrivaltime", "timestamp"},
                                  [FIELD_DURATION] = {"duration"},
                                  [FIELD_CPU] = {"cpu", "cputime"},
                                  [FIELD_BLOCK] = {"block", "blocktime", "blocked"},
                              }};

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
        if (g_str_has_prefix(at, "\uFEFF") || g_str_has_prefix(at, "\u00A0")) {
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

/* What the user said of one field. */
typedef struct {
    char *name; /* NULL: nothing */
    int64_t unit_ns;
    bool none;
} column_choice;

static column_choice read_choice(const char *text) {
    if (!text || !*text || strcmp(text, "none") == 0)
        return (column_choice){.none = text && *text};
    const char *colon = strrchr(text, ':');
    int64_t unit_ns = colon ? parse_unit_ns(colon + 1) : 0;
    return (column_choice){g_strndup(text, unit_ns ? (size_t)(colon - text) : strlen(text)),
                           unit_ns, false};
}

/* One row, tried as the header. */
typedef struct {
    const column_choice *choices;
    const csv_row *row;
    const column_name *names;
    csv_header header;
    const char *duplicates[2],
        *duplicated; /* two columns that could be one field, and its setting */
} candidate;

/* With a `setting`, a second match is noted against it. */
static log_field find_column(candidate *self, const char *setting, const char *stem,
                             int64_t unit_ns) {
    log_field found = {0};
    for (size_t i = 0; i < self->row->count; i++) {
        const column_name *name = &self->names[i];
        if (strcmp(name->stem, stem) != 0 || (unit_ns != ANY_UNIT && name->unit_ns != unit_ns))
            continue;
        if (!found.name) {
            found = (log_field){.name = self->row->cells[i], .column = i, .unit_ns = name->unit_ns};
        } else if (setting) {
            self->duplicates[0] = found.name;
            self->duplicates[1] = self->row->cells[i];
            self->duplicated = setting;
        }
    }
    return found;
}

static log_field find_field(candidate *self, field_id id) {
    const column_choice *choice = &self->choices[id];
    const csv_layout *layout = self->header.layout;
    log_field field = {0};
    if (choice->name) {
        column_name name = read_name(choice->name);
        field = find_column(self, field_settings[id], name.stem, name.unit_ns);
        field.unit_ns = field.unit_ns ? field.unit_ns : layout->chosen_unit_ns;
        field.unit_ns = choice->unit_ns ? choice->unit_ns : field.unit_ns;
        return field;
    }
    for (const char *const *stem = layout->stems[id]; *stem && !field.name && !choice->none; stem++)
        field =
            find_column(self, field_settings[id], *stem, layout->duration_unit_ns ? 0 : ANY_UNIT);
    if (id == FIELD_DURATION && layout->duration_unit_ns)
        field.unit_ns = layout->duration_unit_ns;
    return field;
}

/* Returns how many the row has. */
static size_t find_fields(candidate *self, const csv_layout *sought) {
    csv_header *header = &self->header;
    header->layout = sought;
    for (const char *const *stem = sought->signature; *stem; stem++)
        if (!find_column(self, NULL, *stem, 0).name)
            header->layout = &csv_plain;
    if (sought->metric_stem)
        header->metric_column = find_column(self, NULL, sought->metric_stem, 0).column;
    header->entry = (log_entry){.epoch_unit_ns = header->layout->epoch_unit_ns,
                                .stamps_end = header->layout->stamps_end,
                                .decimal_comma = header->delimiter == ';' && header->width > 1};
    size_t found = 0;
    for (field_id id = 0; id < FIELD_COUNT; id++) {
        header->entry.fields[id] = find_field(self, id);
        found += header->entry.fields[id].name != NULL;
    }
    return found;
}

static bool check_choices(const candidate *self, GError **error) {
    const csv_header *header = &self->header;
    g_autofree char *names = g_strjoinv(", ", self->row->cells);
    for (field_id id = 0; id < FIELD_COUNT; id++)
        if (self->choices[id].name && !header->entry.fields[id].name)
            return workload_refuse(error,
                                   "line %zu: no column '%s' for log-%s among: %s (write NAME or "
                                   "NAME:UNIT, in s, ms, us or ns)",
                                   header->line, self->choices[id].name, field_settings[id],
                                   excerpt(names).text);
    const char *advice = "a header must name one arrival_s, _ms, _us or _ns, or timestamp; name "
                         "any other with --log-arrival NAME:UNIT";
    if (names[0] == '<' || names[0] == '{' || names[0] == '[')
        advice = "this looks like XML or JSON, and a log must be CSV";
    return header->entry.fields[FIELD_ARRIVAL].name ||
           workload_refuse(error, "line %zu: no column of arrivals among: %s (%s)", header->line,
                           excerpt(names).text, advice);
}

static bool check_unambiguous(const candidate *self, GError **error) {
    const log_field *fields = self->header.entry.fields;
    if (self->duplicated)
        return workload_refuse(
            error,
            "line %zu: both '%s' and '%s' could be the %s; rename one, or choose with --log-%s",
            self->row->line, excerpt(self->duplicates[0]).text, excerpt(self->duplicates[1]).text,
            self->duplicated, self->duplicated);
    if (fields[FIELD_DURATION].name || (fields[FIELD_CPU].name && fields[FIELD_BLOCK].name) ||
        self->choices[FIELD_DURATION].none || self->choices[FIELD_CPU].none ||
        self->choices[FIELD_BLOCK].none)
        return true;
    /* Passing over latency_ms, or a mistyped block_ms, would replay tasks that cost nothing. */
    for (size_t i = 0; i < self->row->count; i++) {
        bool used = false;
        for (field_id id = 0; id < FIELD_COUNT; id++)
            used |= fields[id].name && fields[id].column == i;
        if (!used && self->names[i].unit_ns)
            return workload_refuse(
                error,
                "line %zu, column %zu: '%s' holds times; if they are costs name it with "
                "--log-duration, --log-cpu or --log-block, and if not give --log-duration none",
                self->row->line, i + 1, excerpt(self->row->cells[i]).text);
    }
    return true;
}

typedef struct {
    const csv_layout *layout;
    column_choice choices[FIELD_COUNT];
    char delimiter;
    size_t rows_seen;
    csv_header *best;
} search;

/* The more fields a row names, the likelier it is the header and not a title above it. */
static bool try_row(const csv_row *row, void *data, G_GNUC_UNUSED GError **error) {
    search *self = data;
    if (row->count > MOST_COLUMNS)
        return false;
    g_autofree column_name *names = g_new(column_name, row->count);
    for (size_t i = 0; i < row->count; i++)
        names[i] = read_name(row->cells[i]);
    candidate tried = {.choices = self->choices, .row = row, .names = names};
    tried.header = (csv_header){
        .delimiter = self->delimiter, .line = row->line, .count = row->count, .width = row->width};
    tried.header.score = find_fields(&tried, self->layout) * MOST_COLUMNS * 2 + row->count;
    if (tried.header.score > self->best->score) {
        if (check_choices(&tried, &tried.header.problem))
            check_unambiguous(&tried, &tried.header.problem);
        tried.header.names = g_strdupv(row->cells);
        log_field *fields = tried.header.entry.fields;
        for (field_id id = 0; id < FIELD_COUNT; id++)
            fields[id].name = fields[id].name ? tried.header.names[fields[id].column] : NULL;
        csv_header_clear(self->best);
        *self->best = tried.header;
    }
    return ++self->rows_seen < ROWS_SEARCHED;
}

bool csv_header_find(const csv_layout *layout, log_source *source, const log_options *options,
                     csv_header *header, GError **error) {
    search self = {.layout = layout,
                   .best = header,
                   .choices = {read_choice(options->arrival), read_choice(options->duration),
                               read_choice(options->cpu), read_choice(options->block)}};
    bool enough_memory = true;
    /* The first wins a tie, so a lone column keeps its decimal commas. */
    for (const char *delimiter = ";,\t|"; *delimiter && enough_memory; delimiter++) {
        self.delimiter = *delimiter;
        self.rows_seen = 0;
        g_autoptr(GError) unreadable = NULL;
        csv_scan(source, *delimiter, try_row, &self, &unreadable);
        enough_memory = !g_error_matches(unreadable, WORKLOAD_ERROR, WORKLOAD_ERROR_SYSTEM);
        if (!header->layout && !header->problem)
            header->problem = g_steal_pointer(&unreadable);
    }
    for (field_id id = 0; id < FIELD_COUNT; id++)
        g_free(self.choices[id].name);
    if (!header->layout && !header->problem)
        workload_refuse(&header->problem, "no header and no rows");
    return enough_memory || log_out_of_memory(error);
}
