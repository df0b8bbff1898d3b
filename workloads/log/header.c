#include "workloads/log/header.h"

#include "workloads/log/cell.h"

#include <string.h>

enum { ROWS_SEARCHED = 100, MOST_NAME_BYTES = 256, MOST_COLUMNS = 16384 };
static const int64_t MILLISECOND_NS = 1000000;

const char *const role_names[] = {"arrival", "duration", "cpu", "block"};

/* The names of the plain format, the likeliest first. */
static const char *const plain_stems[ROLE_METRIC][4] = {
    [ROLE_ARRIVAL] = {"arrival", "arrivaltime", "timestamp"},
    [ROLE_DURATION] = {"duration"},
    [ROLE_CPU] = {"cpu", "cputime"},
    [ROLE_BLOCK] = {"block", "blocktime", "blocked"},
};

/* "Arrival (ms)", "arrival_ms" and "arrivalMs" all have the stem "arrival" and a unit. */
typedef struct {
    char stem[MOST_NAME_BYTES];
    int64_t unit_ns;
} column_name;

static bool is_word_byte(char c) {
    return g_ascii_isalnum(c) || (unsigned char)c >= 0x80;
}

static column_name read_name(const char *text) {
    column_name name = {0};
    size_t length = 0;
    size_t last_word = 0;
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
    name.unit_ns = last_word ? cell_unit_ns(name.stem + last_word) : 0;
    if (name.unit_ns)
        name.stem[last_word] = '\0';
    return name;
}

/* What the user said of one role. */
typedef struct {
    char *name; /* NULL: nothing */
    int64_t unit_ns;
    bool none;
} column_choice;

static column_choice read_choice(const char *text) {
    if (!text || !*text || strcmp(text, "none") == 0)
        return (column_choice){.none = text && *text};
    const char *colon = strrchr(text, ':');
    int64_t unit_ns = colon ? cell_unit_ns(colon + 1) : 0;
    return (column_choice){g_strndup(text, unit_ns ? (size_t)(colon - text) : strlen(text)),
                           unit_ns, false};
}

/* One row, tried as the header. */
typedef struct {
    const column_choice *choices;
    const table_row *row;
    column_name *names;
    log_header header;
    const char *rivals[2]; /* two columns that could play one role */
    role contested;
} candidate;

/* A negative `unit_ns` matches any. */
static log_column find_column(candidate *self, role wanted, const char *stem, int64_t unit_ns) {
    log_column found = {0};
    for (size_t i = 0; i < self->row->count; i++) {
        const column_name *name = &self->names[i];
        if (strcmp(name->stem, stem) != 0 || (unit_ns >= 0 && name->unit_ns != unit_ns))
            continue;
        if (!found.present) {
            found = (log_column){true, i, name->unit_ns};
        } else if (wanted != ROLE_COUNT) {
            self->rivals[0] = self->row->cells[found.index];
            self->rivals[1] = self->row->cells[i];
            self->contested = wanted;
        }
    }
    return found;
}

static bool has_column(candidate *self, const char *stem) {
    return find_column(self, ROLE_COUNT, stem, 0).present;
}

static log_column in_milliseconds(log_column column) {
    column.unit_ns = MILLISECOND_NS;
    return column;
}

static log_column column_for(candidate *self, role wanted) {
    const column_choice *choice = &self->choices[wanted];
    log_format format = self->header.format;
    log_column column = {0};
    if (choice->name) {
        column_name name = read_name(choice->name);
        column = find_column(self, wanted, name.stem, name.unit_ns);
        /* JMeter's Latency and Connect are in milliseconds, like all its times. */
        if (format == FORMAT_JMETER && !column.unit_ns)
            column = in_milliseconds(column);
        column.unit_ns = choice->unit_ns ? choice->unit_ns : column.unit_ns;
    } else if (choice->none) {
        return column;
    } else if (format == FORMAT_PLAIN) {
        for (const char *const *stem = plain_stems[wanted]; *stem && !column.present; stem++)
            column = find_column(self, wanted, *stem, -1);
    } else if (wanted == ROLE_ARRIVAL) {
        column = find_column(self, wanted, "timestamp", 0);
    } else if (wanted == ROLE_DURATION) {
        column = in_milliseconds(
            find_column(self, wanted, format == FORMAT_K6 ? "metricvalue" : "elapsed", 0));
    }
    return column;
}

/* The more roles a row fills, the likelier it is the header and not a title above it. */
static size_t assign_roles(candidate *self) {
    log_header *header = &self->header;
    if (has_column(self, "timestamp") && has_column(self, "elapsed"))
        header->format = FORMAT_JMETER;
    if (has_column(self, "timestamp") && has_column(self, "metricname") &&
        has_column(self, "metricvalue")) {
        header->format = FORMAT_K6;
        header->columns[ROLE_METRIC] = find_column(self, ROLE_COUNT, "metricname", 0);
    }
    size_t filled = 0;
    for (role wanted = 0; wanted < ROLE_METRIC; wanted++) {
        header->columns[wanted] = column_for(self, wanted);
        filled += header->columns[wanted].present;
    }
    return filled;
}

static bool check_choices(const candidate *self, GError **error) {
    const log_header *header = &self->header;
    g_autofree char *joined = g_strjoinv(", ", header->names);
    g_autofree char *names = table_excerpt(joined);
    for (role wanted = 0; wanted < ROLE_METRIC; wanted++)
        if (self->choices[wanted].name && !header->columns[wanted].present)
            return workload_refuse(error,
                                   "line %zu: no column '%s' for log-%s among: %s (write NAME or "
                                   "NAME:UNIT, in s, ms, us or ns)",
                                   header->line, self->choices[wanted].name, role_names[wanted],
                                   names);
    if (header->columns[ROLE_ARRIVAL].present)
        return true;
    const char *advice = "a header must name one arrival_s, _ms, _us or _ns, or timestamp; name "
                         "any other with --log-arrival NAME:UNIT";
    if (names[0] == '<' || names[0] == '{' || names[0] == '[')
        advice = "this looks like XML or JSON, and a log must be CSV";
    return workload_refuse(error, "line %zu: no column of arrivals among: %s (%s)", header->line,
                           names, advice);
}

static bool check_unambiguous(const candidate *self, GError **error) {
    const log_header *header = &self->header;
    if (self->rivals[0]) {
        g_autofree char *first = table_excerpt(self->rivals[0]);
        g_autofree char *second = table_excerpt(self->rivals[1]);
        return workload_refuse(
            error,
            "line %zu: both '%s' and '%s' could be the %s; rename one, or choose with --log-%s",
            header->line, first, second, role_names[self->contested], role_names[self->contested]);
    }
    if (header->columns[ROLE_DURATION].present || self->choices[ROLE_DURATION].none ||
        (header->columns[ROLE_CPU].present && header->columns[ROLE_BLOCK].present))
        return true;
    /* Passing over latency_ms, or a mistyped block_ms, would replay tasks that cost nothing. */
    for (size_t i = 0; i < header->count; i++) {
        bool used = false;
        for (role taken = 0; taken < ROLE_METRIC; taken++)
            used |= header->columns[taken].present && header->columns[taken].index == i;
        if (used || !self->names[i].unit_ns || self->choices[ROLE_CPU].none ||
            self->choices[ROLE_BLOCK].none)
            continue;
        g_autofree char *name = table_excerpt(header->names[i]);
        return workload_refuse(
            error,
            "line %zu, column %zu: '%s' holds times; if they are costs name it with "
            "--log-duration, --log-cpu or --log-block, and if not give --log-duration none",
            header->line, i + 1, name);
    }
    return true;
}

typedef struct {
    column_choice choices[ROLE_METRIC];
    char delimiter;
    size_t rows_seen;
    size_t best_score;
    log_header best;
    GError *problem; /* of the best */
} search;

static bool try_row(const table_row *row, void *data, GError **error) {
    (void)error;
    search *self = data;
    if (row->count > MOST_COLUMNS)
        return false;
    g_autofree column_name *names = g_new(column_name, row->count);
    for (size_t i = 0; i < row->count; i++)
        names[i] = read_name(row->cells[i]);
    candidate tried = {
        .choices = self->choices,
        .row = row,
        .names = names,
        .header = {.delimiter = self->delimiter,
                   .line = row->line,
                   .count = row->count,
                   .width = row->width},
    };
    size_t score = assign_roles(&tried) * MOST_COLUMNS * 2 + row->count;
    if (score > self->best_score) {
        tried.header.names = g_new0(char *, row->count + 1);
        for (size_t i = 0; i < row->count; i++)
            tried.header.names[i] = g_strdup(row->cells[i]);
        g_clear_error(&self->problem);
        if (check_choices(&tried, &self->problem))
            check_unambiguous(&tried, &self->problem);
        header_clear(&self->best);
        self->best = tried.header;
        self->best_score = score;
    }
    return ++self->rows_seen < ROWS_SEARCHED;
}

bool header_find(table *source, const log_columns *columns, log_header *header, GError **error) {
    search hunt = {.choices = {read_choice(columns->arrival), read_choice(columns->duration),
                               read_choice(columns->cpu), read_choice(columns->block)}};
    g_autoptr(GError) unreadable = NULL;
    /* The first wins a tie, so a lone column keeps its decimal commas. */
    for (const char *delimiter = ";,\t|"; *delimiter; delimiter++) {
        hunt.delimiter = *delimiter;
        hunt.rows_seen = 0;
        g_autoptr(GError) problem = NULL;
        table_scan(source, *delimiter, try_row, &hunt, &problem);
        /* The best of the rows that memory allowed may not be the header. */
        if (g_error_matches(problem, WORKLOAD_ERROR, WORKLOAD_ERROR_SYSTEM)) {
            g_clear_error(&hunt.problem);
            hunt.problem = g_steal_pointer(&problem);
            break;
        }
        if (!unreadable)
            unreadable = g_steal_pointer(&problem);
    }
    for (role wanted = 0; wanted < ROLE_METRIC; wanted++)
        g_free(hunt.choices[wanted].name);
    *header = hunt.best;
    if (!hunt.best_score && !hunt.problem)
        return workload_refuse(error, "%s",
                               unreadable ? unreadable->message : "no header and no rows");
    if (hunt.problem)
        g_propagate_error(error, hunt.problem);
    return !hunt.problem;
}

void header_clear(log_header *header) {
    g_clear_pointer(&header->names, g_strfreev);
}
