/* JSON lines, as a table whose columns are the names that its first lines use. */
#include "workloads/log/json/object.h"
#include "workloads/log/readers.h"
#include "workloads/log/table/table.h"

enum { LINES_SEARCHED = 1000, MOST_NAMES = 1000, MOST_STAMP_BYTES = 64 };

typedef struct {
    json_parser *parser;
    GPtrArray *names;
    size_t lines, objects, first_line; /* in the survey */
    table *rows;
    int roles[ROLE_COUNT]; /* of the names wanted */
    size_t wanted;
} reader;

static void reader_clear(reader *self) {
    json_parser_free(self->parser);
    g_ptr_array_unref(self->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

/* Docker Compose and Kubernetes put a container's name or stream before each of its lines. */
static size_t prefix_size(const char *text) {
    static const char *const endings[] = {" | {", " stdout F {", " stderr F {"};
    size_t size = strcspn(text, "{");
    for (size_t i = 0; size && i < G_N_ELEMENTS(endings); i++)
        if (size + 1 >= strlen(endings[i]) &&
            g_str_has_prefix(text + size + 1 - strlen(endings[i]), endings[i]))
            return size;
    return 0;
}

static bool survey_line(char *text, size_t size, size_t line, void *data,
                        G_GNUC_UNUSED GError **error) {
    reader *self = data;
    size_t prefix = prefix_size(text);
    if (json_list_names(self->parser, text + prefix, size - prefix, self->names, MOST_NAMES))
        self->first_line = self->objects++ ? self->first_line : line;
    return ++self->lines < LINES_SEARCHED;
}

/* Fills a zeroed `self`, leaving its names ended by NULL. */
static bool survey(reader *self, log_source *source, GError **error) {
    self->parser = json_parser_new();
    self->names = g_ptr_array_new_null_terminated(MOST_NAMES, g_free, TRUE);
    GError *problem = NULL;
    source_lines(source, survey_line, self, &problem);
    if (problem)
        g_propagate_error(error, problem);
    return !problem;
}

size_t json_recognise(const void *layout, log_source *source,
                      G_GNUC_UNUSED const log_options *options, G_GNUC_UNUSED GError **error) {
    g_auto(reader) self = {0};
    survey(&self, source, NULL);
    bool fits = self.objects && self.objects * 2 >= self.lines &&
                columns_fit(layout, (char **)self.names->pdata);
    return fits ? SCORE_CERTAIN : 0;
}

static bool read_line(char *text, size_t size, size_t line, void *data, GError **error) {
    reader *self = data;
    const char *values[ROLE_COUNT];
    size_t prefix = prefix_size(text);
    if (!json_pick(self->parser, text + prefix, size - prefix, values)) {
        GError *problem = NULL;
        workload_refuse(&problem, "line %zu: '%s' is not one valid JSON object", line,
                        excerpt(text).text);
        return normaliser_unusable(self->rows->out, problem, error);
    }
    table_row row = table_row_of(self->rows, NULL, 0, line);
    for (size_t i = 0; i < self->wanted; i++)
        row.cells[self->roles[i]] = values[i];
    /* Tomcat keeps the brackets of the common log format. */
    char stamp[MOST_STAMP_BYTES];
    const char *arrival = row.cells[FIELD_ARRIVAL];
    if (*arrival == '[') {
        g_strlcpy(stamp, arrival + 1, MIN(sizeof stamp, strcspn(arrival, "]")));
        row.cells[FIELD_ARRIVAL] = stamp;
    }
    return table_take(self->rows, &row, error);
}

static void add_rare_names(GPtrArray *names, const table_layout *layout) {
    g_auto(GStrv) rare = g_strsplit(layout->rare_names ? layout->rare_names : "", " ", 0);
    for (char **name = rare; *name; name++)
        if (!g_ptr_array_find_with_equal_func(names, *name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(*name));
}

bool json_read(const void *layout, log_source *source, const log_options *options, normaliser *out,
               GString *notes, GError **error) {
    g_auto(reader) self = {0};
    if (!survey(&self, source, error))
        return false;
    if (!self.objects)
        return workload_refuse(error, "no line holds a whole JSON object");
    add_rare_names(self.names, layout);
    table_columns columns =
        columns_find(layout, options, (char **)self.names->pdata, self.first_line);
    if (!columns_check(&columns, error))
        return false;
    const char *wanted[ROLE_COUNT + 1] = {0};
    for (int role = 0; role < ROLE_COUNT; role++) {
        if (columns.roles[role].name) {
            self.roles[self.wanted] = role;
            wanted[self.wanted++] = columns.roles[role].name;
        }
    }
    json_want(self.parser, wanted);
    if (layout == &json_layout && !options->stamp && columns.roles[FIELD_DURATION].name)
        g_string_append_printf(notes, "; '%s' is taken as the start (see log-stamp)",
                               excerpt(columns.roles[FIELD_ARRIVAL].name).text);
    g_auto(table) rows = table_open(&columns, options, out);
    self.rows = &rows;
    return source_lines(source, read_line, &self, error) && table_finish(&rows, notes, error);
}
