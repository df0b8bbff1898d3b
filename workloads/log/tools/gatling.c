/* Gatling's simulation.log as text: records of cells between tabs, with no quoting. */
#include "workloads/log/parse.h"
#include "workloads/log/readers.h"
#include "workloads/log/table/table.h"

enum { MOST_CELLS = 12, LINES_SEARCHED = 1000, STAMP_DIGITS = 13 };
enum { START, DURATION, NAME, GROUP, STATUS, SUCCESS, COLUMNS };

static char *names[COLUMNS + 1] = {"start", "duration", "name", "group", "status", "success"};

static const table_layout gatling_layout = {
    .names = {[FIELD_ARRIVAL] = "start",
              [FIELD_DURATION] = "duration",
              [ROLE_CLASS] = "name",
              [ROLE_STATUS] = "status",
              [ROLE_SUCCESS] = "success"},
    .arrival_unit_ns = MILLISECOND_NS,
    .duration_unit_ns = MILLISECOND_NS,
    .vantage = TIMED_BY_CLIENT,
};

typedef struct {
    char *cells[MOST_CELLS];
    size_t count;
    const char *kind; /* NULL if the line is no record */
    size_t kind_at;
} record;

/* The kind comes first since Gatling 2.2, and third before it. */
static record split(char *text) {
    static const char *const kinds[] = {"REQUEST", "USER",      "RUN", "GROUP",
                                        "ERROR",   "ASSERTION", NULL};
    record self = {0};
    for (char *at = text; at && self.count < MOST_CELLS;) {
        self.cells[self.count++] = at;
        at = strchr(at, '\t');
        if (at)
            *at++ = '\0';
    }
    for (size_t at = 0; at <= 2 && at + 1 < self.count && !self.kind; at += 2) {
        self.kind = g_strv_contains(kinds, self.cells[at]) ? self.cells[at] : NULL;
        self.kind_at = at;
    }
    return self;
}

static bool is_stamp(const char *text) {
    return strspn(text, "0123456789") == STAMP_DIGITS && !text[STAMP_DIGITS];
}

/* Versions differ in what leads a request, but all end with its group, its name, its stamps and its
 * verdict. Returns the place of the verdict, or 0. */
static size_t find_verdict(const record *self, size_t *start_at) {
    size_t stamps = self->kind_at ? 4 : 2;
    for (size_t at = self->kind_at + 3 + stamps; at < self->count; at++) {
        *start_at = at - stamps;
        if ((!strcmp(self->cells[at], "OK") || !strcmp(self->cells[at], "KO")) &&
            is_stamp(self->cells[*start_at]) && is_stamp(self->cells[at - 1]))
            return at;
    }
    return 0;
}

/* The log has no statuses, but a failed check on one quotes it. Other checks had an answer too. */
static const char *status_in(const char *message) {
    const char *found = g_str_has_prefix(message, "status.") ? g_strrstr(message, "found ") : NULL;
    if (found)
        return found + strlen("found ");
    bool no_answer = !strstr(message, ".find") &&
                     (strstr(message, "Exception") || strstr(message, "timeout") ||
                      strstr(message, "timed out") || strstr(message, "Premature close"));
    return no_answer ? "0" : "";
}

static bool read_line(char *text, G_GNUC_UNUSED size_t size, size_t line, void *data,
                      GError **error) {
    table *rows = data;
    record self = split(text);
    if (self.kind && strcmp(self.kind, "REQUEST") != 0) {
        normaliser_leave_out(rows->out, "records of users, groups and the run");
        return true;
    }
    size_t start_at = 0, verdict_at = self.kind ? find_verdict(&self, &start_at) : 0;
    if (!verdict_at) {
        GError *problem = NULL;
        workload_refuse(&problem, "line %zu is not a whole record of Gatling's", line);
        return normaliser_unusable(rows->out, problem, error);
    }
    char duration[STAMP_DIGITS + sizeof "-"];
    g_snprintf(duration, sizeof duration, "%" G_GINT64_FORMAT,
               g_ascii_strtoll(self.cells[verdict_at - 1], NULL, 10) -
                   g_ascii_strtoll(self.cells[start_at], NULL, 10));
    bool failed = *self.cells[verdict_at] == 'K';
    const char *cells[COLUMNS] = {
        [START] = self.cells[start_at],
        [DURATION] = duration,
        [NAME] = self.cells[start_at - 1],
        [GROUP] = self.cells[start_at - 2],
        [STATUS] =
            failed && verdict_at + 1 < self.count ? status_in(self.cells[verdict_at + 1]) : "",
        [SUCCESS] = failed ? "false" : "true",
    };
    table_row row = table_row_of(rows, cells, COLUMNS, line);
    return table_take(rows, &row, error);
}

static bool look_at_line(char *text, G_GNUC_UNUSED size_t size, size_t line, void *data,
                         G_GNUC_UNUSED GError **error) {
    bool *found = data;
    record self = split(text);
    size_t start_at = 0;
    if (self.kind && !strcmp(self.kind, "REQUEST"))
        *found = find_verdict(&self, &start_at);
    else if (self.kind && !strcmp(self.kind, "RUN"))
        *found = self.count > 4 && (is_stamp(self.cells[3]) || is_stamp(self.cells[4]));
    return !*found && line < LINES_SEARCHED;
}

size_t gatling_recognise(G_GNUC_UNUSED const void *layout, log_source *source,
                         G_GNUC_UNUSED const log_options *options, G_GNUC_UNUSED GError **error) {
    bool found = false;
    source_lines(source, look_at_line, &found, NULL);
    return found ? SCORE_CERTAIN : 0;
}

bool gatling_read(G_GNUC_UNUSED const void *layout, log_source *source, const log_options *options,
                  normaliser *out, GString *notes, GError **error) {
    table_columns columns = columns_find(&gatling_layout, options, names, 1);
    if (!columns_check(&columns, error))
        return false;
    g_auto(table) rows = table_open(&columns, options, out);
    return source_lines(source, read_line, &rows, error) && table_finish(&rows, notes, error);
}
