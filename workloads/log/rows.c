#include "workloads/log/rows.h"

#include "workloads/log/cell.h"
#include "workloads/log/memory.h"

#include <string.h>

static const long double MOST_TIME_NS = 4.6e18L; /* half of int64_t, so that differences fit */
static const long double MOST_COST_NS = 7 * 86400e9L;
static const long double YEAR_2001_NS = 1e18L;

typedef enum { STYLE_UNSEEN, STYLE_NUMBER, STYLE_DATE, STYLE_ZONED_DATE } arrival_style;

typedef struct {
    const log_header *header;
    log_rows *rows;
    size_t capacity;
    const table_row *row;
    arrival_style style;

    unsigned known;                /* conventions shown by an earlier pass */
    unsigned shown;                /* by this one */
    GError *doubts[DAY_FIRST + 1]; /* by convention: about the first cell that assumed it */
    int first_day;
    bool several_days;
    GError *rounding; /* about the first arrival like 1.55E+12; a fault if all are so */
    bool any_exact;
} reader;

static const char *cell_text(const reader *self, role which) {
    size_t index = self->header->columns[which].index;
    return index < self->row->count ? self->row->cells[index] : "";
}

static bool bad_cell(const reader *self, role which, GError **error, const char *problem) {
    size_t index = self->header->columns[which].index;
    g_autofree char *name = table_excerpt(self->header->names[index]);
    g_autofree char *value = table_excerpt(cell_text(self, which));
    g_autofree char *finding =
        *value ? g_strdup_printf("'%s' %s", value, problem) : g_strdup("the cell is empty");
    return workload_refuse(error, "line %zu, column %zu (%s): %s", self->row->line, index + 1, name,
                           finding);
}

static bool no_unit(const reader *self, role which, GError **error) {
    g_autofree char *name = table_excerpt(self->header->names[self->header->columns[which].index]);
    g_autofree char *problem =
        g_strdup_printf("has no unit; end the column's name in _s, _ms, _us or _ns, or give one as "
                        "in --log-%s '%s:ms'",
                        role_names[which], name);
    return bad_cell(self, which, error, problem);
}

static void weigh(reader *self, role which, cell_evidence evidence) {
    self->shown |= evidence.shown;
    if (evidence.assumed && !self->doubts[evidence.assumed])
        bad_cell(
            self, which, &self->doubts[evidence.assumed],
            evidence.assumed & DECIMAL_EITHER
                ? "may have decimals or thousands, and the other cells do not settle it; save "
                  "the numbers without thousands separators, with decimal points between commas"
                : "may have the day or the month first, and the other cells do not settle it; "
                  "save the dates as 2024-01-31");
}

/* Both tools count from 1970, k6 in any of four units, and for a time of this century only one
 * fits. A count too small for that is in the tool's default. */
static int64_t epoch_unit_ns(long double count, log_format format) {
    if (format == FORMAT_JMETER && count * 1e9L < YEAR_2001_NS)
        return 1000000;
    int64_t unit_ns = 1000000000;
    while (unit_ns > 1 && count * unit_ns > MOST_TIME_NS)
        unit_ns /= 1000;
    return unit_ns;
}

static bool number_to_ns(reader *self, role which, const cell_number *number, long double *ns,
                         GError **error) {
    int64_t unit_ns = number->unit_ns ? number->unit_ns : self->header->columns[which].unit_ns;
    if (!unit_ns && which == ROLE_ARRIVAL && self->header->format != FORMAT_PLAIN)
        unit_ns = epoch_unit_ns(number->value, self->header->format);
    if (!unit_ns)
        return no_unit(self, which, error);
    weigh(self, which, number->evidence);
    *ns = number->value * unit_ns;
    return true;
}

static bool read_cost(reader *self, role which, double *cost_ns, GError **error) {
    if (!self->header->columns[which].present)
        return true;
    cell_number number;
    long double ns = 0;
    if (!cell_read_number(cell_text(self, which), self->known, &number))
        return bad_cell(self, which, error, "is not a number");
    if (!number_to_ns(self, which, &number, &ns, error))
        return false;
    if (ns < 0)
        return bad_cell(self, which, error, "is negative");
    if (ns > MOST_COST_NS)
        return bad_cell(self, which, error, "is past the limit of 7 days; is the unit right?");
    *cost_ns = (double)ns;
    return true;
}

static bool keep_style(reader *self, arrival_style style, GError **error) {
    static const char *const unlike[] = {
        [STYLE_NUMBER] = "is unlike the arrivals above it, which are numbers",
        [STYLE_DATE] = "is unlike the arrivals above it, which are dates without a time zone",
        [STYLE_ZONED_DATE] = "is unlike the arrivals above it, which are dates with a time zone",
    };
    if (self->style == STYLE_UNSEEN)
        self->style = style;
    return self->style == style || bad_cell(self, ROLE_ARRIVAL, error, unlike[self->style]);
}

static bool arrival_from_number(reader *self, const cell_number *number, int64_t *arrival_ns,
                                GError **error) {
    long double ns = 0;
    if (!keep_style(self, STYLE_NUMBER, error) ||
        !number_to_ns(self, ROLE_ARRIVAL, number, &ns, error))
        return false;
    if (ns > MOST_TIME_NS || ns < -MOST_TIME_NS)
        return bad_cell(self, ROLE_ARRIVAL, error,
                        "is past the limit of 145 years; is the unit right?");
    bool since_1970 = ns >= YEAR_2001_NS;
    if (since_1970 && number->rounded && !self->rounding)
        bad_cell(
            self, ROLE_ARRIVAL, &self->rounding,
            "has lost its last digits, as spreadsheets do to long numbers; use the original log");
    self->any_exact |= !number->rounded;
    self->rows->wall_clock |= since_1970;
    *arrival_ns = (int64_t)(ns + (ns < 0 ? -0.5L : 0.5L));
    return true;
}

static bool read_arrival(reader *self, int64_t *arrival_ns, GError **error) {
    const char *text = cell_text(self, ROLE_ARRIVAL);
    cell_number number;
    cell_date date;
    bool is_date = self->style != STYLE_NUMBER && cell_read_date(text, self->known, &date);
    if (!is_date && cell_read_number(text, self->known, &number))
        return arrival_from_number(self, &number, arrival_ns, error);
    if (!is_date && !cell_read_date(text, self->known, &date))
        return bad_cell(self, ROLE_ARRIVAL, error,
                        "is neither a number nor a date and time like 2024-01-31 09:30:00.250");
    weigh(self, ROLE_ARRIVAL, date.evidence);
    if (!self->rows->count)
        self->first_day = date.day;
    self->several_days |= date.day != self->first_day;
    self->rows->wall_clock = true;
    *arrival_ns = date.ns;
    return keep_style(self, date.zoned ? STYLE_ZONED_DATE : STYLE_DATE, error);
}

static bool read_costs(reader *self, log_request *request, GError **error) {
    const log_column *columns = self->header->columns;
    double cpu = 0;
    double block = 0;
    double duration = 0;
    if (!read_cost(self, ROLE_CPU, &cpu, error) || !read_cost(self, ROLE_BLOCK, &block, error))
        return false;
    if (columns[ROLE_DURATION].present &&
        !(columns[ROLE_CPU].present && columns[ROLE_BLOCK].present)) {
        if (!read_cost(self, ROLE_DURATION, &duration, error))
            return false;
        if (columns[ROLE_BLOCK].present)
            cpu = MAX(duration - block, 0);
        else
            block = MAX(duration - cpu, 0);
    }
    request->cpu_ns = (float)cpu;
    request->block_ns = (float)block;
    return true;
}

static bool check_width(const reader *self, GError **error) {
    const table_row *row = self->row;
    if (row->count > self->header->width) {
        g_autofree char *value = table_excerpt(row->cells[row->count - 1]);
        return workload_refuse(
            error,
            "line %zu, column %zu: '%s' lies beyond the header's columns; a cell "
            "with the separator in it needs quotes",
            row->line, row->count, value);
    }
    /* Some programs leave out empty cells at the end of a row, but a torn row has a torn cell. */
    for (role which = 0; row->cut_short && row->width < self->header->count && which < ROLE_COUNT;
         which++)
        if (self->header->columns[which].present &&
            self->header->columns[which].index == row->width - 1)
            return bad_cell(self, which, error,
                            "may be cut short: the file ends in the middle of the row");
    return true;
}

/* As where logs were joined, or a tool was started twice on one file. */
static bool repeats_header(const reader *self) {
    const char *name = self->header->names[self->header->columns[ROLE_ARRIVAL].index];
    const char *text = cell_text(self, ROLE_ARRIVAL);
    if (g_ascii_isdigit(*text))
        return false;
    return g_ascii_strcasecmp(text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), name) == 0;
}

static bool read_row(const table_row *row, void *data, GError **error) {
    reader *self = data;
    self->row = row;
    if (row->line <= self->header->line)
        return true;
    if (repeats_header(self)) {
        self->rows->repeated_headers++;
        return true;
    }
    if (self->header->format == FORMAT_K6 &&
        g_ascii_strcasecmp(cell_text(self, ROLE_METRIC), "http_req_duration") != 0) {
        self->rows->other_metrics++;
        return true;
    }
    if (self->rows->count == self->capacity)
        return workload_refuse(
            error, "line %zu: the file is still being written, or mixes kinds of line ends",
            row->line);
    log_request *request = &self->rows->requests[self->rows->count];
    if (!check_width(self, error) || !read_arrival(self, &request->arrival_ns, error) ||
        !read_costs(self, request, error))
        return false;
    self->rows->count++;
    return true;
}

/* The first assumption that the whole file leaves open, or NULL. With no evidence at all, the
 * decimal mark is the one that goes with the delimiter, and the order of day and month cannot
 * matter within one day. */
static const GError *open_doubt(const reader *self) {
    unsigned usual = self->header->delimiter == ';' ? DECIMAL_COMMA : DECIMAL_POINT;
    unsigned decimals = self->shown & DECIMAL_EITHER ? self->shown & DECIMAL_EITHER : usual;
    if (!(self->shown & DECIMAL_EITHER) && self->header->width == 1)
        decimals = DECIMAL_POINT;
    unsigned dates = self->several_days ? self->shown & DATE_EITHER : MONTH_FIRST;
    for (unsigned assumed = DECIMAL_POINT; assumed <= DAY_FIRST; assumed *= 2)
        if (self->doubts[assumed] && assumed != (assumed & DECIMAL_EITHER ? decimals : dates))
            return self->doubts[assumed];
    return self->any_exact ? NULL : self->rounding;
}

static void forget_doubts(reader *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(self->doubts); i++)
        g_clear_error(&self->doubts[i]);
    g_clear_error(&self->rounding);
}

bool rows_read(table *source, const log_header *header, log_rows *rows, GError **error) {
    log_request *requests = log_allocate(table_lines(source) * sizeof *requests, error);
    if (!requests)
        return false;
    /* A second pass is needed only when a cell proves that an earlier one was misread. */
    for (unsigned known = 0;;) {
        *rows = (log_rows){.requests = requests};
        reader self = {
            .header = header, .rows = rows, .capacity = table_lines(source), .known = known};
        bool read = table_scan(source, header->delimiter, read_row, &self, error);
        const GError *doubt = read ? open_doubt(&self) : NULL;
        bool again = doubt && !known && self.shown;
        if (doubt && !again)
            g_propagate_error(error, g_error_copy(doubt));
        forget_doubts(&self);
        if (!again)
            return read && !doubt;
        known = self.shown;
    }
}
