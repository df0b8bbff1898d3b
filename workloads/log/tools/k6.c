/* k6 writes a row for each sample of each metric. */
#include "workloads/log/parse.h"
#include "workloads/log/table/table.h"
#include "workloads/log/tools/tools.h"

typedef struct {
    size_t requests, iterations;
    GString *dropped; /* for each dropped iteration its line, and its stamp ended by NUL */
} samples;

static void *new_samples(void) {
    samples *self = g_new0(samples, 1);
    self->dropped = g_string_new(NULL);
    return self;
}

static void free_samples(void *state) {
    g_string_free(((samples *)state)->dropped, TRUE);
    g_free(state);
}

static bool is_one(const char *text) {
    parsed_number number;
    return parse_number(text, 0, &number) && number.value == 1;
}

static bool take_sample(table *rows, const table_row *row, GError **error) {
    samples *self = rows->state;
    const char *metric = row->cells[ROLE_KIND], *stamp = row->cells[FIELD_ARRIVAL];
    /* In JSON, a line with no time declares each metric. */
    bool declares = !*stamp && !*row->cells[FIELD_DURATION];
    if (!declares && !g_ascii_strcasecmp(metric, "http_req_duration")) {
        self->requests++;
        return table_add(rows, row, error);
    }
    if (declares || g_ascii_strcasecmp(metric, "dropped_iterations") != 0) {
        self->iterations += !declares && !g_ascii_strcasecmp(metric, "iterations");
        normaliser_leave_out(rows->out, "rows of other metrics");
    } else if (is_one(row->cells[FIELD_DURATION])) {
        g_string_append_len(self->dropped, (const char *)&row->line, sizeof row->line);
        g_string_append_len(self->dropped, stamp, (gssize)strlen(stamp) + 1);
    } else {
        /* An executor with a set number of iterations reports the rest in one lump at its end. */
        normaliser_leave_out(rows->out, "counts of iterations that the test had no time for");
    }
    return true;
}

/* An iteration that was due, and found no free VU, would have made as many requests as the rest. */
static bool add_dropped(table *rows, GString *notes, GError **error) {
    const samples *self = rows->state;
    size_t iterations = MAX(self->iterations, 1);
    size_t requests = self->iterations ? MAX(self->requests, iterations) : 1;
    table_row row = table_row_of(rows, NULL, 0, 0);
    row.cells[FIELD_DURATION] = "-";
    row.cells[ROLE_STATUS] = "0";
    size_t dropped = 0, added = 0;
    for (const char *at = self->dropped->str; at < self->dropped->str + self->dropped->len;) {
        memcpy(&row.line, at, sizeof row.line);
        row.cells[FIELD_ARRIVAL] = at + sizeof row.line;
        at = strchr(row.cells[FIELD_ARRIVAL], '\0') + 1;
        for (dropped++; added < (dropped * requests + iterations / 2) / iterations; added++)
            if (!table_add(rows, &row, error))
                return false;
    }
    if (dropped)
        g_string_append_printf(notes, "; %zu dropped iterations count as %zu failed requests",
                               dropped, added);
    return true;
}

static const row_sieve sieve = {take_sample, add_dropped, new_samples, free_samples};

const table_layout k6_csv_layout = {
    .signature = {"timestamp", "metricname", "metricvalue"},
    .names = {[FIELD_ARRIVAL] = "timestamp",
              [FIELD_DURATION] = "metricvalue",
              [ROLE_CLASS] = "name url",
              [ROLE_STATUS] = "status",
              [ROLE_SUCCESS] = "expectedresponse",
              [ROLE_KIND] = "metricname"},
    .duration_unit_ns = MILLISECOND_NS,
    .epoch_unit_ns = SECOND_NS,
    .stamps_end = true,
    .zero_is_no_answer = true,
    .vantage = TIMED_BY_CLIENT,
    .sieve = &sieve,
};

const table_layout k6_json_layout = {
    .signature = {"=metric", "=data.time", "=data.value"},
    .names = {[FIELD_ARRIVAL] = "=data.time",
              [FIELD_DURATION] = "=data.value",
              [ROLE_CLASS] = "=data.tags.name",
              [ROLE_STATUS] = "=data.tags.status",
              [ROLE_SUCCESS] = "=data.tags.expected_response",
              [ROLE_KIND] = "=metric"},
    .rare_names = "data.tags.name data.tags.status data.tags.expected_response",
    .duration_unit_ns = MILLISECOND_NS,
    .stamps_end = true,
    .zero_is_no_answer = true,
    .vantage = TIMED_BY_CLIENT,
    .sieve = &sieve,
};
