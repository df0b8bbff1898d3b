#include "workloads/log/normaliser.h"

#include "workloads/log/arrivals.h"
#include "workloads/log/classes.h"
#include "workloads/log/memory.h"
#include "workloads/log/omissions.h"
#include "workloads/log/parse.h"

static const long double MOST_TIME_NS = 4.6e18L; /* half of int64_t, so that differences fit */
static const long double MOST_COST_NS = 7 * 86400e9L;
static const long double YEAR_2001_NS = 1e18L;
static const int64_t YEAR_1985_NS = 500000000000000000;

const char *const field_settings[] = {"arrival", "duration", "cpu", "block"};

typedef enum { STYLE_UNSEEN, STYLE_NUMBER, STYLE_DATE, STYLE_ZONED_DATE } arrival_style;

/* One pass over a log. */
struct normaliser {
    log_file *file;
    const log_options *options;
    size_t lines; /* of the source */
    stamped_rows log;
    size_t capacity;
    class_census *census;
    omissions omitted;
    const log_entry *entry; /* being added */
    arrival_style style;
    bool decimal_comma;
    GError *first_early; /* about the first stamp before 1985; a fault if others are after 2001 */
    bool any_recent;

    unsigned known;                   /* conventions shown by an earlier pass */
    unsigned shown;                   /* by this one */
    GError *ambiguous[DAY_FIRST + 1]; /* by convention: about the first value that assumed it */
    int first_day;
    bool several_days;
    GError *rounding; /* about the first arrival like 1.55E+12; a fault if all are so */
    bool any_exact;
};

bool entry_refuse(const log_entry *entry, field_id id, GError **error, const char *problem) {
    const log_field *field = &entry->fields[id];
    g_autofree char *finding = g_strdup_printf("'%s' %s", excerpt(field->text).text, problem);
    return workload_refuse(error, "line %zu, column %zu (%s): %s", entry->line, field->column + 1,
                           excerpt(field->name).text, *field->text ? finding : "the cell is empty");
}

/* A refusal or a time-out says nothing of the work. 499 is nginx's for a client that gave up. */
void entry_take_status(log_entry *entry, const char *status) {
    long code = g_ascii_isdigit(*status) ? strtol(status, NULL, 10) : 0;
    entry->cost_unknown = code == 408 || code == 429 || code == 499 || (code >= 502 && code <= 504);
    entry->failed = entry->cost_unknown || (code >= 500 && code < 600);
}

static bool no_unit(const log_entry *entry, field_id id, GError **error) {
    g_autofree char *problem =
        g_strdup_printf("has no unit; end the column's name in _s, _ms, _us or _ns, or give one as "
                        "in --log-%s '%s:UNIT'%s",
                        field_settings[id], excerpt(entry->fields[id].name).text,
                        id == FIELD_ARRIVAL ? "" : " or with --log-unit");
    return entry_refuse(entry, id, error, problem);
}

static void note_evidence(normaliser *self, field_id id, parse_evidence evidence) {
    self->shown |= evidence.shown;
    if (evidence.assumed && !self->ambiguous[evidence.assumed])
        entry_refuse(
            self->entry, id, &self->ambiguous[evidence.assumed],
            evidence.assumed & DECIMAL_EITHER
                ? "may have decimals or thousands, and the other cells do not settle it; save "
                  "the numbers without thousands separators, with decimal points between commas"
                : "may have the day or the month first, and the other cells do not settle it; "
                  "save the dates as 2024-01-31");
}

/* For a time of this century only one unit fits. */
static int64_t epoch_unit_ns(long double count, int64_t usual_ns) {
    int64_t unit_ns = count * 1e9L < YEAR_2001_NS ? usual_ns : SECOND_NS;
    while (unit_ns > 1 && count * unit_ns > MOST_TIME_NS)
        unit_ns /= 1000;
    return usual_ns == EPOCH_UNIT_BY_SIZE && count * unit_ns < YEAR_2001_NS ? 0 : unit_ns;
}

static bool number_to_ns(normaliser *self, field_id id, const parsed_number *number,
                         long double *ns, GError **error) {
    int64_t unit_ns = number->unit_ns ? number->unit_ns : self->entry->fields[id].unit_ns;
    if (!unit_ns && id == FIELD_ARRIVAL && self->entry->epoch_unit_ns)
        unit_ns = epoch_unit_ns(number->value, self->entry->epoch_unit_ns);
    if (!unit_ns && id != FIELD_ARRIVAL)
        unit_ns = self->file->given_unit_ns = self->options->unit_ns;
    if (!unit_ns)
        return no_unit(self->entry, id, error);
    note_evidence(self, id, number->evidence);
    *ns = number->value * unit_ns;
    return true;
}

static bool read_cost(normaliser *self, field_id id, double *cost_ns, log_tag *tag,
                      GError **error) {
    const log_entry *entry = self->entry;
    if (!entry->fields[id].name)
        return true;
    parsed_number number;
    long double ns = 0;
    bool is_number = parse_number(entry->fields[id].text, self->known, &number);
    tag->cost_unknown |= !is_number && strcmp(entry->fields[id].text, "-") == 0;
    if (tag->cost_unknown && (!is_number || number.value <= 0))
        return true;
    if (!is_number)
        return entry_refuse(entry, id, error, "is not a number");
    if (!number_to_ns(self, id, &number, &ns, error))
        return false;
    if (ns < 0)
        return entry_refuse(entry, id, error, "is negative");
    if (ns > MOST_COST_NS)
        return entry_refuse(entry, id, error, "is past the limit of 7 days; is the unit right?");
    *cost_ns = (double)ns;
    return true;
}

static bool keep_style(normaliser *self, arrival_style style, GError **error) {
    static const char *const unlike[] = {
        [STYLE_NUMBER] = "is unlike the arrivals above it, which are numbers",
        [STYLE_DATE] = "is unlike the arrivals above it, which are dates without a time zone",
        [STYLE_ZONED_DATE] = "is unlike the arrivals above it, which are dates with a time zone",
    };
    if (self->style == STYLE_UNSEEN)
        self->style = style;
    return self->style == style ||
           entry_refuse(self->entry, FIELD_ARRIVAL, error, unlike[self->style]);
}

static bool arrival_from_number(normaliser *self, const parsed_number *number, int64_t *arrival_ns,
                                GError **error) {
    long double ns = 0;
    /* A zero may stand for a missing date. */
    if ((number->value != 0 && !keep_style(self, STYLE_NUMBER, error)) ||
        !number_to_ns(self, FIELD_ARRIVAL, number, &ns, error))
        return false;
    if (ns > MOST_TIME_NS || ns < -MOST_TIME_NS)
        return entry_refuse(self->entry, FIELD_ARRIVAL, error,
                            "is past the limit of 145 years; is the unit right?");
    bool since_1970 = ns >= YEAR_2001_NS;
    if (since_1970 && number->rounded && !self->rounding)
        entry_refuse(
            self->entry, FIELD_ARRIVAL, &self->rounding,
            "has lost its last digits, as spreadsheets do to long numbers; use the original log");
    self->any_exact |= !number->rounded;
    self->log.wall_clock |= since_1970;
    *arrival_ns = (int64_t)(ns + (ns < 0 ? -0.5L : 0.5L));
    return true;
}

static bool read_arrival(normaliser *self, int64_t *arrival_ns, GError **error) {
    const char *text = self->entry->fields[FIELD_ARRIVAL].text;
    parsed_number number;
    parsed_date date;
    bool is_date = self->style != STYLE_NUMBER && parse_date(text, self->known, &date);
    if (!is_date && parse_number(text, self->known, &number))
        return arrival_from_number(self, &number, arrival_ns, error);
    if (!is_date && !parse_date(text, self->known, &date))
        return entry_refuse(self->entry, FIELD_ARRIVAL, error,
                            "is neither a number nor a date and time like 2024-01-31 09:30:00.250");
    note_evidence(self, FIELD_ARRIVAL, date.evidence);
    if (!self->log.count)
        self->first_day = date.day;
    self->several_days |= date.day != self->first_day;
    self->log.wall_clock = true;
    *arrival_ns = date.ns;
    return keep_style(self, date.zoned ? STYLE_ZONED_DATE : STYLE_DATE, error);
}

/* Beside a duration, either of its parts gives the other. Alone, it is all blocked time. */
static bool read_costs(normaliser *self, log_row *row, GError **error) {
    log_request *request = &row->request;
    const log_field *fields = self->entry->fields;
    bool has_cpu = fields[FIELD_CPU].name, has_block = fields[FIELD_BLOCK].name;
    bool has_duration = fields[FIELD_DURATION].name && !(has_cpu && has_block);
    double cpu = 0, block = 0, duration = 0;
    if (!read_cost(self, FIELD_CPU, &cpu, &row->tag, error) ||
        !read_cost(self, FIELD_BLOCK, &block, &row->tag, error) ||
        (has_duration && !read_cost(self, FIELD_DURATION, &duration, &row->tag, error)))
        return false;
    request->cpu_ns = (float)(has_cpu || !has_block ? cpu : MAX(duration - block, 0));
    request->block_ns = (float)(has_block ? block : MAX(duration - cpu, 0));
    self->file->only_durations = has_duration && !has_cpu && !has_block;
    self->file->whole.has_cpu = has_cpu || (has_duration && has_block);
    self->file->whole.has_block = has_block || has_duration;
    return true;
}

void normaliser_leave_out(normaliser *self, const char *kind) {
    omit_kind(&self->omitted, kind);
}

bool normaliser_unusable(normaliser *self, GError *problem, GError **error) {
    omit_unusable(&self->omitted, 1, problem);
    return omissions_are_few(&self->omitted, MAX(self->lines, self->capacity), error);
}

/* Most formats have at most one request a line. */
static bool make_room(normaliser *self, GError **error) {
    if (self->log.count < self->capacity)
        return true;
    if (self->capacity > SOURCE_MOST_LINES)
        return workload_refuse(error, "longer than the limit of %d million requests",
                               SOURCE_MOST_LINES / 1000000);
    self->capacity = CLAMP(self->capacity * 2, self->lines, SOURCE_MOST_LINES + 1);
    void *rows = self->log.rows;
    bool grown = log_reallocate(&rows, self->capacity * sizeof(log_row), error);
    self->log.rows = rows;
    return grown;
}

static bool check_unit(const normaliser *self, const log_field *duration, GError **error) {
    int64_t given_ns = self->options->unit_ns;
    return !given_ns || !duration->name || !duration->unit_ns || duration->unit_ns == given_ns ||
           workload_refuse(error, "log-unit differs from the unit that '%s' has in a %s log",
                           excerpt(duration->name).text, self->file->format);
}

static void note_stamp(normaliser *self, int64_t stamp_ns) {
    while (stamp_ns % self->file->stamp_resolution_ns)
        self->file->stamp_resolution_ns /= 10;
    self->any_recent |= stamp_ns >= (int64_t)YEAR_2001_NS;
    if (stamp_ns < YEAR_1985_NS && !self->first_early)
        entry_refuse(self->entry, FIELD_ARRIVAL, &self->first_early,
                     "is decades before the other stamps");
}

bool normaliser_add(normaliser *self, const log_entry *entry, GError **error) {
    if (!check_unit(self, &entry->fields[FIELD_DURATION], error) || !make_room(self, error))
        return false;
    self->entry = entry;
    log_stamp stamp = self->options->stamp;
    self->log.stamps_end = stamp ? stamp == STAMP_END : entry->stamps_end;
    self->decimal_comma = entry->decimal_comma;
    log_row row = {.tag = {.failed = entry->failed, .cost_unknown = entry->cost_unknown}};
    GError *problem = NULL;
    if (!read_arrival(self, &row.request.arrival_ns, &problem) || !read_costs(self, &row, &problem))
        return normaliser_unusable(self, problem, error);
    note_stamp(self, row.request.arrival_ns);
    row.ticket =
        census_add(self->census, entry->class_text, row.request.cpu_ns + row.request.block_ns);
    self->log.rows[self->log.count++] = row;
    self->file->callers = MAX(self->file->callers, entry->callers);
    self->file->vantage = entry->vantage;
    self->file->drawn = entry->drawn;
    return true;
}

/* One zero stamp would stretch a log over half a century. */
static void drop_early_stamps(normaliser *self) {
    stamped_rows *log = &self->log;
    size_t kept = 0;
    for (size_t i = 0; i < log->count; i++)
        if (log->rows[i].request.arrival_ns >= YEAR_1985_NS)
            log->rows[kept++] = log->rows[i];
    omit_unusable(&self->omitted, log->count - kept, g_steal_pointer(&self->first_early));
    log->count = kept;
}

static bool finish(normaliser *self, GError **error) {
    stamped_rows *log = &self->log;
    if (self->any_recent && self->first_early)
        drop_early_stamps(self);
    if (!omissions_are_few(&self->omitted, log->count + self->omitted.unusable, error))
        return false;
    omissions_report(&self->omitted, self->file);
    if (!log->count)
        return workload_refuse(error, "no requests%s", self->file->notes->str);
    census_close(self->census, self->file);
    for (log_row *row = log->rows; row < log->rows + log->count; row++)
        row->tag.class_index = (uint8_t)census_class(self->census, row->ticket);
    return arrivals_from_stamps(log, self->file, error);
}

/* The first assumption that the whole file leaves open, or NULL. The order of day and month cannot
 * matter within one day. */
static const GError *open_ambiguity(const normaliser *self) {
    unsigned usual = self->decimal_comma ? DECIMAL_COMMA : DECIMAL_POINT;
    unsigned decimals = self->shown & DECIMAL_EITHER ? self->shown & DECIMAL_EITHER : usual;
    unsigned dates = self->several_days ? self->shown & DATE_EITHER : MONTH_FIRST;
    for (unsigned assumed = DECIMAL_POINT; assumed <= DAY_FIRST; assumed *= 2)
        if (self->ambiguous[assumed] && assumed != (assumed & DECIMAL_EITHER ? decimals : dates))
            return self->ambiguous[assumed];
    return self->any_exact ? NULL : self->rounding;
}

static void normaliser_clear(normaliser *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(self->ambiguous); i++)
        g_clear_error(&self->ambiguous[i]);
    g_clear_error(&self->rounding);
    g_clear_error(&self->first_early);
    g_clear_error(&self->omitted.first);
    census_free(self->census);
    g_free(self->log.rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(normaliser, normaliser_clear)

bool normalise(const log_format *format, log_source *source, const log_options *options,
               log_file *file, GError **error) {
    file->format = format->name;
    /* A second pass is needed only when a value proves that an earlier one was misread. */
    for (unsigned known = 0;;) {
        g_auto(normaliser) self = {.file = file,
                                   .options = options,
                                   .lines = source->lines,
                                   .census = census_new(),
                                   .known = known};
        file->stamp_resolution_ns = SECOND_NS;
        g_string_truncate(file->notes, 0);
        if (!format->read(format->layout, source, options, &self, file->notes, error))
            return false;
        const GError *ambiguity = open_ambiguity(&self);
        if (!ambiguity)
            return finish(&self, error);
        if (known || !self.shown)
            return workload_refuse(error, "%s", ambiguity->message);
        known = self.shown;
    }
}
