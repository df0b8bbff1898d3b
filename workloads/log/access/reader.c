/* Logs whose lines follow a format string: the user's, a built-in one, or the common format. */
#include "workloads/log/access/access.h"
#include "workloads/log/access/request.h"
#include "workloads/log/access/sample.h"
#include "workloads/log/parse.h"

/* Beside the scores of other formats. A few lines that fit beat only a table of no known format. */
static const size_t SOME_FIT = 2, AS_TOLD = SIZE_MAX;

struct access_layout {
    const char *patterns[7]; /* none: the user's, or else the common format */
    const char *mark;        /* the lines that lack it are the server's other messages */
    int64_t percent_d_ns;    /* the unit of %D */
    log_stamp stamp;         /* of the common format */
    log_vantage vantage;
};

const access_layout access_common = {.stamp = STAMP_START, .vantage = TIMED_IN_SERVER};
const access_layout access_tomcat = {.stamp = STAMP_START, .vantage = TIMED_IN_SERVER};
const access_layout access_apache = {
    .percent_d_ns = MICROSECOND_NS, .stamp = STAMP_START, .vantage = TIMED_IN_SERVER};
const access_layout access_nginx = {.stamp = STAMP_END, .vantage = TIMED_BY_CLIENT};

const access_layout access_haproxy = {
    .patterns = {"$text [$accept_date] $frontend $backend $TR/$Tw/$Tc/$Tr/$Ta $status $text "
                 "\"$request\""},
    .mark = " \"",
    .vantage = TIMED_BY_CLIENT,
};

#define ENVOY_AFTER(stamp, details)                                                                \
    stamp " \"$request\" $status $RESPONSE_FLAGS " details "$BYTES_RECEIVED $BYTES_SENT "          \
          "$DURATION $UPSTREAM_SERVICE_TIME \""
/* After a container's name, only the stamp in UTC tells a line from one in the common format. */
#define ENVOY(details)                                                                             \
    ENVOY_AFTER("[$START_TIME]", details), ENVOY_AFTER("$text [${START_TIME}Z]", details)

/* Envoy's default, and those of Istio today and in its early versions. */
const access_layout access_envoy = {
    .patterns = {ENVOY(""), ENVOY("$RESPONSE_CODE_DETAILS $TERMINATION_DETAILS \"$text\" "),
                 ENVOY("\"$text\" \"$text\" ")},
    .mark = "] \"",
    .vantage = TIMED_BY_CLIENT,
};

#define ALB                                                                                        \
    "$type $time $elb $client $target $request_processing_time $target_processing_time "           \
    "$response_processing_time $status $target_status_code $received_bytes $sent_bytes "           \
    "\"$request\" \"$user_agent\""

/* Older logs lack the time at which the request came. */
const access_layout access_alb = {
    .patterns = {ALB " $ssl_cipher $ssl_protocol $target_group_arn \"$trace_id\" \"$domain_name\" "
                     "\"$chosen_cert_arn\" $matched_rule_priority $request_creation_time",
                 ALB},
    .vantage = TIMED_BY_CLIENT,
};

/* How a log's first lines are best read under a layout. */
typedef struct {
    GPtrArray *lines;
    access_pattern *pattern; /* NULL: none fits */
    size_t fits;
    bool told;     /* the pattern is the user's */
    GError *doubt; /* why it cannot be used */
} shape;

static void shape_clear(shape *self) {
    g_ptr_array_unref(self->lines);
    pattern_free(self->pattern);
    g_clear_error(&self->doubt);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shape, shape_clear)

/* A pattern such as `%t,%D,%U,%s` has the shape of many a table, so where it may be another log's,
 * the values must also be such as Tomcat writes. */
static size_t tomcat_fits(const GPtrArray *lines, const access_pattern *pattern) {
    g_autoptr(GPtrArray) rows = sample_rows(lines, pattern);
    size_t fits = 0;
    for (unsigned row = 0; row < rows->len; row++) {
        char **values = rows->pdata[row];
        bool whole_numbers = true;
        for (size_t i = 0; i < pattern->count; i++)
            if (g_str_equal(pattern->fields[i].name, "%s") ||
                g_str_equal(pattern->fields[i].name, "%D"))
                whole_numbers &= !values[i][strspn(values[i], "0123456789-")];
        fits += whole_numbers;
    }
    return fits;
}

static void try_pattern(shape *self, const char *text, bool built_in) {
    g_autoptr(access_pattern) pattern = pattern_new(text, NULL);
    if (!pattern)
        return;
    pattern->open_ended = built_in;
    size_t fits = (built_in ? sample_fits : tomcat_fits)(self->lines, pattern);
    if (fits <= self->fits)
        return;
    pattern_free(self->pattern);
    self->pattern = g_steal_pointer(&pattern);
    self->fits = fits;
}

static shape shape_of(const access_layout *layout, log_source *source, const log_options *options) {
    shape self = {.lines = sample_lines(source, layout->mark)};
    for (const char *const *text = layout->patterns; *text; text++)
        try_pattern(&self, *text, true);
    if (layout->patterns[0])
        return self;
    if (options->pattern && options->pattern_may_differ) {
        g_auto(GStrv) texts = g_strsplit(options->pattern, "\n", -1);
        for (char **text = texts; *text; text++)
            try_pattern(&self, *text, false);
        self.told = self.fits;
    } else if (options->pattern && *options->pattern) {
        self.pattern = pattern_new(options->pattern, &self.doubt);
        self.fits = self.pattern ? sample_fits(self.lines, self.pattern) : 0;
        self.told = true;
    }
    if (self.told)
        return self;
    self.pattern = pattern_of_sample(self.lines, &self.doubt);
    self.fits = self.pattern ? sample_fits(self.lines, self.pattern) : 0;
    return self;
}

size_t access_recognise(const void *layout, log_source *source, const log_options *options,
                        G_GNUC_UNUSED GError **error) {
    if (layout == &access_tomcat || layout == &access_apache)
        return 0;
    g_auto(shape) found = shape_of(layout, source, options);
    bool of_nginx = found.pattern && found.pattern->of_nginx;
    if (layout == (of_nginx ? &access_common : &access_nginx))
        return 0;
    if (found.told)
        return AS_TOLD;
    return found.fits * 2 > found.lines->len ? SCORE_CERTAIN : found.fits ? SOME_FIT : 0;
}

typedef struct {
    const access_layout *layout;
    const shape *shape;
    request_plan plan;
    normaliser *out;
} reader;

/* In a container, nginx's errors and those of its controller share a stream with its requests. */
static bool is_diagnostic(const char *text) {
    static const char *const shapes[] = {"9999/99/99 99:99:99 [",
                                         "I9999 99:", "W9999 99:", "E9999 99:"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        size_t at = 0;
        while (text[at] && shapes[i][at] == (g_ascii_isdigit(text[at]) ? '9' : text[at]))
            at++;
        if (!shapes[i][at])
            return true;
    }
    return false;
}

static bool leave_out_message(reader *self) {
    normaliser_leave_out(self->out, "lines of other messages");
    return true;
}

static bool read_line(char *text, size_t size, size_t line, void *data, GError **error) {
    reader *self = data;
    if (self->layout->mark && !strstr(text, self->layout->mark))
        return leave_out_message(self);
    char start[EXCERPT_BYTES + 2] = "", *values[PATTERN_MOST_FIELDS];
    memcpy(start, text, MIN(size, sizeof start - 1));
    if (pattern_cut(self->shape->pattern, text, values))
        return request_add(&self->plan, values, line, self->out, error);
    if (is_diagnostic(start))
        return leave_out_message(self);
    return request_unusable(start, line,
                            self->shape->told ? "does not fit log-pattern"
                                              : "has other fields than the log's first lines",
                            self->out, error);
}

/* What the name of a server adds to a pattern that was told or found. */
static void apply_layout(const access_layout *layout, const shape *found,
                         const log_options *options) {
    access_pattern *pattern = found->pattern;
    for (pattern_field *field = pattern->fields; field < pattern->fields + pattern->count;
         field++) {
        if (g_str_equal(field->name, "%D"))
            field->unit_ns = layout->percent_d_ns;
        if (layout->stamp && !found->told && field->holds == HOLDS_STAMP && field->rank == 1)
            field->stamps_end = (options->stamp ? options->stamp : layout->stamp) == STAMP_END;
    }
}

static void note_assumptions(const reader *self, const log_options *options, GString *notes) {
    const log_field *duration = &self->plan.entry.fields[FIELD_DURATION];
    if (self->shape->told || !self->layout->stamp)
        return;
    if (options->pattern && *options->pattern)
        g_string_append(notes, "; the configuration's pattern does not fit this log");
    if (duration->name)
        g_string_append_printf(notes,
                               "; appended field %zu taken for %s, and stamps for a request's %s",
                               duration->column - (size_t)self->plan.places[HOLDS_STATUS] - 1,
                               duration->name, self->plan.entry.stamps_end ? "end" : "start");
}

bool access_read(const void *layout, log_source *source, const log_options *options,
                 normaliser *out, GString *notes, GError **error) {
    g_auto(shape) found = shape_of(layout, source, options);
    if (found.doubt && !(found.pattern && !g_strcmp0(options->duration, "none")))
        return workload_refuse(error, "%s", found.doubt->message);
    if (!found.fits)
        return workload_refuse(error, "%s fits none of the first lines, such as '%s'",
                               found.told ? "log-pattern" : "log-format",
                               found.lines->len ? excerpt(found.lines->pdata[0]).text : "");
    reader self = {.layout = layout, .shape = &found, .out = out};
    apply_layout(layout, &found, options);
    g_autoptr(GPtrArray) rows = sample_rows(found.lines, found.pattern);
    if (!request_plan_make(&self.plan, found.pattern, rows, options, notes, error))
        return false;
    self.plan.entry.vantage = self.layout->vantage;
    note_assumptions(&self, options, notes);
    return source_lines(source, read_line, &self, error);
}
